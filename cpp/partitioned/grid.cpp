#include "partitioned/grid.hpp"

#include "solvers/hinge/solver.hpp"

namespace circlearn::partitioned {

using newton::Space;

Grid::Grid(const FeatureMap& map, int bits) : map_(map), dropped_bits_(32 - bits) {
  require(bits >= 2 && bits <= kMaxBits, "the grid's size is out of range");
}

Space Grid::space() const {
  std::vector<Knots> curves(map_.curves());
  for (Index curve = 0; curve < map_.curves(); ++curve) {
    curves[curve].kind = map_.curve_kind(curve);
    std::vector<Position>& positions = curves[curve].positions;
    positions.resize(knots());
    for (Position knot = 0; knot < positions.size(); ++knot)
      positions[knot] = knot << dropped_bits_;
  }
  return {std::move(curves), map_.size()};
}

void Grid::check(const MatrixView& weights, Index pairs) const {
  require(weights.rows() == size() && weights.cols() == pairs && pairs > 0,
          "the weights do not fit the grid");
}

void Grid::round(Matrix& phases, Matrix& linear) const {
  const Index angle_curves = map_.curves() - (map_.reads_linear() ? 0 : linear.cols());
  for (Index curve = 0; curve < map_.curves(); ++curve) {
    const CurveKind kind = map_.curve_kind(curve);
    const double scale = map_.curve_scale(curve);
    const double step = kPositionStep * (kind == CurveKind::kSpline ? 1.0 : 0.5);
    for (double& value :
         curve < angle_curves ? phases.col(curve) : linear.col(curve - angle_curves)) {
      if (std::isnan(value)) continue;
      const Placement placed = place(kind, value * scale);
      value = (placed.position * step + (placed.negated ? 0.5 : 0.0)) / scale;
    }
  }
}

Matrix Grid::resample(const Grid& source, const MatrixView& weights, Team& team) const {
  source.check(weights, weights.cols());
  const Space from = source.space();
  const Space to = space();
  Matrix result(size(), weights.cols());
  team.run(weights.cols(), [&](Index pair) {
    Vector own = Vector::Zero(size());
    to.add_interpolated(from, weights.col(pair), own, team);
    result.col(pair) = own;
  });
  return result;
}

Vector Grid::penalties(const MatrixView& weights, Team& team) const {
  check(weights, weights.cols());
  const Space whole = space();
  Vector result(weights.cols());
  team.run(weights.cols(),
           [&](Index pair) { result[pair] = whole.square_norm(weights.col(pair), team) / 2; });
  return result;
}

std::pair<Collapsed, Vector> Grid::collapse(const MatrixView& weights, const Viewed<Flags>& bends,
                                            Team& team) const {
  check(weights, bends.cols());
  require(bends.rows() == weights.rows(), "the bends do not fit the grid");
  const Space whole = space();
  std::vector<CollapsedPair> models(weights.cols());
  std::vector<CollapsedPair*> pairs(weights.cols());
  Vector intercepts(weights.cols());
  team.run(weights.cols(), [&](Index pair) {
    std::vector<Knots> kept(whole.curves());
    for (Index curve = 0; curve < whole.curves(); ++curve) {
      const Knots& all = whole.knots(curve);
      kept[curve].kind = all.kind;
      for (Index knot = 0; knot < all.count(); ++knot) {
        if (knot == 0 || bends(offset(curve) + knot, pair)) {
          kept[curve].positions.push_back(all.positions[knot]);
        }
      }
    }
    const Vector own = weights.col(pair);
    pairs[pair] = &models[pair];
    intercepts[pair] =
        Space::intercept(own) +
        newton::export_model(map_, whole, own, {std::move(kept), map_.size()}, models[pair], team);
  });
  return {flatten(pairs, team), std::move(intercepts)};
}

}  // namespace circlearn::partitioned
