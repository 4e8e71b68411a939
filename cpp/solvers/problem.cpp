#include "solvers/problem.hpp"

#include <algorithm>
#include <span>

namespace circlearn {
namespace {

struct Kink {
  double position;
  double weight;
};

// The first position at which the kinks' accumulated weight reaches `weight`, in linear time.
double weighted_quantile(std::span<Kink> kinks, double weight) {
  while (kinks.size() > 1) {
    const std::size_t half = kinks.size() / 2;
    std::ranges::nth_element(kinks, kinks.begin() + std::ssize(kinks) / 2, {}, &Kink::position);
    double below = 0.0;
    for (const Kink& kink : kinks.first(half)) below += kink.weight;
    if (below < weight) weight -= std::exchange(below, -1.0);
    kinks = below < 0 ? kinks.subspan(half) : kinks.first(half);
  }
  return kinks.front().position;
}

}  // namespace

double best_intercept(const VectorView& signs, const VectorView& costs, const VectorView& scores) {
  if (!scores.allFinite()) return std::numeric_limits<double>::quiet_NaN();
  // The loss starts at slope −Σ positive costs, and each row's kink at y − score adds its cost.
  const double descent = (signs.array() > 0).select(costs, 0.0).sum();
  const double slack = 1e-11 * std::min(descent, costs.sum() - descent);
  // Nearly always the answer is near zero, and the distant kinks need no sorting.
  for (const double reach : {0.02, std::numeric_limits<double>::infinity()}) {
    std::vector<Kink> kinks;
    double before = 0.0;
    double within = 0.0;
    for (Index i = 0; i < signs.size(); ++i) {
      const double position = signs[i] - scores[i];
      before += position < -reach ? costs[i] : 0.0;
      if (std::abs(position) <= reach) {
        kinks.push_back({position, costs[i]});
        within += costs[i];
      }
    }
    if (std::isinf(reach) || (before < descent - slack && before + within > descent + slack)) {
      return (weighted_quantile(kinks, descent - before - slack) +
              weighted_quantile(kinks, descent - before + slack)) /
             2;
    }
  }
  return 0.0;
}

double hinge_loss(const VectorView& signs, const VectorView& costs, const VectorView& scores,
                  double intercept) {
  return (costs.array() * (1 - signs.array() * (scores.array() + intercept)).max(0.0)).sum();
}

}  // namespace circlearn
