#include "solvers/smooth/newton.hpp"

#include <cmath>
#include <vector>

namespace circlearn::smooth {
namespace {

constexpr double kSufficientDecrease = 1e-4;
constexpr double kShortestStep = 1e-10;
constexpr Index kMostSecants = 24, kSecantValues = 4'000'000;

double inner(const Matrix& first, const Matrix& second) { return first.cwiseProduct(second).sum(); }

}  // namespace

Newton::Newton(Solve solve, Vector precisions, Matrix start, double tolerance, bool rescales)
    : solve_(std::move(solve)),
      precisions_(std::move(precisions)),
      tolerance_(tolerance),
      rescales_(rescales),
      trial_(std::move(start)) {
  require(trial_.rows() == precisions_.size() && trial_.size() > 0,
          "each weight needs a precision");
}

bool Newton::advance(double loss, const MatrixView& gradient) {
  require(gradient.rows() == trial_.rows() && gradient.cols() == trial_.cols(),
          "the gradient does not fit the weights");
  const Matrix pull = precisions_.asDiagonal() * trial_;
  const double objective = loss + inner(pull, trial_) / 2;
  Matrix slopes = gradient + pull;
  const bool is_first = weights_.size() == 0;
  const double slope = is_first ? 0.0 : length_ * inner(gradient_, direction_);
  // The objective is convex, so a slope that still points onwards proves a decrease that rounding
  // may have hidden.
  accepted_ = is_first || objective <= objective_ + kSufficientDecrease * slope ||
              (std::isfinite(objective) && inner(slopes, direction_) <= 0);
  if (accepted_) {
    accept(objective, std::move(slopes));
    direction_ = -divide(gradient_);
    length_ = 1.0;
    const double promise =
        rescales_ ? inner(gradient_, solve_(gradient_)) : -inner(gradient_, direction_);
    converged_ = promise / 2 <= tolerance_;
  } else {
    const double vertex = -slope / (2 * (objective - objective_ - slope));
    length_ *= vertex > 0.1 ? std::min(vertex, 0.5) : 0.1;
  }
  trial_ = weights_ + length_ * direction_;
  return !converged_ && length_ > kShortestStep;
}

void Newton::accept(double objective, Matrix gradient) {
  if (weights_.size() > 0) {
    Secant secant{trial_ - weights_, gradient - gradient_, 0.0};
    secant.curvature = inner(secant.step, secant.change);
    if (rescales_ && secant.curvature > 0) {
      scale_ = secant.curvature / inner(secant.change, solve_(secant.change));
    }
    if (secant.curvature > 0) secants_.push_back(std::move(secant));
    const Index most = std::clamp<Index>(kSecantValues / trial_.size(), 3, kMostSecants);
    if (std::ssize(secants_) > most) secants_.pop_front();
  }
  weights_ = trial_;
  objective_ = objective;
  gradient_ = std::move(gradient);
}

// The two-loop recursion.
Matrix Newton::divide(Matrix gradient) const {
  require(gradient.rows() == trial_.rows() && gradient.cols() == trial_.cols(),
          "the gradient does not fit the weights");
  Matrix direction = std::move(gradient);
  std::vector<double> shares(secants_.size());
  for (std::size_t i = secants_.size(); i-- > 0;) {
    shares[i] = inner(secants_[i].step, direction) / secants_[i].curvature;
    direction -= shares[i] * secants_[i].change;
  }
  direction = scale_ * solve_(direction);
  for (std::size_t i = 0; i < secants_.size(); ++i) {
    const double excess = inner(secants_[i].change, direction) / secants_[i].curvature;
    direction += (shares[i] - excess) * secants_[i].step;
  }
  return direction;
}

}  // namespace circlearn::smooth
