// The cost of a few consecutive examples, and its derivatives.
#pragma once

#include <array>

#include "lvq/activation.hpp"
#include "lvq/geometry.hpp"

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

}  // namespace circlearn::lvq
