#include "multiclass/platt.hpp"

#include <cmath>

namespace circlearn::platt {
namespace {

using Sigmoid = Eigen::Array2d;  // slope, offset
using Sums =
    Eigen::Matrix<double, 6, 1>;  // loss; gradient; Hessian (slope², slope·offset, offset²)

constexpr Index kBlock = 512;
constexpr Index kPlattChunk = 32 * kBlock;
constexpr int kMaxSteps = 100;
constexpr int kMaxHalvings = 30;
// Scores that say nothing keep their order: a negative slope would turn the model upside down.
constexpr double kLeastSlope = 1e-6;

// The cross-entropy against Platt's targets, which stop short of 0 and 1 so that separable classes
// get a finite slope. Scores are standardised, and weights sum to 1.
class CrossEntropy {
 public:
  CrossEntropy(const Vector& scores, const BinaryProblem& problem, Team& team)
      : weights_(problem.weights / problem.weights.sum()), team_(team) {
    mean = (weights_ * scores.array()).sum();
    scores_ = scores.array() - mean;
    spread = std::sqrt((weights_ * scores_.square()).sum());
    if (!(spread > 1e-12 * std::abs(mean))) spread = INFINITY;  // constant but for rounding
    scores_ /= spread;
    const double positives = (problem.signs.array() + 1).sum() / 2;
    const double negatives = static_cast<double>(scores.size()) - positives;
    const double high = (positives + 1) / (positives + 2), low = 1 / (negatives + 2);
    targets_ = (high + low) / 2 + (high - low) / 2 * problem.signs.array();
  }

  [[nodiscard]] double prior_log_odds() const {
    const double prior = (weights_ * targets_).sum();
    return std::log(prior / (1 - prior));
  }

  [[nodiscard]] Sums at(const Sigmoid& sigmoid) const {
    return team_.sum_chunks(scores_.size(), kPlattChunk, Sums::Zero().eval(),
                            [&](Index first, Index n) {
                              Sums sums = Sums::Zero();
                              for (Index begin = first; begin < first + n; begin += kBlock) {
                                sums += block(sigmoid, begin, std::min(kBlock, first + n - begin));
                              }
                              return sums;
                            });
  }

  double mean, spread;

 private:
  [[nodiscard]] Sums block(const Sigmoid& sigmoid, Index begin, Index count) const {
    using Block = Eigen::Array<double, Eigen::Dynamic, 1, Eigen::ColMajor, kBlock>;
    const auto x = scores_.segment(begin, count), w = weights_.segment(begin, count);
    const auto target = targets_.segment(begin, count);
    const Block z = (sigmoid[0] * x + sigmoid[1]).max(-700.0).min(700.0);
    const Block p = (1 + (-z).exp()).inverse();
    const Block residual = w * (p - target), curvature = w * p * (1 - p);
    return {(w * ((1 - target) * z - p.log())).sum(),
            (residual * x).sum(),
            residual.sum(),
            (curvature * x * x).sum(),
            (curvature * x).sum(),
            curvature.sum()};
  }

  Eigen::ArrayXd scores_, weights_, targets_;
  Team& team_;
};

Sigmoid newton_step(const Sums& sums) {
  constexpr double kRidge = 1e-12;
  const double a = sums[3] + kRidge, b = sums[4], c = sums[5] + kRidge;
  return Sigmoid(b * sums[2] - c * sums[1], b * sums[1] - a * sums[2]) / (a * c - b * b);
}

Sigmoid minimise(const CrossEntropy& loss) {
  Sigmoid sigmoid(kLeastSlope, loss.prior_log_odds());
  Sums sums = loss.at(sigmoid);
  if (sums[1] >= 0) return sigmoid;
  for (int iteration = 0; iteration < kMaxSteps; ++iteration) {
    Sigmoid step = newton_step(sums);
    if (-(step[0] * sums[1] + step[1] * sums[2]) < 1e-10 * sums[0]) return sigmoid + step;
    Sums next = loss.at(sigmoid + step);
    for (int halvings = 0; !(next[0] < sums[0]); ++halvings) {
      if (halvings == kMaxHalvings) return sigmoid;
      step /= 2;
      next = loss.at(sigmoid + step);
    }
    sigmoid += step;
    sums = next;
  }
  return sigmoid;
}

// Logarithms this close give equal probabilities, so they must tie too, or labels could disagree.
double without_last_bits(double logarithm) { return (logarithm + 0x1.8p8) - 0x1.8p8; }

}  // namespace

RowMatrix fit_sigmoids(const RowMatrixView& scores, const IntVectorView& labels,
                       const VectorView& weights, Team& team) {
  require(scores.rows() == labels.size(), "scores and labels differ in length");
  const OneVsOne pairs(labels, weights, scores.cols());
  RowMatrix result(pairs.pairs(), 2);
  pairs.solve_all(team, [&](const BinaryProblem& problem, Progress&) {
    const auto [first, second] = pairs.classes_of(problem.pair);
    require(!pairs.members(first).empty() && !pairs.members(second).empty(),
            "every class needs a row with a positive weight");
    Vector pair_scores(problem.signs.size());
    for (Index i = 0; i < pair_scores.size(); ++i) {
      pair_scores[i] = scores(problem.rows[i], problem.signs[i] > 0 ? first : second);
    }
    const CrossEntropy loss(pair_scores, problem, team);
    const Sigmoid sigmoid = minimise(loss);
    const double slope = sigmoid[0] / loss.spread;
    result.row(problem.pair) << slope, sigmoid[1] - slope * loss.mean;
    return 0;
  });
  return result;
}

RowMatrix calibrate(const MatrixView& pair_scores, const RowMatrixView& sigmoids, Index classes,
                    Team& team) {
  require(classes >= 2 && classes <= INT32_MAX && pair_scores.cols() == pair_count(classes) &&
              sigmoids.rows() == pair_scores.cols() && sigmoids.cols() == 2 && sigmoids.allFinite(),
          "calibration_ must hold a finite slope and offset for each pair of classes");
  RowMatrix result(pair_scores.rows(), classes == 2 ? 1 : classes);
  if (classes == 2) {
    for (Index row = 0; row < result.rows(); ++row) {
      const double log_odds = sigmoids(0, 0) * pair_scores(row, 0) + sigmoids(0, 1);
      result(row, 0) = without_last_bits(std::clamp(log_odds, -1e300, 1e300));
    }
    return result;
  }
  team.for_chunks(result.rows(), 2048, [&](Index begin, Index count) {
    Eigen::ArrayXXd against = Eigen::ArrayXXd::Ones(count, classes);
    Eigen::ArrayXd odds(count), total = Eigen::ArrayXd::Zero(count);
    for_each_pair(classes, [&](Index pair, Index first, Index second) {
      const auto scores = pair_scores.col(pair).segment(begin, count).array();
      odds = (sigmoids(pair, 0) * scores + sigmoids(pair, 1)).max(-300.0).min(300.0).exp();
      against.col(first) += odds;
      against.col(second) += odds.inverse();
    });
    for (Index label = 0; label < classes; ++label) total += against.col(label).inverse();
    for (Index label = 0; label < classes; ++label) {
      odds = (against.col(label) * total).log();
      for (Index i = 0; i < count; ++i) result(begin + i, label) = without_last_bits(-odds[i]);
    }
  });
  return result;
}

}  // namespace circlearn::platt
