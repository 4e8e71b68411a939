// Kernel values between sets of points, a tile at a time.
#pragma once

#include "kernels/spec.hpp"
#include "support/table.hpp"
#include "support/team.hpp"

namespace circlearn {

// A table's rows as the points that kernels compare: (cos, sin) or the phase of each angle, the
// linear columns, and the categories' codes, which are exact in single precision too. No
// trigonometry is left for inner loops. Linear columns take their own widths here.
Matrix embed(const KernelSpec& spec, const MatrixView& phases, const MatrixView& linear,
             const CodesView& codes = Codes());

// Moves the points towards the origin, where that leaves the kernel as it is, so that close
// points stay distinct in single precision. Codes stay as they are.
Vector kernel_origin(const KernelSpec& spec, const MatrixView& points);

template <class Scalar>
class Kernel {
 public:
  using Targets = Eigen::Ref<const MatrixOf<Scalar>>;
  using Sources = Eigen::Ref<const RowMatrixOf<Scalar>>;
  using Tile = Eigen::Ref<MatrixOf<Scalar>>;

  // Rows and columns of a tile that stays in the first-level cache.
  static constexpr Index kTileRows = 512 / sizeof(Scalar);
  static constexpr Index kTileColumns = 16;

  // `gaps` says whether any point may hold an unknown angle.
  Kernel(const KernelSpec& spec, bool gaps) : spec_(&spec), gaps_(gaps) {}

  // tile(i, j) = k(targets[i], sources[j])
  void fill(const Targets& targets, const Sources& sources, Tile tile) const;

  // k(points[i], points[i])
  [[nodiscard]] VectorOf<Scalar> diagonal(const Targets& points) const;

  // sums[i] += Σ_j k(targets[i], sources[j]) weights[j]
  void add_products(const Targets& targets, const Sources& sources, const VectorOf<Scalar>& weights,
                    Eigen::Ref<Vector> sums, Team& team) const;

 private:
  const KernelSpec* spec_;
  bool gaps_;
};

// The whole matrix k(rows[i], columns[j]).
RowMatrix kernel_matrix(const KernelSpec& spec, const Table& rows, const Table& columns,
                        Team& team);

}  // namespace circlearn
