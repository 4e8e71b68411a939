// The cost of a few consecutive examples, and its derivatives.
#pragma once

#include <array>
#include <limits>

#include "lvq/activation.hpp"
#include "lvq/geometry.hpp"
#include "support/hints.hpp"

namespace circlearn::lvq {

struct Score {
  double cost = 0.0;
  double error = 0.0;

  Score& operator+=(const Score& other) {
    cost += other.cost;
    error += other.error;
    return *this;
  }
};

class Block {
 public:
  // From this many rows, distances come from a product, which needs Geometry::prepare_search().
  static constexpr Index kSearchRows = 2;

  Block(const Layout& layout, const Geometry& geometry, Activation activation, Index capacity);

  // Adds the derivatives of the weighted cost to `sums`, unless that is null.
  Score evaluate(const Samples& samples, Derivatives* sums);

 private:
  // The nearest prototype of the example's class, then the nearest of any other.
  struct Match {
    std::array<Index, 2> prototype;
    std::array<double, 2> distance;
    std::array<double, 2> pull;  // twice the cost's derivative by each distance
  };

  void measure_shared(const RowMatrixView& rows);
  void measure_local(const RowMatrixView& rows);
  void find_matches(const IntVectorView& labels);
  Score score_matches(const Samples& samples);
  void differentiate_shared(const RowMatrixView& rows, Derivatives& sums);
  void differentiate_local(const RowMatrixView& rows, Derivatives& sums);

  const Layout& layout_;
  const Geometry& geometry_;
  Activation activation_;
  RowMatrix projected_, distances_, gathered_;
  std::vector<Match> matches_;
  std::vector<double> pulls_;
  bool distances_are_exact_ = true;
};

// Data has unit variance. Nearer than this to both prototypes, an example is a tie and pulls
// neither.
constexpr double kNoDistance = 1e-20;
// With so few prototypes, subtracting each is quicker than a product.
constexpr Index kFewPrototypes = 3;

struct Nearest {
  Index prototype;
  double distance = std::numeric_limits<double>::infinity();

