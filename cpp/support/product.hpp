// Matrix products with little packing. Training multiplies thousands of small matrices, for which a
// general product spends as long rearranging its operands as multiplying them.
#pragma once

#include "support/arrays.hpp"

namespace circlearn {

using RowMatrixSpan = Eigen::Ref<RowMatrix>;

// result = left * right
void multiply(const RowMatrixView& left, const RowMatrixView& right, RowMatrixSpan result);

// The same for column-major matrices.
void multiply_columns(const MatrixView& left, const MatrixView& right, Eigen::Ref<Matrix> result);
Matrix multiply_columns(const MatrixView& left, const MatrixView& right);

// result += left^T * right
void add_transposed_product(const RowMatrixView& left, const RowMatrixView& right,
                            RowMatrixSpan result);

}  // namespace circlearn
