#include "partitioned/grid.hpp"

namespace circlearn::partitioned {

Basis make_grid(const Terms& terms, int bits) {
  require(bits >= 2 && bits <= 26, "the grid's size is out of range");
  std::vector<additive::BasisPtr> bases(terms.size());
  std::ranges::transform(terms, bases.begin(), [&](const auto& term) { return term->grid(bits); });
  return Basis(std::move(bases));
}

GridModel::GridModel(const Terms& own_terms, int bits, const MatrixView& own_weights)
    : terms(own_terms), grid(make_grid(terms, bits)), weights(own_weights) {
  check(weights, weights.cols());
}

Matrix GridModel::resample(int bits, Team& team) const {
  const Basis target = make_grid(terms, bits);
  Matrix result = Matrix::Zero(target.size(), weights.cols());
  team.run(weights.cols(), [&](Index pair) {
    target.add_interpolated(grid, weights.col(pair), result.col(pair), team);
  });
  return result;
}

Vector GridModel::penalties(Team& team) const {
  Vector result(weights.cols());
  team.run(weights.cols(),
           [&](Index pair) { result[pair] = grid.square_norm(weights.col(pair), team) / 2; });
  return result;
}

std::pair<additive::Collapsed, Vector> GridModel::collapse(const additive::Viewed<Flags>& bends,
                                                           Team& team) const {
  check(bends, weights.cols());
  std::vector<additive::SavedModel> models(weights.cols());
  Vector intercepts(weights.cols());
  team.run(weights.cols(), [&](Index pair) {
    models[pair] = additive::save(terms, grid, weights.col(pair), team, [&](Index term) {
      return rows_where(0, grid.size(term) - 1, [&](Index knot) {
        return knot == 0 || bends(grid.offset(term) + knot, pair);
      });
    });
    intercepts[pair] = models[pair].intercept;
  });
  return {additive::flatten(terms, std::move(models), team), std::move(intercepts)};
}

}  // namespace circlearn::partitioned
