// What an LVQ model is trained on, and how its parameters are laid out.
//
// A sample is a row of doubles: its complex features as interleaved real and imaginary parts, then
// its real ones. Distances, prototypes and optimisers are then the same for both fields, a real
// feature of a complex model stays real, and only `Relevance` needs to tell them apart.
#pragma once

#include "support/arrays.hpp"

namespace circlearn::lvq {

struct Samples {
  RowMatrixView rows;
  IntVectorView labels;
  VectorView weights;  // sum to 1

  [[nodiscard]] Index size() const { return rows.rows(); }

  void check(Index width, Index classes) const {
    require(size() > 0 && size() <= INT32_MAX && width > 0 && rows.cols() == width,
            "samples have the wrong shape");
    require(labels.size() == size() && weights.size() == size(), "one label and weight per row");
    require(labels.minCoeff() >= 0 && labels.maxCoeff() < classes, "a label names no class");
    require(weights.allFinite() && weights.minCoeff() >= 0, "weights must not be negative");
  }
};

// Prototypes are sorted by class: those of class c are bounds[c] to bounds[c + 1].
inline std::vector<Index> class_bounds(const IntVectorView& counts) {
  require(counts.size() > 1 && counts.minCoeff() > 0,
          "a model needs two classes or more, each with a prototype");
  std::vector<Index> bounds{0};
  for (const Index count : counts) bounds.push_back(bounds.back() + count);
  return bounds;
}

enum class Metric : std::uint8_t { euclidean, diagonal, full, local };

// The parameter vector holds the prototypes, then each matrix as Omega^T, all row by row.
struct Layout {
  Metric metric;
  Index pairs;  // complex features
  Index width;  // doubles in one sample
  Index image;  // doubles in Omega x
  std::vector<Index> bounds;

  [[nodiscard]] Index classes() const { return std::ssize(bounds) - 1; }
  [[nodiscard]] Index prototypes() const { return bounds.back(); }
  [[nodiscard]] bool dense() const { return metric == Metric::full || metric == Metric::local; }
  [[nodiscard]] Index matrices() const {
    if (metric == Metric::euclidean) return 0;
    return metric == Metric::local ? prototypes() : 1;
  }
  [[nodiscard]] Index prototype_size() const { return prototypes() * width; }
  [[nodiscard]] Index matrix_size() const { return (width - pairs) * (dense() ? image : 1); }
  [[nodiscard]] Index matrix_begin(Index matrix) const {
    return prototype_size() + matrix * matrix_size();
  }
  [[nodiscard]] Index size() const { return matrix_begin(matrices()); }

  [[nodiscard]] auto prototypes_in(const Vector& parameters) const {
    return RowMatrix::Map(parameters.data(), prototypes(), width);
  }
  [[nodiscard]] auto prototypes_in(Vector& parameters) const {
    return RowMatrix::Map(parameters.data(), prototypes(), width);
  }

  // Gives every relevance matrix trace 1, which leaves the cost as it was.
  void normalize(Vector& parameters) const {
    for (Index matrix = 0; matrix < matrices(); ++matrix) {
      parameters.segment(matrix_begin(matrix), matrix_size()).normalize();
    }
  }
};

}  // namespace circlearn::lvq