  void search(const double* distances, Index begin, Index end) {
    for (Index candidate = begin; candidate < end; ++candidate) {
      const bool nearer = distances[candidate] < distance;
      prototype = nearer ? candidate : prototype;
      distance = std::min(distance, distances[candidate]);
    }
  }
};

inline double squared_distance(const double* a, const double* b, Index size) {
  return (Vector::Map(a, size) - Vector::Map(b, size)).squaredNorm();
}

inline Block::Block(const Layout& layout, const Geometry& geometry, Activation activation,
                    Index capacity)
    : layout_(layout),
      geometry_(geometry),
      activation_(activation),
      projected_(capacity, layout.image),
      distances_(capacity, layout.prototypes()),
      gathered_(layout.metric == Metric::local ? capacity : 0, layout.width),
      matches_(capacity),
      pulls_(gathered_.rows()) {}

inline Score Block::evaluate(const Samples& samples, Derivatives* sums) {
  const bool local = layout_.metric == Metric::local;
  local ? measure_local(samples.rows) : measure_shared(samples.rows);
  find_matches(samples.labels);
  const Score score = score_matches(samples);
  if (sums != nullptr) {
    local ? differentiate_local(samples.rows, *sums) : differentiate_shared(samples.rows, *sums);
  }
  return score;
}

inline void Block::measure_shared(const RowMatrixView& rows) {
  const Index count = rows.rows();
  geometry_.project(rows, 0, projected_.topRows(count));
  distances_are_exact_ = count < kSearchRows || layout_.prototypes() <= kFewPrototypes;
  if (!distances_are_exact_) {
    multiply(projected_.topRows(count), geometry_.slopes(), distances_.topRows(count));
    for (Index row = 0; row < count; ++row) distances_.row(row) += geometry_.offsets();
    return;
  }
  for (Index row = 0; row < count; ++row) {
    for (Index prototype = 0; prototype < distances_.cols(); ++prototype) {
      distances_(row, prototype) = squared_distance(
          projected_.row(row).data(), geometry_.images().row(prototype).data(), layout_.image);
    }
  }
}

inline void Block::measure_local(const RowMatrixView& rows) {
  for (Index prototype = 0; prototype < distances_.cols(); ++prototype) {
    geometry_.project(rows, prototype, projected_.topRows(rows.rows()));
    for (Index row = 0; row < rows.rows(); ++row) {
      distances_(row, prototype) = squared_distance(
          projected_.row(row).data(), geometry_.images().row(prototype).data(), layout_.image);
    }
  }
}

inline void Block::find_matches(const IntVectorView& labels) {
  for (Index row = 0; row < labels.size(); ++row) {
    const Index begin = layout_.bounds[labels[row]], end = layout_.bounds[labels[row] + 1];
    const double* distances = distances_.row(row).data();
    Nearest right{begin}, wrong{begin > 0 ? 0 : end};
    right.search(distances, begin, end);
    wrong.search(distances, 0, begin);
    wrong.search(distances, end, distances_.cols());
    Match& match = matches_[row];
    match.prototype = {right.prototype, wrong.prototype};
    match.distance = {right.distance, wrong.distance};
    if (distances_are_exact_) continue;
    // The product ranks prototypes well, but cancels for an example that is close to one.
    for (const int side : {0, 1}) {
      match.distance[side] =
          squared_distance(projected_.row(row).data(),
                           geometry_.images().row(match.prototype[side]).data(), layout_.image);
    }
  }
}

inline Score Block::score_matches(const Samples& samples) {
  Score score;
  for (Index row = 0; row < samples.size(); ++row) {
    Match& match = matches_[row];
    const auto [right, wrong] = match.distance;
    const double inverse = right + wrong > kNoDistance ? 1.0 / (right + wrong) : 0.0;
    const auto [value, slope] = activation_.at((right - wrong) * inverse);
    const double weight = samples.weights[row];
    // As in prediction, a tie goes to the earlier prototype.
    const bool mistaken = match.prototype[0] < match.prototype[1] ? right > wrong : right >= wrong;
    score += {weight * value, weight * static_cast<double>(mistaken)};
    const double factor = 4.0 * weight * slope * inverse * inverse;
    match.pull = {factor * wrong, -factor * right};
  }
  return score;
}

inline void Block::differentiate_shared(const RowMatrixView& rows, Derivatives& sums) {
  for (Index row = 0; row < rows.rows(); ++row) {
    const Match& match = matches_[row];
    const auto [right_pull, wrong_pull] = match.pull;
    const double* right = geometry_.images().row(match.prototype[0]).data();
    const double* wrong = geometry_.images().row(match.prototype[1]).data();
    double* by_right = sums.images.row(match.prototype[0]).data();
    double* by_wrong = sums.images.row(match.prototype[1]).data();
    double* example = projected_.row(row).data();
    const Index image = layout_.image;
    CIRCLEARN_INDEPENDENT
    for (Index k = 0; k < image; ++k) {
      const double towards = right_pull * (example[k] - right[k]);
      const double away = wrong_pull * (example[k] - wrong[k]);
      by_right[k] -= towards;
      by_wrong[k] -= away;
      example[k] = towards + away;
    }
  }
  geometry_.add_projection_derivative(rows, projected_.topRows(rows.rows()), 0, sums);
}

inline void Block::differentiate_local(const RowMatrixView& rows, Derivatives& sums) {
  for (Index prototype = 0; prototype < distances_.cols(); ++prototype) {
    Index count = 0;
    for (Index row = 0; row < rows.rows(); ++row) {
      for (const int side : {0, 1}) {
        if (matches_[row].prototype[side] != prototype) continue;
        gathered_.row(count) = rows.row(row);
        pulls_[count++] = matches_[row].pull[side];
      }
    }
    if (count == 0) continue;
    geometry_.project(gathered_.topRows(count), prototype, projected_.topRows(count));
    for (Index row = 0; row < count; ++row) {
      projected_.row(row) = pulls_[row] * (projected_.row(row) - geometry_.images().row(prototype));
      sums.images.row(prototype) -= projected_.row(row);
    }
    geometry_.add_projection_derivative(gathered_.topRows(count), projected_.topRows(count),
                                        prototype, sums);
  }
}

}  // namespace circlearn::lvq
