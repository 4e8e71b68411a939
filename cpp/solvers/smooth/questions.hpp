// The questions of one oblivious tree, chosen greedily from histograms.
#pragma once

#include "features/forest.hpp"

namespace circlearn::smooth {

using features::Code;
using CodeMatrix = Eigen::ArrayXX<Code>;

struct TreeSample {
  CodeMatrix codes;             // rows by candidates
  IntVector origins;            // for each candidate, the code at which its arcs start
  MatrixOf<float> derivatives;  // weighted: an odd number of columns of slopes, and the curvatures
};

// Of the candidates, by their positions. Each maximises Σ slopes² / (curvature +
// `ridge`) over the leaves that it makes.
features::IntMatrix choose_questions(const TreeSample& sample, int depth, float ridge);

}  // namespace circlearn::smooth
