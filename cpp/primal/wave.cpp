#include "primal/wave.hpp"

#include <cmath>
#include <limits>
#include <numbers>

#include "primal/adam.hpp"
#include "primal/wave_loss.hpp"

namespace circlearn::primal {
namespace {

constexpr double kLeastAsymmetry = 1e-3;
constexpr double kPressureFall = 0.96;
constexpr Index kStepsPerRound = 25;
// A line through this many rows is exact enough for a start.
constexpr Index kMatchedRows = 4096;

// The objective divided by C Σ wᵢ, so that gradients have one scale for any C and any table.
class WaveObjective {
 public:
  WaveObjective(const Table& table, const BinaryProblem& problem, Wave wave, double C, Team& team)
      : loss(table, problem, wave, team), layout(table), scale(C * loss.total_weight()) {}

  double evaluate(const Vector& parameters, Vector& gradient) {
    hinge = loss.evaluate(parameters, gradient);
    const auto weights = parameters.head(layout.penalised());
    gradient.head(layout.penalised()) += weights / scale;
    return hinge + weights.squaredNorm() / (2 * scale);
  }

  WaveLoss loss;
  WaveLayout layout;
  double scale;
  double hinge = 0;  // at the last point evaluated
};

// Replaces each cosine by the multiple of the triangle wave that is nearest to it on these rows.
// Where the angles cover only an arc, that is far from the cosine's own amplitude.
void match_triangles(const Table& table, const BinaryProblem& problem, Vector& parameters) {
  const WaveLayout layout(table);
  const Index rows = std::ssize(problem.rows);
  for (Index angle = 0; angle < layout.angles; ++angle) {
    const double peak = parameters[layout.peak(angle)];
    const Sawtooth<double> triangle(peak - std::floor(peak), 0.5);
    double total = 0, mean_g = 0, mean_cos = 0, variance = 0, covariance = 0;
    for (Index i = 0; i < rows; i += ceil_div(rows, kMatchedRows)) {
      const double g = triangle(table.phases(problem.rows[i], angle)).value;
      const double cosine = std::sin(g * std::numbers::pi / 2);  // at the same angle
      const double weight = problem.weights[i], away = g - mean_g;
      total += weight;
      mean_g += weight / total * away;
      mean_cos += weight / total * (cosine - mean_cos);
      variance += weight * away * (g - mean_g);
      covariance += weight * away * (cosine - mean_cos);
    }
    const double ratio = variance > 1e-12 * total ? covariance / variance : 1.0;
    parameters[layout.intercept()] += parameters[angle] * (mean_cos - ratio * mean_g);
    parameters[angle] *= ratio;
  }
}

class WaveDescent {
 public:
  WaveDescent(WaveObjective& objective, Vector start, const WaveSettings& settings,
              Progress& progress)
      : best(std::move(start)),
        objective_(objective),
        layout_(objective.layout),
        settings_(settings),
        progress_(progress),
        sizes_(objective.loss.linear_sizes()),
        units_(layout_.size()),
        move_(layout_.size()) {}

  // Steps `first` up to `end`, from the best point so far.
  void run_stage(Index first, Index end, bool asymmetric) {
    Vector parameters = best;
    Adam adam(layout_.size());
    for (Index step = 0; step < end - first; ++step) {
      if (step % kStepsPerRound == 0) choose_units(parameters, asymmetric);
      visit(parameters);
      press(parameters, static_cast<double>(step) / static_cast<double>(end - first));
      // Each parameter moves with the change of intercept that keeps the mean score in place.
      move_ -= move_[layout_.intercept()] * means_;
      adam.steer(move_);
      move_.array() *= settings_.learning_rate * pace(step, end - first) * units_.array();
      keep_asymmetries_inside(parameters);
      move_[layout_.intercept()] -= move_.dot(means_);
      parameters += move_;
      progress_.reach(static_cast<double>(first + step) / static_cast<double>(settings_.steps));
    }
    visit(parameters);
  }

  Vector best;
  double lowest = std::numeric_limits<double>::infinity();

 private:
  void visit(const Vector& parameters) {
    const double value = objective_.evaluate(parameters, move_);
    if (value < lowest) {
      lowest = value;
      best = parameters;
    }
  }

