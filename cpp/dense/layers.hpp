// Rows through one or more dense layers: a projection, a change of basis, or a perceptron.
// BLAS would pass over memory for each step, and its threads can take milliseconds to wake.
#pragma once

#include <optional>

#include "support/strided_rows.hpp"
#include "support/team.hpp"

namespace circlearn {

struct Layer {
  RowMatrixView weights;
  std::optional<VectorView> bias;
};

// The first layer takes (row - center) * factor, or the row itself if those are empty. The others
// take the ReLU of the layer before.
struct Layers {
  VectorView center, factor;
  std::vector<Layer> layers;

  // The width of the result. Raises unless all shapes fit together.
  [[nodiscard]] Index outputs(Index inputs) const;
  // `result` is contiguous. Throws std::overflow_error unless it is finite.
  void apply(const StridedRows& rows, RowMatrixSpan result, Team& team) const;
};

}  // namespace circlearn
