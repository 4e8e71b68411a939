// Newton boosting of oblivious trees, on what some scores leave of a smooth loss.
#pragma once

#include "features/forest.hpp"
#include "solvers/smooth/loss.hpp"

namespace circlearn::smooth {

// The caller makes every random choice. Each matrix has a row for each tree.
struct TreePlan {
  int depth;
  float rate;
  float ridge;                     // the curvature that each leaf gains
  float damping;                   // and each row
  Index sampled_rows;              // that choose a tree's questions
  features::IntMatrix candidates;  // the inputs that it may ask about
  features::IntMatrix origins;     // for each candidate, the code at which its arcs start
  Vector draws;                    // uniform in [0, 1)
  // A tree's questions see the slopes through outputs-by-sketches weights, stored by sketch.
  RowMatrixOf<float> sketches;
};

struct Trees {
  features::IntMatrix questions;
  RowMatrixOf<float> values;  // a row for each leaf of each tree
  MatrixOf<float> scores;     // with the trees added, also for the rows of no weight
};

Trees boost_trees(const Loss& loss, const features::TreeInputs& inputs,
                  const features::Coordinates<float>& table,
                  const features::Coordinates<float>& targets,
                  const Eigen::Ref<const VectorOf<float>>& weights,
                  const features::Coordinates<float>& scores, const TreePlan& plan, Team& team);

}  // namespace circlearn::smooth
