#include "partitioned/tally.hpp"

#include <span>

#include "support/cholesky.hpp"
#include "support/product.hpp"

namespace circlearn::partitioned {
namespace {

using newton::Space;
constexpr Index kChunk = 512;
constexpr auto kAll = Eigen::placeholders::all;

// Where a chunk of rows falls in a column of weights, for each curve.
struct Slots {
  MatrixOf<Index> entries;
  Matrix signs;

  Slots(const Grid& grid, const Table& chunk)
      : entries(chunk.rows(), grid.map().curves()), signs(entries.rows(), entries.cols()) {
    for (Index curve = 0; curve < entries.cols(); ++curve) {
      const CurveKind kind = grid.map().curve_kind(curve);
      const double* column = grid.map().curve_column(chunk, curve);
      const double scale = grid.map().curve_scale(curve);
      const Index first = grid.offset(curve);
      const Index unknown = grid.knots();
      for (Index i = 0; i < entries.rows(); ++i) {
        const Placement placed = grid.place(kind, column[i] * scale);
        const bool known = !std::isnan(column[i]);
        entries(i, curve) = first + (known ? grid.knot(placed.position) : unknown);
        signs(i, curve) = known && placed.negated ? -1.0 : 1.0;
      }
    }
  }
};

class Scorer {
 public:
  Scorer(const GridModel& model, bool gaps)
      : model_(model), unknown_(Matrix::Zero(model.grid.map().curves(), model.weights.cols())) {
    const FeatureMap& map = model.grid.map();
    raw_ = model.weights.middleRows(model.grid.offset(map.curves()), map.size());
    if (map.whitening() != nullptr) raw_ = multiply_columns(*map.whitening(), raw_);
    if (!gaps) return;
    const Space space = model.grid.space();
    for (Index pair = 0; pair < unknown_.cols(); ++pair) {
      const auto weights = model.weights.col(pair);
      for (Index curve = 0; curve < space.curves(); ++curve) {
        unknown_(curve, pair) = space.knots(curve).mean(space.curve_part(weights, curve));
      }
    }
  }

  [[nodiscard]] Vector scores(Index pair, const Matrix& features, const Slots& slots) const {
    const double* weights = model_.weights.col(pair).data();
    Vector result = Vector::Constant(features.rows(), weights[model_.grid.size() - 1]);
    result.noalias() += features * raw_.col(pair);
    for (Index curve = 0; curve < unknown_.rows(); ++curve) {
      const Index unknown = model_.grid.offset(curve + 1) - 1;
      const double mean = unknown_(curve, pair);
      for (Index i = 0; i < result.size(); ++i) {
        const Index entry = slots.entries(i, curve);
        result[i] += entry == unknown ? mean : slots.signs(i, curve) * weights[entry];
      }
    }
    return result;
  }

 private:
  const GridModel& model_;
  Matrix raw_;      // weights of the raw features
  Matrix unknown_;  // each curve's score for an unknown angle
};

void add_curve_loads(const Slots& slots, const Vector& beta, double* load) {
  const Rows loaded = nonzero_rows(beta);
  for (Index curve = 0; curve < slots.entries.cols(); ++curve) {
    for (const Index i : loaded) load[slots.entries(i, curve)] += slots.signs(i, curve) * beta[i];
  }
}

}  // namespace

Tally tally(const GridModel& model, const GridModel& step, const VectorView& ties,
            const Table& table, const OneVsOne& classes, const VectorView& costs,
            Eigen::Ref<Matrix> loads, Team& team) {
  model.grid.check(model.weights, classes.pairs());
  const bool summing = loads.cols() > 0;
  if (summing) model.grid.check(loads, classes.pairs());
  step.grid.check(step.weights, classes.pairs());
  require(ties.size() == classes.pairs(), "the ties do not fit the classes");
  require(classes.rows() == table.rows(), "the labels and the table differ in length");
  const FeatureMap& map = model.grid.map();
  const bool gaps = table.phases.hasNaN();
  const Scorer scorer(model, gaps);
  const Scorer mover(step, gaps);
  const Index others = classes.classes() - 1;
  const MatrixOf<std::int32_t> pairs = pairs_by_rival(classes.classes());
  Tally result{Matrix::Zero(table.rows(), others), Matrix::Zero(table.rows(), others),
               Vector::Zero(classes.pairs()), Vector::Zero(classes.pairs())};
  Matrix raw_loads = Matrix::Zero(map.raw_size(), classes.pairs());

  const auto add_chunk = [&](Index label, std::span<const std::int32_t> rows) {
    const Matrix phases = table.phases(rows, kAll);
    const Matrix linear = table.linear(rows, kAll);
    const Vector row_costs = costs(rows);
    const Matrix features = map.raw_features(phases, linear);
    const Slots slots(model.grid, {phases, linear});
    const Slots step_slots(step.grid, {phases, linear});
    for (Index other = 0; other < others; ++other) {
      const double sign = other < label ? 1.0 : -1.0;
      const Index pair = pairs(label, other);
      const Vector own_costs = classes.balance(pair, sign) * row_costs;
      const Vector shortfalls = 1 - sign * scorer.scores(pair, features, slots).array();
      const Vector beta = (shortfalls.array() > ties[pair]).select(sign * own_costs, 0.0);
      result.shortfalls.col(other)(rows) = shortfalls;
      result.moves.col(other)(rows) = sign * mover.scores(pair, features, step_slots);
      const Vector losses = own_costs.cwiseProduct(shortfalls.cwiseMax(0.0));
      result.losses[pair] += losses.sum();
      result.tied_losses[pair] += (beta.array() == 0).select(losses, 0.0).sum();
      if (!summing) continue;
      add_curve_loads(slots, beta, loads.col(pair).data());
      raw_loads.col(pair).noalias() += features.transpose() * beta;
      loads(loads.rows() - 1, pair) += beta.sum();
    }
  };
  for (Index label = 0; label < classes.classes(); ++label) {
    const std::span members(classes.members(label));
    for (Index begin = 0; begin < std::ssize(members); begin += kChunk) {
      add_chunk(label, members.subspan(begin, std::min(kChunk, std::ssize(members) - begin)));
      team.poll();
    }
  }
  if (!summing) return result;
  if (map.whitening() != nullptr)
    raw_loads = multiply_columns(raw_loads.transpose(), *map.whitening()).transpose();
  loads.middleRows(loads.rows() - 1 - map.size(), map.size()) += raw_loads;
  return result;
}

}  // namespace circlearn::partitioned
