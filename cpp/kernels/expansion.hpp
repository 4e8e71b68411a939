// Scores as sums over support vectors, for kernels that do not collapse column by column.
#pragma once

#include "kernels/kernel.hpp"

namespace circlearn {

template <class Scalar>
struct Expansion {
  using Values = Eigen::Ref<const MatrixOf<Scalar>>;

  Values points;  // embedded, less `origin`, and in groups
  VectorView origin;
  bool gaps;
  Values coefficients;  // a row for each point
  IntVectorView group_sizes;
  // Groups by columns of `coefficients`: the output that each group's column adds to.
  MatrixOf<std::int32_t> outputs;
  VectorView intercepts;  // one for each output
};

// Rows by outputs.
template <class Scalar>
Matrix expansion_scores(const KernelSpec& spec, const Expansion<Scalar>& model, const Table& table,
                        Team& team);

}  // namespace circlearn
