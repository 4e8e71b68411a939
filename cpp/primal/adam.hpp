// Adam (Kingma and Ba): each coordinate moves by up to one unit, whatever its gradient's size.
#pragma once

#include <algorithm>
#include <cmath>

#include "support/arrays.hpp"

namespace circlearn::primal {

// The share of the learning rate that a step takes: it rises for ten steps, then dies away.
inline double pace(Index step, Index steps) {
  const double left = 1 - static_cast<double>(step) / static_cast<double>(steps);
  return std::min(1.0, static_cast<double>(step + 1) / 10) * left * left;
}

class Adam {
 public:
  explicit Adam(Index size)
      : mean_(Eigen::ArrayXd::Zero(size)), square_(Eigen::ArrayXd::Zero(size)) {}

  // Replaces a gradient with the direction to move in.
  void steer(Vector& gradient) {
    unfilled_ *= kDecay;
    mean_ = kDecay * mean_ + (1 - kDecay) * gradient.array();
    square_ = kDecay * square_ + (1 - kDecay) * gradient.array().square();
    gradient = -mean_ / (std::sqrt(1 - unfilled_) * (square_.sqrt() + kFloor));
  }

 private:
  // Both moments forget quickly: a hinge loss's gradient jumps, and old jumps would stall the
  // steps.
  static constexpr double kDecay = 0.9;
  // Gradients are of a mean loss, so below this they are rounding errors.
  static constexpr double kFloor = 1e-10;

  Eigen::ArrayXd mean_, square_;
  double unfilled_ = 1;
};

}  // namespace circlearn::primal
