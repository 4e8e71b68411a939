// Features that the table already holds: its first columns as they are, without gaps.
#pragma once

#include "features/term.hpp"

namespace circlearn::features {

template <class Scalar>
class Stored final : public Term<Scalar> {
 public:
  Stored(Index count, Index columns) : count_(count) {
    require(count >= 0 && count <= columns, "the table lacks some stored features");
  }

  [[nodiscard]] Index size() const override { return count_; }
  void write(const TileRows<Scalar>& rows, TileSpan<Scalar> raw,
             Tile<Scalar>& /*scratch*/) const override {
    for (Index column = 0; column < count_; ++column) {
      prefetch(rows, column + kAhead);
      if (rows.count() == kTileRows) {
        raw.col(column) = Lanes<Scalar>::Map(rows.table.col(column).data() + rows.begin);
      } else {
        raw.col(column) = rows.column(column);
      }
    }
  }

 private:
  static constexpr Index kAhead = 12, kCacheLine = 64 / sizeof(Scalar);

  // The processor cannot foresee reads that hop between columns. Past the last, a later tile
  // starts.
  void prefetch(const TileRows<Scalar>& rows, Index column) const {
    Index begin = rows.begin;
    for (; column >= count_; column -= count_) begin += kTileRows;
    const Index end = std::min(begin + kTileRows, rows.table.rows());
    for (Index row = begin; row < end; row += kCacheLine) {
      Eigen::internal::prefetch(rows.table.col(column).data() + row);
    }
  }

  Index count_;
};

}  // namespace circlearn::features
