// Rows by pairs of scores. Each is a sum over columns, in which an unknown angle counts 0.
#pragma once

#include "support/table.hpp"
#include "support/team.hpp"

namespace circlearn::primal {

// The part that all models share, with one row for each pair.
struct LinearPart {
  RowMatrixView weights;
  VectorView intercepts;
};

// `series` holds each angle's weights of cos x, sin x, cos 2x, ...
Matrix fourier_scores(const Table& table, const RowMatrixView& series, const LinearPart& linear,
                      Team& team);

// Pairs by angles.
struct Waves {
  RowMatrixView amplitudes;
  RowMatrixView peaks;  // in turns
  RowMatrixView asymmetries;
  bool cosine;
};

Matrix wave_scores(const Table& table, const Waves& waves, const LinearPart& linear, Team& team);

using Bounds = Eigen::Ref<const VectorOf<std::int64_t>>;

// `pieces` stacks a table made by half_waves.hpp for each pair and, within it, each angle. Table t
// is rows bounds[t] to bounds[t + 1].
Matrix piecewise_scores(const Table& table, const RowMatrixView& pieces, const Bounds& bounds,
                        const LinearPart& linear, Team& team);

}  // namespace circlearn::primal
