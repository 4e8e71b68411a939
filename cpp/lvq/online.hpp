// The solvers that learn from one example at a time.
#pragma once

#include "lvq/kmeans.hpp"
#include "lvq/solvers.hpp"
#include "support/shuffle.hpp"

namespace circlearn::lvq {

// Parameters touched between two polls.
constexpr Index kPollWork = 1U << 18U;

// As many rows as there are, each in proportion to its weight, shuffled. Scaling the steps by the
// weights instead would let one heavy row throw a prototype far away.
inline void draw_epoch(const VectorView& weights, std::mt19937_64& random, Rows& order) {
  const Index rows = weights.size();
  const double spacing = weights.sum() / static_cast<double>(rows);
  const double offset = (static_cast<double>(random() % 1024) + 0.5) / 1024;
  double covered = weights[0];
  for (Index draw = 0, row = 0; draw < rows; ++draw) {
    const double position = (static_cast<double>(draw) + offset) * spacing;
    while (covered < position && row + 1 < rows) covered += weights[++row];
    order[draw] = static_cast<std::int32_t>(row);
  }
  shuffle_rows(order, random);
}

// Calls learn(row, pace) for every example, and finish() for each epoch's score. The pace falls
// linearly from 1.
template <class Learn, class Finish>
Stop present_examples(Cost& cost, const Settings& settings, Vector& parameters, History& history,
                      Team& team, const Learn& learn, const Finish& finish) {
  std::mt19937_64 random(settings.seed);
  Rows order(cost.samples().size());
  Index work = 0;
  history.record(parameters, cost.evaluate(parameters));
  while (history.running()) {
    const double pace =
        1.0 - static_cast<double>(history.epochs()) / static_cast<double>(settings.max_epochs);
    draw_epoch(cost.samples().weights, random, order);
    for (const Index row : order) {
      learn(row, pace);
      work += parameters.size();
      if (work < kPollWork) continue;
      work = 0;
      team.poll();
    }
    history.record(parameters, finish());
  }
  return history.stop();
}

// One gradient step for each example.
inline Stop minimize_sgd(Cost& cost, const Settings& settings, Vector& parameters, History& history,
                         Team& team) {
  const Index split = cost.layout().prototype_size(), rest = parameters.size() - split;
  Vector gradient;
  const auto learn = [&](Index row, double pace) {
    cost.example_gradient(parameters, row, gradient);
    parameters.head(split) -= pace * settings.prototype_step * gradient.head(split);
    parameters.tail(rest) -= pace * settings.omega_step * gradient.tail(rest);
  };
  return present_examples(cost, settings, parameters, history, team, learn, [&] {
    cost.layout().normalize(parameters);
    return cost.evaluate(parameters);
  });
}

// Kohonen's rule: the nearest prototype moves towards an example of its class, else away.
inline Stop train_lvq1(Cost& cost, const Settings& settings, Vector& parameters, History& history,
                       Team& team) {
  const Samples& samples = cost.samples();
  const std::vector<Index>& bounds = cost.layout().bounds;
  auto prototypes = cost.layout().prototypes_in(parameters);
  double step = settings.prototype_step;
  const auto learn = [&](Index row, double pace) {
    const auto example = samples.rows.row(row);
    const Index winner = nearest_row(prototypes, example.data());
    const Index label = samples.labels[row];
    const double sign = bounds[label] <= winner && winner < bounds[label + 1] ? 1.0 : -1.0;
    prototypes.row(winner) += sign * pace * step * (example - prototypes.row(winner));
  };
  // Where classes overlap so much that most winners are wrong, the rule drives prototypes away.
  const double reach = 10 * samples.rows.cwiseAbs().maxCoeff();
  Vector best = parameters;
  double fewest_errors = cost.evaluate(parameters).error;
  return present_examples(cost, settings, parameters, history, team, learn, [&] {
    const Score score = cost.evaluate(parameters);
    const bool is_last = history.epochs() + 1 == settings.max_epochs;
    if (!(parameters.array().abs() <= reach).all() ||
        (is_last && score.error > history.training.front().error)) {
      std::ranges::copy(best, parameters.begin());
      step /= 2;
      return cost.evaluate(parameters);
    }
    if (score.error <= fewest_errors) {
      best = parameters;
      fewest_errors = score.error;
    }
    return score;
  });
}

}  // namespace circlearn::lvq
