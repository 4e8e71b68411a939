#include "solvers/hinge/line_search.hpp"

#include "solvers/hinge/constants.hpp"

namespace circlearn::hinge {
namespace {

// With no curvature left the objective may fall for ever, in a problem whose held rows are wrong.
constexpr double kLongestStep = 1e6;

// The first and second derivative of the objective at `length`.
Eigen::Array2d derivatives(const Subproblem& problem, double sigma, const Line& line, double length,
                           Team& team) {
  const Eigen::Array2d penalty(line.slope + length * line.curvature, line.curvature);
  return team.sum_chunks(problem.rows(), 8192, penalty, [&](Index begin, Index count) {
    const auto rates = line.rates.segment(begin, count).array();
    const auto pull = problem.signed_costs.segment(begin, count).array().abs() * rates;
    const auto before = problem.multipliers.segment(begin, count).array() +
                        sigma * problem.residuals.segment(begin, count).array();
    const auto after = before - (sigma * length) * rates;
    const auto clip = [](const auto& values) { return values.max(0.0).min(1.0); };
    return Eigen::Array2d((pull * (clip(before) - clip(after))).sum(),
                          sigma * ((after - 0.5).abs() < 0.5).select(pull * rates, 0.0).sum());
  });
}

}  // namespace

// The derivative is increasing and piecewise linear: Newton's method, kept inside a bracket.
double search_line(const Subproblem& problem, double sigma, const Line& line, Team& team) {
  double low = 0.0;
  double high = kLongestStep;
  double low_slope = line.slope;
  double high_slope = 0.0;
  double length = 1.0;
  for (int trial = 0; trial < 100; ++trial) {
    const Eigen::Array2d found = derivatives(problem, sigma, line, length, team);
    if (!(std::abs(found[0]) > -kLineTolerance * line.slope)) return length;
    (found[0] < 0 ? low : high) = length;
    (found[0] < 0 ? low_slope : high_slope) = found[0];
    if (high - low <= 1e-12 * high) break;
    length -= found[0] / found[1];
    if (length > low && length < high) continue;
    // Secants alone creep when the two slopes differ by orders of magnitude.
    if (high_slope == 0) {
      length = std::min(4 * low, kLongestStep);
    } else if (trial % 2 == 0) {
      length = low + (high - low) * std::clamp(low_slope / (low_slope - high_slope), 0.05, 0.95);
    } else {
      length = low > 0 ? std::sqrt(low * high) : high / 16;
    }
  }
  return low;
}

}  // namespace circlearn::hinge
