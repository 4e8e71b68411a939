#include "primal/pegasos.hpp"

#include <cmath>
#include <limits>
#include <numeric>

#include "primal/tiles.hpp"
#include "support/hints.hpp"
#include "support/shuffle.hpp"

namespace circlearn::primal {
namespace {

// Step t counts in the average in proportion to t³, so that the poor early ones fade.
constexpr double kAveragePower = 3;
// A first step changes the scores by kReach, plus a share of the largest term learned so far.
constexpr double kReach = 0.25;
constexpr double kReachGrowth = 0.1;
// Fewer steps say too little about whether the objective has settled.
constexpr Index kStepsBeforeCheck = 256;
// A small table needs as many steps as a large one, and so far more epochs.
constexpr Index kEpochLimit = 1000;
constexpr Index kStepLimit = 5'000'000;
// Past this many features, the processor has found the stream by itself.
constexpr Index kFetchedFeatures = 16;
constexpr Index kLanesBetweenPolls = 16'384;

// A view of what one pair remembers between calls. The intercept is the last feature.
struct Memory {
  static constexpr Index size(Index features) { return 3 + 6 * (features + 1); }

  Memory(double* data, Index features)
      : steps(data[0]),
        rows(data[1]),
        weight(data[2]),
        iterate(data + 3, features + 1),
        average(iterate.data() + features + 1, features + 1),
        squared_gradients(average.data() + features + 1, features + 1),
        means(squared_gradients.data() + features + 1, features + 1),
        absolute_deviations(means.data() + features + 1, features + 1),
        squared_deviations(absolute_deviations.data() + features + 1, features + 1) {}

  double& steps;  // a short batch is a fraction of a step
  double& rows;
  double& weight;
  Eigen::Map<Eigen::ArrayXd> iterate, average, squared_gradients;
  Eigen::Map<Eigen::ArrayXd> means, absolute_deviations, squared_deviations;
};

class PegasosDescent {
 public:
  PegasosDescent(const Tiles& tiles, const Memory& memory, const PegasosSettings& settings,
                 Team& team)
      : tiles_(tiles),
        memory_(memory),
        settings_(settings),
        team_(team),
        features_(tiles.features()),
        sizes_(Eigen::ArrayXd::Ones(features_ + 1)),
        penalties_(Eigen::ArrayXd::Constant(features_ + 1, settings.alpha)),
        pulls_(features_ + 1),
        moves_(features_ + 1),
        rounded_(memory.iterate.cast<float>()) {
    penalties_[features_] = 0;
    absorb_statistics();
  }

  void run_epoch(const Rows& batches) {
    Index work = 0;
    for (std::size_t turn = 0; turn < batches.size(); ++turn) {
      const Index begin = batches[turn] * settings_.batch_size;
      const Index end = std::min(begin + settings_.batch_size, tiles_.rows());
      sum_pulls(begin, end, batches[(turn + 1) % batches.size()] * settings_.batch_size);
      step(static_cast<double>(end - begin) / static_cast<double>(settings_.batch_size));
      work += ceil_div(end - begin, kLanes) * (features_ + 1);
      if (work > kLanesBetweenPolls) {
        team_.poll();
        work = 0;
      }
    }
  }

  [[nodiscard]] double objective_of_average() const {
    const Eigen::ArrayXf weights = memory_.average.cast<float>();
    const double loss =
        team_.sum_chunks(tiles_.count(), tiles_.chunk(), 0.0, [&](Index first, Index count) {
          double sum = 0;
          for (Index tile = first; tile < first + count; ++tile) {
            sum += hinge_loss(tiles_.signed_weights(tile), scores(tile, weights));
          }
          return sum;
        });
    return loss / static_cast<double>(tiles_.rows()) +
           (penalties_ * memory_.average.square()).sum() / 2;
  }

 private:
  [[nodiscard]] Lanes scores(Index tile, const Eigen::ArrayXf& weights) const {
    return combine(Lanes::Constant(weights[features_]), tiles_.features(tile), weights.data(),
                   features_);
  }

  // Each feature's mean and size over all rows so far. They shape the steps, not the optimum.
  void absorb_statistics() {
    const auto rows = static_cast<double>(tiles_.rows());
    memory_.rows += rows;
    memory_.weight += rows * tiles_.mean_weight();
    const double share = rows * tiles_.mean_weight() / memory_.weight;
    pull_scale_ = share * memory_.rows / rows / static_cast<double>(settings_.batch_size);
    auto means = memory_.means.head(features_);
    means += share * (tiles_.means(team_).array() - means);
    const Deviations deviations = tiles_.deviations(means.matrix(), team_);
    for (Index j = 0; j < features_; ++j) {
      sizes_[j] = typical_size(memory_.absolute_deviations[j] += deviations.absolute[j],
                               memory_.squared_deviations[j] += deviations.squared[j]);
    }
  }

  // The rows from `next` on are fetched meanwhile: a shuffled batch comes from far-off memory.
  void sum_pulls(Index begin, Index end, Index next) {
    pulls_.setZero();
    for (Index tile = begin / kLanes; tile * kLanes < end; ++tile) {
      Lanes pull = hinge_pull(tiles_.signed_weights(tile), scores(tile, rounded_));
      const Index offset = tile * kLanes;
      if (begin > offset) std::fill_n(pull.data(), begin - offset, 0.0F);
      if (end < offset + kLanes)
        std::fill(pull.data() + (end - offset), pull.data() + kLanes, 0.0F);
      const Lanes* features = tiles_.features(tile);
      const Lanes* upcoming = tiles_.features(offset + kLanes < end ? tile + 1 : next / kLanes);
      for (Index lane = 0; lane < std::min(features_, kFetchedFeatures) * kLanes; lane += 16) {
        prefetch(upcoming->data() + lane);
      }
      for (Index j = 0; j < features_; ++j) pulls_[j] += dot(pull, features[j]);
      pulls_[features_] += pull.sum();
    }
  }

