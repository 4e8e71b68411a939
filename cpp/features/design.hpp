// A smooth model's design matrix, made a tile at a time and never stored.
//
// Its weights have a row for each feature of each term, and then one for each level that is looked
// up. They have a column for each output.
#pragma once

#include <memory>
#include <vector>

#include "features/term.hpp"

namespace circlearn::features {

// Part k of some rows runs from bounds[k] up to bounds[k + 1].
using Bounds = std::vector<Index>;

inline void check_bounds(const Bounds& bounds, Index rows) {
  require(bounds.size() > 1 && bounds.front() >= 0 && bounds.back() <= rows &&
              std::ranges::is_sorted(bounds),
          "the parts do not fit the table");
}

template <class Scalar>
class Design {
 public:
  // `lookups` has a row (column, levels) for each column whose levels have a weight of their own.
  Design(std::vector<std::unique_ptr<const Term<Scalar>>> terms, IntMatrix lookups, Index columns);

  [[nodiscard]] Index dense_size() const { return dense_size_; }
  [[nodiscard]] Index size() const { return size_; }
  // How many rows repay a task of their own.
  [[nodiscard]] Index task_rows() const {
    return kTileRows * std::clamp<Index>(4096 / (dense_size_ + 1), 2, 64);
  }
  void check(const Coordinates<Scalar>& table) const {
    require(table.cols() == columns_, "the table does not have the model's columns");
  }

  // The raw features of one tile after another, for one thread.
  class Cursor {
   public:
    explicit Cursor(const Design& design)
        : design_(design),
          raw_(kTileRows, design.dense_size_),
          slots_(kTileRows, design.lookups_.rows()) {}

    void read(const TileRows<Scalar>& rows);
    [[nodiscard]] const Tile<Scalar>& raw() const { return raw_; }
    // scores = Φ weights, and gradients += Φᵀ slopes, both in raw terms.
    void score(const MatrixOf<Scalar>& weights, Tile<Scalar>& scores) const;
    void add_transposed(const Tile<Scalar>& slopes, Eigen::Ref<MatrixOf<Scalar>> dense,
                        Eigen::Ref<Matrix> looked_up) const;
    void add_to_levels(const Lanes<Scalar>& values, Eigen::Ref<Vector> looked_up) const;

   private:
    const Design& design_;
    Tile<Scalar> raw_;
    Tile<Scalar> scratch_;
    Tile<Index> slots_;  // among the looked-up weights, or -1
  };

  [[nodiscard]] MatrixOf<Scalar> raw_weights(const MatrixView& weights) const;
  void whiten_gradients(Eigen::Ref<Matrix> gradients) const;

  // Rows by outputs; and rows by dense features, whitened.
  [[nodiscard]] Matrix scores(const Coordinates<Scalar>& table, const MatrixView& weights,
                              Team& team) const;
  [[nodiscard]] MatrixOf<Scalar> features(const Coordinates<Scalar>& table, Team& team) const;
  // The lower triangle of Φᵀ diag(curvatures) Φ on the dense features, for each part of the rows.
  [[nodiscard]] std::vector<MatrixOf<Scalar>> grams(const Coordinates<Scalar>& table,
                                                    const VectorView& curvatures,
                                                    const Bounds& bounds, Team& team) const;

 private:
  template <class Visit>
  void for_each_term(const Visit& visit) const;

  std::vector<std::unique_ptr<const Term<Scalar>>> terms_;
  IntMatrix lookups_;
  Index columns_;
  Index dense_size_ = 0;
  Index size_ = 0;
};

}  // namespace circlearn::features
