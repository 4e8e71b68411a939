// Minimises Σ wᵢ hingeᵢ / Σ wᵢ + ½ alpha ‖w‖² over Fourier features by averaged mini-batch steps.
#pragma once

#include <cstdint>

#include "multiclass/one_vs_one.hpp"
#include "support/table.hpp"

namespace circlearn::primal {

struct PegasosSettings {
  double alpha;
  Index harmonics;
  Index batch_size;
  Index max_epochs;  // 0 sets a limit by the number of rows
  double tolerance;  // 0 runs every epoch
  std::uint64_t seed;
};

// One row for each pair.
struct PegasosResult {
  RowMatrix weights;  // of the features in the order of Tiles, then the intercept
  RowMatrix memory;   // all that a later call needs to carry on
  IntVector epochs;
  bool converged = true;
};

// `memory` is an earlier result's, or empty to start afresh.
PegasosResult fit_pegasos(const Table& table, const OneVsOne& pairs, const RowMatrixView& memory,
                          const PegasosSettings& settings, Team& team);

}  // namespace circlearn::primal