  // Pegasos steps by 1 / (alpha t), which for a small alpha throws the early iterates far away.
  // AdaGrad's term is added to that denominator: it rules at first, fades as t grows, and alone
  // sets the pace of the unpenalised intercept. Features are centred, so the two do not fight.
  void step(double fraction) {
    Memory& m = memory_;
    m.steps += fraction;
    const double reach = kReach + kReachGrowth * (sizes_ * m.average).abs().maxCoeff();
    moves_ =
        pull_scale_ * (pulls_ - pulls_[features_] * m.means) - fraction * penalties_ * m.iterate;
    m.squared_gradients += moves_.square();
    moves_ /= penalties_ * m.steps + sizes_ * m.squared_gradients.sqrt() * (1 / reach) +
              std::numeric_limits<double>::min();
    const double shift = (moves_ * m.means).sum();
    m.iterate += moves_;
    m.iterate[features_] -= shift;
    rounded_ = m.iterate.cast<float>();
    const double share = (kAveragePower + 1) * fraction / (m.steps + kAveragePower * fraction);
    m.average += share * (m.iterate - m.average);
  }

  const Tiles& tiles_;
  Memory memory_;
  const PegasosSettings& settings_;
  Team& team_;
  Index features_;
  double pull_scale_ = 0;
  Eigen::ArrayXd sizes_, penalties_, pulls_, moves_;
  Eigen::ArrayXf rounded_;
};

struct Outcome {
  Index epochs = 0;
  bool converged = true;
};

Rows first_integers(Index count) {
  Rows integers(count);
  std::iota(integers.begin(), integers.end(), 0);
  return integers;
}

// The hinge loss of the best constant score, which gives the tolerance its scale.
double constant_objective(const BinaryProblem& problem) {
  return 1 - std::abs(problem.signs.dot(problem.weights)) / problem.weights.sum();
}

// The error falls about as 1 / t, so what doubling the epochs gained is about what is left.
Outcome solve(const Table& table, const BinaryProblem& problem, const Memory& memory,
              const PegasosSettings& settings, Team& team, Progress& progress) {
  if (problem.rows.empty()) return {};
  std::mt19937_64 random(settings.seed);
  Rows order = first_integers(std::ssize(problem.rows));
  shuffle_rows(order, random);
  const Tiles tiles(table, problem, order, settings.harmonics, team);
  PegasosDescent descent(tiles, memory, settings, team);

  Rows batches = first_integers(ceil_div(tiles.rows(), settings.batch_size));
  const double enough = settings.tolerance * constant_objective(problem);
  double previous = std::numeric_limits<double>::infinity();
  Index next_check = ceil_div(kStepsBeforeCheck, std::ssize(batches));
  const Index limit = settings.max_epochs > 0
                          ? settings.max_epochs
                          : std::max(kEpochLimit, kStepLimit / std::ssize(batches));
  for (Index epoch = 1; epoch <= limit; ++epoch) {
    shuffle_rows(batches, random);
    descent.run_epoch(batches);
    progress.reach(static_cast<double>(epoch) / static_cast<double>(limit));
    if (settings.tolerance == 0 || epoch < next_check) continue;
    const double objective = descent.objective_of_average();
    const double gain = std::abs(previous - objective);
    if (gain <= enough) return {epoch, true};
    progress.reach(std::sqrt(enough / gain));
    previous = objective;
    next_check *= 2;
  }
  return {limit, settings.tolerance == 0};
}

}  // namespace

PegasosResult fit_pegasos(const Table& table, const OneVsOne& pairs, const RowMatrixView& memory,
                          const PegasosSettings& settings, Team& team) {
  require(pairs.rows() == table.rows(), "X and y differ in length");
  require(settings.harmonics >= 1 && settings.harmonics <= 1024 && settings.batch_size >= 1 &&
              settings.batch_size <= INT32_MAX && settings.max_epochs <= INT32_MAX,
          "a setting is out of range");
  const Index features = 2 * settings.harmonics * table.phases.cols() + table.linear.cols();
  PegasosResult result{RowMatrix(pairs.pairs(), features + 1),
                       RowMatrix::Zero(pairs.pairs(), Memory::size(features)),
                       IntVector(pairs.pairs())};
  if (memory.size() > 0) {
    require(memory.rows() == result.memory.rows() && memory.cols() == result.memory.cols(),
            "The saved steps do not match the classes, the columns or n_harmonics. Call fit.");
    result.memory = memory;
  }
  const auto memory_of = [&](Index pair) { return Memory(&result.memory(pair, 0), features); };
  const auto outcomes =
      pairs.solve_all(team, [&](const BinaryProblem& problem, Progress& progress) {
        return solve(table, problem, memory_of(problem.pair), settings, team, progress);
      });
  for (Index pair = 0; pair < pairs.pairs(); ++pair) {
    std::copy_n(memory_of(pair).average.data(), features + 1, &result.weights(pair, 0));
    result.epochs[pair] = static_cast<std::int32_t>(outcomes[pair].epochs);
    result.converged = result.converged && outcomes[pair].converged;
  }
  return result;
}

}  // namespace circlearn::primal
