// One pass over a table: the weighted loss of some weights, and its gradient.
#pragma once

#include "features/design.hpp"
#include "solvers/smooth/loss.hpp"

namespace circlearn::smooth {

template <class Scalar>
struct Examples {
  features::Coordinates<Scalar> table;
  features::Coordinates<Scalar> targets;
  Eigen::Ref<const VectorOf<Scalar>> weights;
  features::Bounds bounds;
};

// The sums over one part of the rows, for several models side by side.
struct Sums {
  Vector losses;
  Matrix gradient;
  Vector level_curvatures;  // the Hessian's diagonal at the looked-up weights, in the first model
};

// `weights` holds `models` models, each with a column for each output. They share the features.
template <class Scalar>
std::vector<Sums> sum_parts(const features::Design<Scalar>& design, const Loss& loss,
                            const Examples<Scalar>& examples, const MatrixView& weights,
                            Index models, Team& team);

// Each row's unweighted loss, slopes and curvature.
struct Derivatives {
  Vector losses;
  Matrix slopes;
  Vector curvatures;
};

Derivatives differentiate(const Loss& loss, const MatrixView& scores, const MatrixView& targets,
                          Team& team);

}  // namespace circlearn::smooth
