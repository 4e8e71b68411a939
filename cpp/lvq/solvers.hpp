// The optimisers. Each improves `parameters` in place and records one score per epoch.
#pragma once

#include <string_view>

#include "lvq/cost.hpp"

namespace circlearn::lvq {

struct Settings {
  Index max_epochs;
  double tolerance;  // on the fall of the cost over several epochs; 0 never stops early
  double prototype_step;
  double omega_step;
  std::uint64_t seed;
};

enum class Stop : std::uint8_t { max_iter, converged };

// The learning curves. Entry 0 is the start.
class History {
 public:
  History(const Settings& settings, Cost* validation, Team& team)
      : settings_(settings), validation_cost_(validation), progress_(team.monitor()) {}

  void record(const Vector& parameters, Score score) {
    training.push_back(score);
    if (validation_cost_ != nullptr) validation.push_back(validation_cost_->evaluate(parameters));
    progress_.reach(static_cast<double>(epochs()) / static_cast<double>(settings_.max_epochs));
  }

  [[nodiscard]] Index epochs() const { return std::ssize(training) - 1; }
  [[nodiscard]] bool running() const { return epochs() < settings_.max_epochs && !settled(); }
  [[nodiscard]] Stop stop() const { return settled() ? Stop::converged : Stop::max_iter; }

  std::vector<Score> training, validation;

 private:
  static constexpr Index kPatience = 5;

  [[nodiscard]] bool settled() const {
    if (epochs() < kPatience) return false;
    const auto [low, high] = std::ranges::minmax_element(training.end() - kPatience - 1,
                                                         training.end(), {}, &Score::cost);
    return high->cost - low->cost < settings_.tolerance;
  }

  Settings settings_;
  Cost* validation_cost_;
  Progress progress_;
};

using Solver = Stop (*)(Cost&, const Settings&, Vector& parameters, History&, Team&);

// "lbfgs", "waypoint", "sgd" or "lvq1".
Solver find_solver(std::string_view name);

}  // namespace circlearn::lvq
