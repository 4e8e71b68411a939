// From pair scores to probabilities. The log-odds of a pair's second class are
// slope * score + offset (Platt scaling).
#pragma once

#include "multiclass/one_vs_one.hpp"

namespace circlearn::platt {

// One row (slope, offset) for each pair. `scores` is rows by classes: entry (i, c) is the score of
// row i in the pair of its own class and class c.
RowMatrix fit_sigmoids(const RowMatrixView& scores, const IntVectorView& labels,
                       const VectorView& weights, Team& team);

// For two classes, one column of log-odds. For more, each class's log-probability: class i gets a
// share 1 / (1 + Σⱼ odds of j against i), the coupling of Price, Knerr, Personnaz and Dreyfus.
RowMatrix calibrate(const MatrixView& pair_scores, const RowMatrixView& sigmoids, Index classes,
                    Team& team);

}  // namespace circlearn::platt
