// The features of a spectrum that change little when its series is shifted or warped.
#pragma once

#include "support/arrays.hpp"

namespace circlearn::series {

struct Band {
  Index first;              // its lowest bin
  RowMatrixView synthesis;  // interleaved bins to the band's signal: real parts, then imaginary
  RowMatrixView pooling;    // that signal's envelope to its mean over each segment
};

struct FilterBank {
  IntVectorView starts, ends;  // runs of bins whose power is averaged
  std::vector<Band> bands;
};

// For each row of interleaved bins, the square roots of the runs' magnitudes and then those of
// the bands' pooled envelopes.
RowMatrix root_magnitudes(const RowMatrixView& spectra, const FilterBank& bank);

}  // namespace circlearn::series
