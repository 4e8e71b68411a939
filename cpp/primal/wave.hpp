// Minimises ½ (‖amplitudes‖² + ‖linear weights‖²) + C Σ wᵢ hingeᵢ over waves, by Adam.
#pragma once

#include "multiclass/one_vs_one.hpp"
#include "primal/wave_shape.hpp"
#include "support/table.hpp"

namespace circlearn::primal {

struct WaveSettings {
  Wave wave;
  double C;
  Index steps;
  double learning_rate;
  bool from_cosine;  // the start is a cosine model, whose amplitudes must be matched to the wave
};

// One row for each pair; parameters are laid out as WaveLayout says.
struct WaveResult {
  RowMatrix parameters;
  Vector objectives;
};

WaveResult fit_waves(const Table& table, const OneVsOne& pairs, const RowMatrixView& starts,
                     const WaveSettings& settings, Team& team);

// The sub-gradient of each pair's objective.
RowMatrix wave_gradients(const Table& table, const OneVsOne& pairs, const RowMatrixView& parameters,
                         Wave wave, double C, Team& team);

}  // namespace circlearn::primal
