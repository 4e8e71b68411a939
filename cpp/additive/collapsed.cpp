#include "additive/collapsed.hpp"

#include <algorithm>

#include "support/product.hpp"

namespace circlearn {
namespace {

constexpr Position kLastPosition = std::numeric_limits<Position>::max();
constexpr Index kChunk = 256;

Index guide_entry(Position position, Index entries) {
  return static_cast<Index>((std::uint64_t{position} * static_cast<std::uint64_t>(entries)) >> 32);
}

void write_curve(const Knots& knots, const Vector& weights, Index number, Collapsed& model) {
  const Index first = model.offsets[number];
  const Index count = knots.count();
  std::ranges::copy(knots.positions, &model.positions[first]);
  model.positions[first + count] = kLastPosition;
  model.values.segment(first, count) = weights.head(count);
  model.values[first + count] = knots.wrap() * weights[0];
  model.curvatures[number] = weights[count];
  auto guide = model.guide.segment(first, count + 1);
  guide.setZero();
  for (std::int32_t knot = 1; knot < count; ++knot) {
    const Index next = guide_entry(knots.positions[knot], count + 1) + 1;
    if (next <= count) guide[next] = knot;
  }
  for (Index entry = 1; entry <= count; ++entry)
    guide[entry] = std::max(guide[entry], guide[entry - 1]);
}

// A chunk of one column, placed once for all pairs.
struct PlacedColumn {
  std::array<Position, kChunk> positions;
  std::array<double, kChunk> signs;  // zero for an unknown angle

  PlacedColumn(CurveKind kind, const double* column, double scale, Index count) {
    for (Index i = 0; i < count; ++i) {
      const Placement placed = place(kind, column[i] * scale);
      positions[i] = placed.position;
      signs[i] = std::isnan(column[i]) ? 0.0 : placed.negated ? -1.0 : 1.0;
    }
  }
};

// Each stage is a loop of its own, so that the cache misses of different rows overlap.
void add_curve(const CollapsedView& model, Index number, const PlacedColumn& column, Index count,
               double* scores) {
  const Index entries = model.offsets[number + 1] - model.offsets[number];
  const Position* positions = model.positions.data() + model.offsets[number];
  const double* values = model.values.data() + model.offsets[number];
  const std::int32_t* guide = model.guide.data() + model.offsets[number];
  const auto last = static_cast<std::uint32_t>(entries - 2);
  std::array<std::uint32_t, kChunk> knots;
  for (Index i = 0; i < count; ++i) {
    knots[i] = std::min<std::uint32_t>(guide[guide_entry(column.positions[i], entries)], last);
  }
  for (int step = 0; step < 2; ++step) {
    for (Index i = 0; i < count; ++i) {
      knots[i] =
          std::min(knots[i] + (positions[knots[i] + 1] <= column.positions[i] ? 1 : 0), last);
    }
  }
  for (Index i = 0; i < count; ++i) {
    if (positions[knots[i] + 1] > column.positions[i]) continue;
    // A crowded stretch of the circle: bisect up to where the next entry points.
    const Index next = guide_entry(column.positions[i], entries) + 1;
    const std::uint32_t end =
        next < entries ? std::clamp<std::uint32_t>(guide[next], knots[i], last) : last;
    for (std::uint32_t span = end - knots[i] + 1; span > 1; span -= span / 2) {
      knots[i] += positions[knots[i] + span / 2] <= column.positions[i] ? span / 2 : 0;
    }
  }
  const double bend = model.curvatures[number] * kPositionStep * kPositionStep;
  for (Index i = 0; i < count; ++i) {
    const Index knot = knots[i];
    const double along = column.positions[i] - positions[knot];
    const double span = std::max<Position>(positions[knot + 1] - positions[knot], 1);
    const double slope = (values[knot + 1] - values[knot]) / span + bend * (span - along);
    scores[i] += column.signs[i] * (values[knot] + along * slope);
  }
}

void check(const FeatureMap& map, const CollapsedView& model) {
  const Index curves = map.curves() * model.feature_weights.cols();
  bool fits = model.feature_weights.rows() == map.raw_size() &&
              model.offsets.size() == curves + 1 && model.curvatures.size() == curves &&
              model.offsets[0] == 0;
  for (Index number = 0; fits && number < curves; ++number) {
    fits = model.offsets[number + 1] >= model.offsets[number] + 2 &&
           model.offsets[number + 1] <= model.values.size();
  }
  require(fits && model.positions.size() == model.values.size() &&
              model.guide.size() == model.values.size(),
          "the model's arrays do not fit together");
}

}  // namespace

Collapsed flatten(const std::vector<CollapsedPair*>& pairs, Team& team) {
  const Index curves = std::ssize(pairs.front()->knots);
  const Index total = curves * std::ssize(pairs);
  Collapsed model;
  model.feature_weights.resize(pairs.front()->feature_weights.size(), std::ssize(pairs));
  model.offsets.setZero(total + 1);
  for (Index pair = 0, number = 0; pair < std::ssize(pairs); ++pair) {
    model.feature_weights.col(pair) = pairs[pair]->feature_weights;
    for (const Knots& knots : pairs[pair]->knots) {
      model.offsets[number + 1] = model.offsets[number] + knots.size();
      ++number;
    }
  }
  model.positions.resize(model.offsets[total]);
  model.values.resize(model.offsets[total]);
  model.guide.resize(model.offsets[total]);
  model.curvatures.resize(total);
  team.run_if(model.offsets[total] > 100'000, total, [&](Index number) {
    CollapsedPair& pair = *pairs[number / curves];
    const Knots knots = std::move(pair.knots[number % curves]);
    const Vector weights = std::move(pair.curve_weights[number % curves]);
    write_curve(knots, weights, number, model);
  });
  return model;
}

Matrix collapsed_scores(const FeatureMap& map, const CollapsedView& model,
                        const VectorView& intercepts, const Table& table, Team& team) {
  check(map, model);
  const Index pairs = model.feature_weights.cols();
  require(intercepts.size() == pairs, "the model's arrays do not fit together");
  Matrix scores(table.rows(), pairs);
  const Index row_cost = (map.raw_size() + 8 * map.curves() + 1) * pairs;
  const Index task_rows = kChunk * std::clamp<Index>(1000 / (row_cost + 1), 1, 16);
  const bool worth_sharing = table.rows() * row_cost > 400'000;
  team.run_if(worth_sharing, ceil_div(table.rows(), task_rows), [&](Index task) {
    const Index end = std::min((task + 1) * task_rows, table.rows());
    for (Index begin = task * task_rows; begin < end; begin += kChunk) {
      const Index count = std::min(kChunk, end - begin);
      const Matrix features = map.raw_features(table.phases.middleRows(begin, count),
                                               table.linear.middleRows(begin, count));
      multiply_columns(features, model.feature_weights, scores.middleRows(begin, count));
      for (Index pair = 0; pair < pairs; ++pair) {
        scores.col(pair).segment(begin, count).array() += intercepts[pair];
      }
      for (Index curve = 0; curve < map.curves(); ++curve) {
        const double* values = map.curve_column(table, curve) + begin;
        if (all_unknown(values, count)) continue;
        const PlacedColumn column(map.curve_kind(curve), values, map.curve_scale(curve), count);
        for (Index pair = 0; pair < pairs; ++pair) {
          add_curve(model, pair * map.curves() + curve, column, count, &scores(begin, pair));
        }
      }
    }
  });
  return scores;
}

}  // namespace circlearn
