#include "additive/curve_term.hpp"

#include "support/distinct.hpp"

namespace circlearn::newton {
namespace {

// With more knots than this, each is fetched some rows before it is needed.
constexpr Index kCachedKnots = 500'000, kAhead = 96;

double negate_if_odd(double value, std::uint32_t slot) {
  return std::bit_cast<double>(std::bit_cast<std::uint64_t>(value) ^ (std::uint64_t{slot} << 63));
}

}  // namespace

CurveTerm::CurveTerm(const FeatureMap& map, const Table& table, Index curve, const Rows& rows,
                     int max_bits, Knots& knots)
    : slots_(rows.size()) {
  const CurveKind kind = knots.kind = map.curve_kind(curve);
  const double* column = map.curve_column(table, curve);
  const double scale = map.curve_scale(curve);
  const Index count = std::ssize(rows);
  std::vector<std::uint8_t> negated(count);
  const auto place_rows = [&](Index end, int dropped_bits) {
    slots_.resize(end);
    unknown_.clear();
    for (std::int32_t i = 0; i < end; ++i) {
      const double phase = column[rows[i]] * scale;
      if (std::isnan(phase)) unknown_.push_back(i);
      const Placement placed = place(kind, std::isnan(phase) ? 0.0 : phase, dropped_bits);
      slots_[i] = placed.position;
      negated[i] = placed.negated ? 1 : 0;
    }
  };
  const Index cells = Index{1} << max_bits;
  if (cells < count) {
    // The first rows nearly always show whether the column is continuous.
    place_rows(std::min(count, 4 * cells), 0);
    rounded_ = !rank_few(slots_, cells);
  }
  place_rows(count, rounded_ ? 32 - max_bits : 0);
  auto few = rounded_ ? rank_on_grid(slots_, max_bits)
                      : rank_few(slots_, std::min<Index>(count / 4, 1 << 14));
  knots.positions = few ? std::move(*few) : rank_by_sorting(slots_);
  for (Index i = 0; i < count; ++i) slots_[i] = 2 * slots_[i] + negated[i];
  for (const Index i : unknown_) slots_[i] = 2 * knots.count();
}

CurveTerm::CurveTerm(const CurveTerm& parent, const Rows& rows, Knots& knots)
    : slots_(rows.size()) {
  // A bitmap with running counts renumbers the knots, and stays in cache where an array would not.
  const Knots& all = *parent.knots_;
  std::vector<std::uint64_t> used(all.count() / 64 + 1);
  used[0] = 1;
  for (std::int32_t i = 0; i < std::ssize(rows); ++i) {
    slots_[i] = parent.slots_[rows[i]];
    if (knot(i) == all.count()) {
      unknown_.push_back(i);
    } else {
      used[knot(i) / 64] |= std::uint64_t{1} << (knot(i) % 64);
    }
  }
  knots.kind = all.kind;
  knots.positions.reserve(std::min(all.positions.size(), rows.size() + 1));
  std::vector<std::uint32_t> used_before(used.size());
  for (std::size_t word = 0; word < used.size(); ++word) {
    used_before[word] = knots.count();
    for (std::uint64_t bits = used[word]; bits != 0; bits &= bits - 1) {
      knots.positions.push_back(all.positions[64 * word + std::countr_zero(bits)]);
    }
  }
  if (knots.count() == all.count()) return;
  for (std::uint32_t& slot : slots_) {
    const std::uint32_t old = slot >> 1;
    const std::uint64_t earlier = used[old / 64] & ((std::uint64_t{1} << (old % 64)) - 1);
    slot = 2 * (used_before[old / 64] + std::popcount(earlier)) + (slot & 1);
  }
}

void CurveTerm::add_scores(const VectorView& weights, Vector& scores, Team& team) const {
  team.for_chunks(std::ssize(slots_), 8192, [&](Index begin, Index count) {
    const double* values = weights.data();
    const std::uint32_t* slots = slots_.data() + begin;
    double* __restrict sums = scores.data() + begin;
    Index i = 0;
    for (; weights.size() > kCachedKnots && i + kAhead < count; ++i) {
      Eigen::internal::prefetch(values + (slots[i + kAhead] >> 1));
      sums[i] += negate_if_odd(values[slots[i] >> 1], slots[i]);
    }
    for (; i < count; ++i) sums[i] += negate_if_odd(values[slots[i] >> 1], slots[i]);
  });
  if (unknown_.empty()) return;
  const double correction = knots_->mean(weights) - weights[knots_->count()];
  for (const Index i : unknown_) scores[i] += correction;
}

void CurveTerm::set_load(const Vector& beta, Eigen::Ref<Vector> load, Team& /*team*/) const {
  load.setZero();
  double* __restrict sums = load.data();
  const std::uint32_t* slots = slots_.data();
  Index i = 0;
  for (; load.size() > kCachedKnots && i + kAhead < beta.size(); ++i) {
    // Most rows have no load. Their zero goes to one of the first knots, which are in cache.
    const auto knot_of = [&](Index row) {
      return (slots[row] >> 1) & (63U | -std::uint32_t{beta[row] != 0});
    };
    Eigen::internal::prefetch(sums + knot_of(i + kAhead));
    sums[knot_of(i)] += negate_if_odd(beta[i], slots[i]);
  }
  for (; i < beta.size(); ++i) sums[slots[i] >> 1] += negate_if_odd(beta[i], slots[i]);
  knots_->spread_unknown_load(load);
}

Vector CurveTerm::knot_totals(const Vector& row_weights) const {
  Vector totals = Vector::Zero(knots_->size());
  for (Index i = 0; i < row_weights.size(); ++i) totals[knot(i)] += row_weights[i];
  return totals;
}

void CurveTerm::add_gram(Matrix& gram, Team& team) const {
  const Index count = gram.rows();
  Eigen::ArrayXd at(count);
  Eigen::ArrayXd signs(count);  // zero for an unknown angle
  for (Index i = 0; i < count; ++i) {
    at[i] = knots_->at(knot(i));
    signs[i] = knot(i) < knots_->count() ? sign(i) : 0.0;
  }
  // The spline's penalty inverts to 1 + a Brownian bridge, which an unknown angle averages.
  const Eigen::ArrayXd averaged = signs * 16 * at * (1 - at) + (1 - signs) * (8.0 / 3);
  for (Index j = 0; j < count; ++j) {
    auto entries = gram.col(j).tail(count - j).array();
    const auto others = at.tail(count - j);
    if (!knots_->is_spline()) {
      entries += signs[j] * signs.tail(count - j) * (1 - 2 * (others - at[j]).abs());
    } else if (signs[j] == 0) {
      entries += 1 + averaged.tail(count - j);
    } else {
      entries +=
          1 + 32 * (others.min(at[j]) - others * at[j]) + (1 - signs.tail(count - j)) * averaged[j];
    }
  }
  team.poll();
}

}  // namespace circlearn::newton
