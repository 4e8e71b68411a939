// Rows go through the terms 64 at a time, so that every operation fills the widest vectors.
#pragma once

#include <algorithm>
#include <numbers>

#include "support/arrays.hpp"

namespace circlearn::features {

inline constexpr Index kTileRows = 64;

template <class Scalar>
using Lanes = Eigen::Array<Scalar, kTileRows, 1>;
template <class Scalar>
using Tile = Eigen::Array<Scalar, kTileRows, Eigen::Dynamic>;
template <class Scalar>
using TileSpan = Eigen::Map<Tile<Scalar>, Eigen::AlignedMax>;

// A column for each phase, rank, scaled number or level. NaN is a gap.
template <class Scalar>
using Coordinates = Eigen::Ref<const MatrixOf<Scalar>>;

using IntMatrix = RowMatrixOf<std::int32_t>;

template <class Scalar>
TileSpan<Scalar> columns_of(Tile<Scalar>& tile, Index first, Index count) {
  return {tile.data() + first * kTileRows, kTileRows, count};
}

// Up to 64 rows of a column from `begin` on, and then zeros.
template <class Scalar, class Column>
Lanes<Scalar> load_lanes(const Column& column, Index begin, Index end) {
  if (end - begin >= kTileRows) {
    return Lanes<typename Column::Scalar>::Map(column.data() + begin).template cast<Scalar>();
  }
  Lanes<Scalar> lanes = Lanes<Scalar>::Zero();
  lanes.head(end - begin) = column.segment(begin, end - begin).template cast<Scalar>();
  return lanes;
}

// Some consecutive rows of a table.
template <class Scalar>
struct TileRows {
  const Coordinates<Scalar>& table;
  Index begin;
  Index end;

  [[nodiscard]] Index count() const { return std::min(kTileRows, end - begin); }
  [[nodiscard]] Lanes<Scalar> column(Index index) const {
    return load_lanes<Scalar>(table.col(index), begin, end);
  }
};

template <class Scalar>
Lanes<Scalar> known_or(const Lanes<Scalar>& values, Scalar otherwise) {
  return values.isNaN().select(otherwise, values);
}

// An unknown angle gives (0, 0), the circle's centre.
template <class Scalar>
std::pair<Lanes<Scalar>, Lanes<Scalar>> on_circle(const Lanes<Scalar>& turns) {
  const Lanes<Scalar> angles = 2 * std::numbers::pi_v<Scalar> * known_or<Scalar>(turns, 0);
  const Lanes<Scalar> known = turns.isNaN().select(0, Lanes<Scalar>::Ones());
  return {known * angles.cos(), known * angles.sin()};
}

}  // namespace circlearn::features
