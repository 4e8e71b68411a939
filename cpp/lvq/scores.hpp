// From the distances to each class's nearest prototype to the scores that users see.
#pragma once

#include "lvq/problem.hpp"
#include "support/team.hpp"

namespace circlearn::lvq {

// (d_other - d) / (d_other + d) for each class, where d_other is the least of the other distances.
RowMatrix margins(const RowMatrixView& distances, Team& team);

// Proportional to d^-sharpness.
RowMatrix probabilities(const RowMatrixView& distances, double sharpness, Team& team);

// The sharpness of greatest likelihood, for samples whose rows are distances. Each label is taken
// to be wrong with probability `doubt`, so that separable classes give a finite answer.
double fit_sharpness(const Samples& distances, double doubt);

}  // namespace circlearn::lvq
