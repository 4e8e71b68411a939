// Matrix products without packing. Training multiplies thousands of small matrices, for which a
// general product spends as long rearranging its operands as multiplying them.
#pragma once

#include "support/arrays.hpp"

namespace circlearn::lvq {

using RowMatrixSpan = Eigen::Ref<RowMatrix>;

// result = left * right
void multiply(const RowMatrixView& left, const RowMatrixView& right, RowMatrixSpan result);

// result += left^T * right
void add_transposed_product(const RowMatrixView& left, const RowMatrixView& right,
                            RowMatrixSpan result);

}  // namespace circlearn::lvq
