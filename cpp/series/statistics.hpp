// Statistics of the octave bands of real series. docs/internals/series.md defines each.
#pragma once

#include "support/arrays.hpp"
#include "support/team.hpp"

namespace circlearn::series {

struct Octaves {
  Index channels;
  Index bands;
  Index partners;  // each channel is compared with this many of the next ones
  Index windows;   // along the series, for the statistics that say where something happens
  bool circular;   // whether a series goes on with its start, or stays at its last value

  static constexpr Index kShape = 16, kPatterns = 32, kModulation = 4;
  [[nodiscard]] Index band_size() const {
    return kShape + kPatterns + kModulation + 4 * windows + 3 * partners;
  }
};

// A case is a row of channels, end to end. Its result holds, for each channel and within that for
// each band from the highest, the shape, patterns, modulation, position and coupling.
RowMatrix band_statistics(const RowMatrixView& cases, const Octaves& octaves, Team& team);

}  // namespace circlearn::series
