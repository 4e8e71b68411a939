#include "primal/tiles.hpp"

#include <array>
#include <cmath>
#include <numbers>

namespace circlearn::primal {
namespace {

// Squares of features must stay within single precision.
constexpr double kLargest = 1e15;

void write_single_harmonics(const Lanes& phases, Index harmonics, Lanes* out) {
  const Lanes known = (phases == phases).select(Lanes::Ones(), Lanes::Zero());
  const Lanes radians =
      (phases == phases).select(phases, Lanes::Zero()) * (2 * std::numbers::pi_v<float>);
  out[0] = known * radians.cos();
  out[1] = known * radians.sin();
  for (Index j = 2; j < 2 * harmonics; j += 2) {
    out[j] = out[j - 2] * out[0] - out[j - 1] * out[1];
    out[j + 1] = out[j - 1] * out[0] + out[j - 2] * out[1];
  }
}

}  // namespace

Tiles::Tiles(const Table& table, const BinaryProblem& problem, const Rows& order, Index harmonics,
             Team& team)
    : rows_(std::ssize(problem.rows)),
      features_(table.phases.cols() * std::max<Index>(2 * harmonics, 1) + table.linear.cols()),
      mean_weight_(problem.weights.sum() / static_cast<double>(rows_)),
      lanes_(count() * (features_ + 1)) {
  require(std::isfinite(mean_weight_), "The sample weights are too large to add up. Rescale them.");
  team.for_chunks(count(), chunk(), [&](Index first, Index tiles) {
    std::array<std::int32_t, kLanes> source{};
    const auto gather = [&source](const double* column, Lanes& out) {
      for (Index lane = 0; lane < kLanes; ++lane) {
        out[lane] = static_cast<float>(column[source[lane]]);
      }
    };
    for (Index tile = first; tile < first + tiles; ++tile) {
      Lanes* out = &lanes_[tile * (features_ + 1)];
      out->setZero();
      source.fill(problem.rows[0]);
      for (Index lane = 0, row = tile * kLanes; lane < kLanes && row < rows_; ++lane, ++row) {
        const Index i = order.empty() ? row : order[row];
        source[lane] = problem.rows[i];
        (*out)[lane] = static_cast<float>(problem.signs[i] * problem.weights[i] / mean_weight_);
      }
      ++out;
      for (Index column = 0; column < table.phases.cols(); ++column) {
        gather(table.phases.col(column).data(), *out);
        if (harmonics > 0) write_single_harmonics(Lanes(*out), harmonics, out);
        out += std::max<Index>(2 * harmonics, 1);
      }
      for (Index column = 0; column < table.linear.cols(); ++column, ++out) {
        gather(table.linear.col(column).data(), *out);
        require(out->abs().maxCoeff() <= kLargest,
                "A linear column of X has values beyond 1e15, too large for this model. "
                "Use scale='standard'.");
      }
    }
  });
}

Vector Tiles::means(Team& team) const {
  const Vector zero = Vector::Zero(features_);
  const Vector total = team.sum_chunks(count(), chunk(), zero, [&](Index first, Index tiles) {
    Vector sums = zero;
    for (Index tile = first; tile < first + tiles; ++tile) {
      const Lanes weights = signed_weights(tile).abs();
      for (Index j = 0; j < features_; ++j) sums[j] += dot(weights, features(tile)[j]);
    }
    return sums;
  });
  return total / static_cast<double>(rows_);
}

Deviations Tiles::deviations(const Vector& centres, Team& team) const {
  const Vector zero = Vector::Zero(2 * features_);
  const Vector total = team.sum_chunks(count(), chunk(), zero, [&](Index first, Index tiles) {
    Vector sums = zero;
    for (Index tile = first; tile < first + tiles; ++tile) {
      const Lanes weights = signed_weights(tile).abs();
      for (Index j = 0; j < features_; ++j) {
        const Lanes distance = (features(tile)[j] - static_cast<float>(centres[j])).abs();
        const Lanes weighted = weights * distance;
        sums[j] += weighted.sum();
        sums[features_ + j] += dot(weighted, distance);
      }
    }
    return sums;
  });
  return {total.head(features_), total.tail(features_)};
}

}  // namespace circlearn::primal
