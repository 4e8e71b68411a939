// Features that the table already holds: its first columns as they are, without gaps.
#pragma once

#include "features/term.hpp"
#include "support/hints.hpp"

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
      // The processor cannot foresee reads that hop from column to column.
      if (column + kAhead < count_) {
        for (Index row = 0; row < rows.count(); row += kCacheLine) {
          prefetch(rows.table.col(column + kAhead).data() + rows.begin + row);
        }
      }
      if (rows.count() == kTileRows) {
        raw.col(column) = Lanes<Scalar>::Map(rows.table.col(column).data() + rows.begin);
      } else {
        raw.col(column) = rows.column(column);
      }
    }
  }

 private:
  static constexpr Index kAhead = 6, kCacheLine = 64 / sizeof(Scalar);

  Index count_;
};

}  // namespace circlearn::features
