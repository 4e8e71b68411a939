// Normalised batch steps, shortened whenever the mean of the last few iterates is better.
// G. Papari, K. Bunte and M. Biehl, "Waypoint averaging and step size control in learning by
// gradient descent".
#pragma once

#include <array>

#include "lvq/solvers.hpp"

namespace circlearn::lvq {

constexpr Index kWaypoints = 5;
constexpr double kGrowth = 1.1;
constexpr double kShrinkage = 1.5;
// Where the cost is flat no mean is ever better, and the steps would grow until they overflow.
constexpr double kMaxPace = 1e6;

inline void step_downhill(const Vector& gradient, Index begin, Index size, double length,
                          Vector& point) {
  const double norm = gradient.segment(begin, size).norm();
  if (norm > 0) point.segment(begin, size) -= length / norm * gradient.segment(begin, size);
}

inline Stop minimize_waypoint(Cost& cost, const Settings& settings, Vector& parameters,
                              History& history, Team& /*team*/) {
  const Layout& layout = cost.layout();
  const Index split = layout.prototype_size();
  std::array<Vector, kWaypoints> waypoints;
  Vector gradient, mean;
  double pace = 1.0;
  history.record(parameters, cost.evaluate(parameters, &gradient));
  while (history.running()) {
    const Index epoch = history.epochs();
    step_downhill(gradient, 0, split, pace * settings.prototype_step, parameters);
    step_downhill(gradient, split, layout.size() - split, pace * settings.omega_step, parameters);
    layout.normalize(parameters);
    Score score = cost.evaluate(parameters, &gradient);
    waypoints[epoch % kWaypoints] = parameters;
    if (epoch >= kWaypoints) {
      mean = waypoints[0];
      for (Index other = 1; other < kWaypoints; ++other) mean += waypoints[other];
      mean *= 1.0 / kWaypoints;
      layout.normalize(mean);
      if (cost.evaluate(mean).cost < score.cost) {
        waypoints[epoch % kWaypoints] = parameters = mean;
        score = cost.evaluate(parameters, &gradient);
        pace /= kShrinkage;
      }
      pace = std::min(pace * kGrowth, kMaxPace);
    }
    history.record(parameters, score);
  }
  return history.stop();
}

}  // namespace circlearn::lvq
