// The function that GLVQ and GMLVQ minimise:
//   sum of weight * activation(mu) + a |W - W0|^2 + b sum of |Omega / |Omega| - Omega0|^2.
#pragma once

#include "lvq/block.hpp"
#include "support/team.hpp"

namespace circlearn::lvq {

struct Objective {
  Activation activation;
  double prototype_penalty = 0.0;
  double omega_penalty = 0.0;
};

class Cost {
 public:
  // `start` holds W0 and the unit-norm Omega0. All arguments must outlive the cost.
  Cost(const Layout& layout, const Samples& samples, const Objective& objective,
       const Vector& start, Team& team);
  Cost(const Cost&) = delete;
  Cost& operator=(const Cost&) = delete;
  ~Cost() = default;

  // Also writes the gradient, unless that is null.
  Score evaluate(const Vector& parameters, Vector* gradient = nullptr);
  // The gradient if all the weight were on one example.
  void example_gradient(const Vector& parameters, Index row, Vector& gradient);

  [[nodiscard]] const Layout& layout() const { return layout_; }
  [[nodiscard]] const Samples& samples() const { return samples_; }

 private:
  // A run of rows with its own sums. The runs do not depend on the number of threads.
  struct Share {
    Index begin, end;
    Block block;
    Derivatives sums;
    Score score;
  };

  void evaluate_share(Share& share, bool differentiate);
  [[nodiscard]] double penalty(const Vector& parameters) const;
  void finish_gradient(const Vector& parameters, Vector& gradient);

  const Layout& layout_;
  const Samples& samples_;
  Objective objective_;
  const Vector& start_;
  Team& team_;
  Geometry geometry_;
  Index block_rows_;
  std::vector<Share> shares_;
};

}  // namespace circlearn::lvq