  // On separable rows with a large C, the penalty's pull is lost among the hinge loss's. There any
  // C that still separates has the same optimum, so the steps use about the smallest. The search
  // for it grows gentler as the stage runs out.
  void press(const Vector& parameters, double elapsed) {
    pressure_ *= objective_.hinge == 0 ? 2 - elapsed : kPressureFall;
    pressure_ = std::max(1.0, std::min(pressure_, objective_.scale));
    const Index penalised = layout_.penalised();
    move_.head(penalised) += (pressure_ - 1) / objective_.scale * parameters.head(penalised);
  }

  // A unit of any parameter changes the scores by about `reach`: the margin plus the largest term.
  void choose_units(const Vector& parameters, bool asymmetric) {
    means_ = objective_.loss.mean_derivatives(parameters);
    means_[layout_.intercept()] = 0;
    const auto size = [this](Index j) {
      return j < layout_.angles ? 1.0 : sizes_[j - layout_.angles];
    };
    double reach = 1;
    for (Index j = 0; j < layout_.penalised(); ++j) {
      reach = std::max(reach, 1 + std::abs(parameters[j]) * size(j));
    }
    // At the optimum ½‖w‖² is at most C Σ wᵢ, which bounds the steps for tiny columns and tiny C.
    const double bound = std::sqrt(2 * objective_.scale);
    for (Index j = 0; j < layout_.penalised(); ++j) {
      units_[j] = size(j) > 0 ? std::min(reach / size(j), bound) : std::abs(parameters[j]);
    }
    for (Index angle = 0; angle < layout_.angles; ++angle) {
      const double turns = reach / std::max(4 * std::abs(parameters[angle]), 2 * reach);
      units_[layout_.peak(angle)] = turns;
      units_[layout_.asymmetry(angle)] = asymmetric ? turns : 0.0;
    }
    units_[layout_.intercept()] = reach;
  }

  void keep_asymmetries_inside(const Vector& parameters) {
    for (Index j = layout_.asymmetry(0); j < layout_.intercept(); ++j) {
      move_[j] = std::clamp(move_[j], kLeastAsymmetry - parameters[j],
                            1 - kLeastAsymmetry - parameters[j]);
    }
  }

  WaveObjective& objective_;
  WaveLayout layout_;
  const WaveSettings& settings_;
  Progress& progress_;
  Vector sizes_, units_, means_, move_;
  double pressure_ = 1;
};

void check_shapes(const Table& table, const OneVsOne& pairs, const RowMatrixView& parameters) {
  require(pairs.rows() == table.rows(), "X and y differ in length");
  require(parameters.rows() == pairs.pairs() && parameters.cols() == WaveLayout(table).size(),
          "the parameters do not match the classes and columns");
}

}  // namespace

WaveResult fit_waves(const Table& table, const OneVsOne& pairs, const RowMatrixView& starts,
                     const WaveSettings& settings, Team& team) {
  check_shapes(table, pairs, starts);
  WaveResult result{starts, Vector(pairs.pairs())};
  const auto lowest = pairs.solve_all(team, [&](const BinaryProblem& problem, Progress& progress) {
    WaveObjective objective(table, problem, settings.wave, settings.C, team);
    Vector start = starts.row(problem.pair);
    if (settings.from_cosine && settings.wave != Wave::kCosine) {
      match_triangles(table, problem, start);
    }
    WaveDescent descent(objective, start, settings, progress);
    const Index symmetric = settings.steps / (settings.wave == Wave::kAsymmetric ? 4 : 1);
    descent.run_stage(0, symmetric, false);
    if (symmetric < settings.steps) descent.run_stage(symmetric, settings.steps, true);
    result.parameters.row(problem.pair) = descent.best;
    return descent.lowest * objective.scale;
  });
  std::ranges::copy(lowest, result.objectives.data());
  return result;
}

RowMatrix wave_gradients(const Table& table, const OneVsOne& pairs, const RowMatrixView& parameters,
                         Wave wave, double C, Team& team) {
  check_shapes(table, pairs, parameters);
  RowMatrix gradients(parameters.rows(), parameters.cols());
  Vector gradient(parameters.cols());
  for (Index pair = 0; pair < pairs.pairs(); ++pair) {
    WaveObjective objective(table, pairs.problem(pair), wave, C, team);
    objective.evaluate(parameters.row(pair), gradient);
    gradients.row(pair) = gradient * objective.scale;
  }
  return gradients;
}

}  // namespace circlearn::primal
