// A trained model, in the form that classifies quickest.
#pragma once

#include "lvq/problem.hpp"
#include "support/strided_rows.hpp"
#include "support/team.hpp"

namespace circlearn::lvq {

// With z = (x - center) * factor, the distance to prototype j is
//   |z projection|^2 + z . slopes[:, j] + offsets[j].
// The projection is one row for a diagonal metric, one matrix, or one matrix per prototype.
// Unless it is the last, the first term is common to all prototypes, and labels do not need it.
struct Predictor {
  VectorView center, factor;
  RowMatrixView projection, slopes;
  VectorView offsets;
  IntVectorView counts;  // prototypes of each class
};

// The class of the nearest prototype; -1 where a distance is not finite.
IntVector nearest_classes(const Predictor& predictor, const StridedRows& rows, Team& team);

// The distance to each class's nearest prototype; NaN where one is not finite.
RowMatrix class_distances(const Predictor& predictor, const StridedRows& rows, Team& team);

}  // namespace circlearn::lvq
