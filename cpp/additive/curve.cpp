// A piecewise linear function of an angle, or of a number's rank.
#include <array>

#include "additive/collapsed.hpp"
#include "additive/knots.hpp"
#include "additive/terms.hpp"
#include "support/distinct.hpp"

namespace circlearn::additive {
namespace {

Index guide_entry(Position position, Index entries) {
  return static_cast<Index>((std::uint64_t{position} * static_cast<std::uint64_t>(entries)) >> 32);
}

IntVector make_guide(const VectorOf<Position>& positions) {
  IntVector guide = IntVector::Zero(positions.size());
  for (std::int32_t knot = 1; knot + 1 < guide.size(); ++knot) {
    const Index next = guide_entry(positions[knot], guide.size()) + 1;
    if (next < guide.size()) guide[next] = knot;
  }
  for (Index entry = 1; entry < guide.size(); ++entry) {
    guide[entry] = std::max(guide[entry], guide[entry - 1]);
  }
  return guide;
}

// A chunk of one column, placed once for all outputs.
struct PlacedColumn {
  std::array<Position, Term::kPredictedRows> positions;
  std::array<double, Term::kPredictedRows> signs;  // zero for an unknown angle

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
  std::array<std::uint32_t, Term::kPredictedRows> knots;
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

// Rows placed on a curve, on their way to becoming slots.
struct PlacedRows {
  std::vector<std::uint32_t> knots;  // positions at first
  std::vector<std::uint8_t> negated;
  Rows unknown;

  BlockPtr block(std::shared_ptr<const Knots> basis, bool rounded) && {
    for (std::size_t i = 0; i < knots.size(); ++i) knots[i] = 2 * knots[i] + negated[i];
    for (const Index i : unknown) knots[i] = 2 * basis->count();
    return std::make_shared<LookupBlock>(std::move(basis), std::move(knots), rounded);
  }
};

class Curve final : public Term {
 public:
  Curve(CurveKind kind, Index column, bool ranked)
      : kind_(kind), column_(column), ranked_(ranked) {}

  [[nodiscard]] BlockPtr block(const Table& table, const Rows& rows, int max_bits,
                               Team& /*team*/) const override {
    const Index count = std::ssize(rows), cells = Index{1} << max_bits;
    bool rounded = false;
    if (cells < count) {
      // The first rows nearly always show whether the column is continuous.
      PlacedRows first = place_rows(table, rows, std::min(count, 4 * cells), kExactBits);
      rounded = !rank_few(first.knots, cells);
    }
    PlacedRows placed = place_rows(table, rows, count, rounded ? max_bits : kExactBits);
    auto few = rounded ? rank_on_grid(placed.knots, max_bits)
                       : rank_few(placed.knots, std::min<Index>(count / 4, 1 << 14));
    auto knots =
        std::make_shared<Knots>(kind_, few ? std::move(*few) : rank_by_sorting(placed.knots));
    return std::move(placed).block(std::move(knots), rounded);
  }

  [[nodiscard]] BasisPtr grid(int bits) const override {
    std::vector<Position> positions(std::size_t{1} << bits);
    for (std::size_t knot = 0; knot < positions.size(); ++knot) {
      positions[knot] = static_cast<Position>(knot) << (kExactBits - bits);
    }
    return std::make_shared<Knots>(kind_, std::move(positions));
  }

  [[nodiscard]] BlockPtr block_on_grid(const BasisPtr& grid, const Table& table, const Rows& rows,
                                       Team& /*team*/) const override {
    const int bits = std::countr_zero(static_cast<std::uint64_t>(grid->size() - 1));
    PlacedRows placed = place_rows(table, rows, std::ssize(rows), bits);
    for (std::uint32_t& knot : placed.knots) knot >>= kExactBits - bits;
    return std::move(placed).block(std::static_pointer_cast<const Knots>(grid), true);
  }

  [[nodiscard]] Extent extent() const override { return {.curves = 1}; }

  [[nodiscard]] SavedTerm save(const TermBasis& basis, const VectorView& weights,
                               const Rows* bends) const override {
    const auto& knots = static_cast<const Knots&>(basis);
    const Index count = bends ? std::ssize(*bends) : knots.count();
    SavedTerm saved;
    saved.mean = knots.unknown_score(weights);
    saved.curvature = knots.curved ? weights[knots.count()] : 0.0;
    saved.positions.resize(count + 1);
    saved.values.resize(count + 1);
    for (Index i = 0; i < count; ++i) {
      const Index knot = bends ? (*bends)[i] : i;
      saved.positions[i] = knots.positions[knot];
      saved.values[i] = weights[knot] - saved.mean;
    }
    saved.positions[count] = std::numeric_limits<Position>::max();
    saved.values[count] = knots.wrap() * saved.values[0];
    saved.guide = make_guide(saved.positions);
    return saved;
  }

  void add_predictions(const SavedView& saved, const Table& table, Index begin,
                       MatrixSpan scores) const override {
    if (all_unknown(values(table) + begin, scores.rows())) return;
    const PlacedColumn column(kind_, values(table) + begin, scale(), scores.rows());
    for (Index output = 0; output < scores.cols(); ++output) {
      add_curve(saved.model, saved.curve(output), column, scores.rows(), &scores(0, output));
    }
  }

 private:
  // The phases are values() times scale(): ranks lie on half a circle.
  [[nodiscard]] const double* values(const Table& table) const {
    return (ranked_ ? table.linear : table.phases).col(column_).data();
  }
  [[nodiscard]] double scale() const { return ranked_ ? 0.5 : 1.0; }

  [[nodiscard]] PlacedRows place_rows(const Table& table, const Rows& rows, Index count,
                                      int bits) const {
    PlacedRows result{std::vector<std::uint32_t>(count), std::vector<std::uint8_t>(count), {}};
    const double *column = values(table), factor = scale();
    for (std::int32_t i = 0; i < count; ++i) {
      const double phase = column[rows[i]] * factor;
      if (std::isnan(phase)) result.unknown.push_back(i);
      const Placement placed = place(kind_, std::isnan(phase) ? 0.0 : phase, kExactBits - bits);
      result.knots[i] = placed.position;
      result.negated[i] = placed.negated ? 1 : 0;
    }
    return result;
  }

  CurveKind kind_;
  Index column_;
  bool ranked_;
};

}  // namespace

void add_curves(const KernelSpec& spec, Index linear_columns, Terms& terms) {
  const CurveKind kind = spec.degree == 2 ? CurveKind::kSpline : CurveKind::kTriangle;
  for (Index column = 0; spec.wave == Wave::kTriangle && column < spec.angles; ++column) {
    terms.push_back(std::make_unique<Curve>(kind, column, false));
  }
  for (Index column = 0; spec.ranked && column < linear_columns; ++column) {
    terms.push_back(std::make_unique<Curve>(CurveKind::kTriangle, column, true));
  }
}

}  // namespace circlearn::additive
