// Where prototypes start.
#pragma once

#include "lvq/problem.hpp"
#include "support/team.hpp"

namespace circlearn::lvq {

Index nearest_row(const RowMatrixView& centers, const double* point);

// Weighted k-means within each class, with counts[class] centres; one centre is the class mean.
// Clusters are first split along their principal axes, so nothing is random. A class with too
// few distinct rows repeats a centre.
RowMatrix cluster_classes(const Samples& samples, const IntVectorView& counts, Team& team);

}  // namespace circlearn::lvq
