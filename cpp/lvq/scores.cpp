#include "lvq/scores.hpp"

#include <cmath>
#include <limits>

namespace circlearn::lvq {
namespace {

constexpr Index kTaskCells = 1U << 15U;
constexpr double kTiny = std::numeric_limits<double>::min();
// Beyond this ratio of distances, the smaller is mostly rounding error.
constexpr double kLeastRatio = 1e-12;
constexpr double kLeastSharpness = 0.1, kMostSharpness = 1e4;
constexpr int kNewtonSteps = 30;

// log(nearest distance / distance): 0 for the nearest class, and negative for the others.
RowMatrix log_ratios(const RowMatrixView& distances) {
  RowMatrix ratios(distances.rows(), distances.cols());
  for (Index row = 0; row < ratios.rows(); ++row) {
    const double* to = distances.row(row).data();
    const double least = *std::min_element(to, to + ratios.cols()) + kTiny;
    for (Index label = 0; label < ratios.cols(); ++label) {
      ratios(row, label) = std::max(least / (to[label] + kTiny), kLeastRatio);
    }
  }
  ratios.array() = ratios.array().log();
  return ratios;
}

RowMatrix softmax(const RowMatrix& ratios, double sharpness) {
  RowMatrix shares = (sharpness * ratios.array()).max(-700.0).exp();
  for (Index row = 0; row < shares.rows(); ++row) shares.row(row) *= 1.0 / shares.row(row).sum();
  return shares;
}

}  // namespace

RowMatrix margins(const RowMatrixView& distances, Team& team) {
  require(distances.cols() > 1, "scores need two classes");
  RowMatrix scores(distances.rows(), distances.cols());
  team.for_chunks(scores.rows(), ceil_div(kTaskCells, scores.cols()),
                  [&](Index begin, Index count) {
                    for (Index row = begin; row < begin + count; ++row) {
                      const double* to = distances.row(row).data();
                      double least = std::numeric_limits<double>::infinity(), second = least;
                      for (Index label = 0; label < scores.cols(); ++label) {
                        second = std::min(second, std::max(least, to[label]));
                        least = std::min(least, to[label]);
                      }
                      for (Index label = 0; label < scores.cols(); ++label) {
                        const double other = to[label] == least ? second : least;
                        scores(row, label) = (other - to[label]) / (other + to[label] + kTiny);
                      }
                    }
                  });
  return scores;
}

RowMatrix probabilities(const RowMatrixView& distances, double sharpness, Team& team) {
  require(distances.cols() > 1, "scores need two classes");
  require(sharpness > 0 && std::isfinite(sharpness), "sharpness_ must be a positive number");
  RowMatrix shares(distances.rows(), distances.cols());
  team.for_chunks(shares.rows(), ceil_div(kTaskCells, shares.cols()),
                  [&](Index begin, Index count) {
                    shares.middleRows(begin, count) =
                        softmax(log_ratios(distances.middleRows(begin, count)), sharpness);
                  });
  return shares;
}

double fit_sharpness(const Samples& distances, double doubt) {
  const Index classes = distances.rows.cols();
  distances.check(classes, classes);
  const RowMatrix ratios = log_ratios(distances.rows);
  double observed = 0.0;
  for (Index row = 0; row < ratios.rows(); ++row) {
    // A doubted label belongs to the nearest rival, as a mistake would.
    double rival = -std::numeric_limits<double>::infinity();
    for (Index label = 0; label < classes; ++label) {
      if (label != distances.labels[row]) rival = std::max(rival, ratios(row, label));
    }
    observed +=
        distances.weights[row] * std::lerp(ratios(row, distances.labels[row]), rival, doubt);
  }
  // The expected log-ratio rises to 0 about exponentially, so Newton's method runs on its
  // logarithm.
  double sharpness = 1.0;
  for (int step = 0; step < kNewtonSteps; ++step) {
    const RowMatrix shares = softmax(ratios, sharpness);
    double expected = 0.0, variance = 0.0;
    for (Index row = 0; row < ratios.rows(); ++row) {
      double mean = 0.0, square = 0.0;
      for (Index label = 0; label < classes; ++label) {
        mean += shares(row, label) * ratios(row, label);
        square += shares(row, label) * ratios(row, label) * ratios(row, label);
      }
      expected += distances.weights[row] * mean;
      variance += distances.weights[row] * (square - mean * mean);
    }
    const double change = std::log(observed / expected) * expected / variance;
    if (!std::isfinite(change)) break;
    sharpness =
        std::clamp(sharpness + change, std::max(sharpness / 4, kLeastSharpness), kMostSharpness);
    if (std::abs(change) < 1e-3 * sharpness) break;
  }
  return sharpness;
}

}  // namespace circlearn::lvq
