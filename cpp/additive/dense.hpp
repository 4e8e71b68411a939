// Terms that are a weighted sum of features, with the identity as their penalty.
#pragma once

#include "additive/ridge.hpp"

namespace circlearn::additive {

class DenseTerm : public Term {
 public:
  // The features proper are the raw ones, times `whitening` unless that is null.
  explicit DenseTerm(Index raw_size, const MatrixView* whitening = nullptr)
      : raw_size_(raw_size), whitening_(whitening) {}

  [[nodiscard]] virtual Matrix raw_features(const Table& table, RowRange rows) const = 0;

  [[nodiscard]] BlockPtr block(const Table& table, const Rows& rows, int max_bits,
                               Team& team) const final;
  [[nodiscard]] BasisPtr grid(int bits) const final;
  [[nodiscard]] BlockPtr block_on_grid(const BasisPtr& grid, const Table& table, const Rows& rows,
                                       Team& team) const final;
  [[nodiscard]] Extent extent() const final { return {.weights = raw_size_}; }
  [[nodiscard]] SavedTerm save(const TermBasis& basis, const VectorView& weights,
                               const Rows* bends) const final;
  void add_predictions(const SavedView& saved, const Table& table, Index begin,
                       MatrixSpan scores) const final;

  [[nodiscard]] const MatrixView* whitening() const { return whitening_; }
  [[nodiscard]] Index size() const { return whitening_ ? whitening_->cols() : raw_size_; }

 private:
  Index raw_size_;
  const MatrixView* whitening_;
};

// Rows that are handled together, so that this many features of each stay in cache.
constexpr Index dense_chunk(Index features) {
  return std::clamp<Index>(1024 / (features + 1), 4, 128) * 64;
}

template <class Columns>
MatrixOf<typename Columns::Scalar> take(const Columns& columns, RowRange rows) {
  if (rows.picks == nullptr) return columns.middleRows(rows.begin, rows.count);
  return columns(IntVector::Map(rows.picks + rows.begin, rows.count), Eigen::placeholders::all);
}

}  // namespace circlearn::additive
