// Scores as sums over support vectors, for kernels that do not collapse column by column.
#pragma once

#include "kernels/kernel.hpp"

namespace circlearn {

template <class Scalar>
struct Expansion {
  using Values = Eigen::Ref<const MatrixOf<Scalar>>;

  Values points;  // embedded, less `origin`, and grouped by class
  VectorView origin;
  bool gaps;
  // Each point's coefficient against every other class, in class order.
  Values coefficients;
  IntVectorView class_sizes;
  VectorView intercepts;
};

// Rows by one-vs-one pairs.
template <class Scalar>
Matrix expansion_scores(const KernelSpec& spec, const Expansion<Scalar>& model, const Table& table,
                        Team& team);

}  // namespace circlearn
