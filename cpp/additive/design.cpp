#include "additive/design.hpp"

namespace circlearn::newton {

template <class MakeCurve>
void Design::make_curves(Index count, Team& team, const MakeCurve& make) {
  std::vector<Knots> knots(count);
  curves_.resize(count);
  team.run_if(rows_ * count > 10'000, count,
              [&](Index curve) { curves_[curve] = make(curve, knots[curve]); });
  space_ = Space(std::move(knots), features_.size());
  for (Index curve = 0; curve < count; ++curve) curves_[curve].attach(space_.knots(curve));
}

Design::Design(const FeatureMap& map, const Table& table, const Rows& rows, int max_bits,
               Team& team)
    : rows_(std::ssize(rows)), features_(map, table, rows, team) {
  make_curves(map.curves(), team, [&](Index curve, Knots& knots) {
    return CurveTerm(map, table, curve, rows, max_bits, knots);
  });
}

Design::Design(const Design& parent, const Rows& rows, Team& team)
    : rows_(std::ssize(rows)), features_(parent.features_, rows, team) {
  make_curves(parent.space_.curves(), team, [&](Index curve, Knots& knots) {
    return CurveTerm(parent.curves_[curve], rows, knots);
  });
}

bool Design::is_rounded() const { return std::ranges::any_of(curves_, &CurveTerm::is_rounded); }

Space Design::space_of(const Rows& rows, Team& team) const {
  std::vector<Knots> knots(space_.curves());
  space_.for_each_curve(
      team, [&](Index curve) { const CurveTerm unused(curves_[curve], rows, knots[curve]); });
  return {std::move(knots), features_.size()};
}

Vector Design::scores(const Vector& weights, Team& team) const {
  Vector result(rows_);
  // Fresh pages are dear to touch, so threads share even this.
  team.for_chunks(rows_, 1 << 18, [&](Index begin, Index count) {
    result.segment(begin, count).setConstant(Space::intercept(weights));
  });
  for (Index curve = 0; curve < space_.curves(); ++curve) {
    curves_[curve].add_scores(space_.curve_part(weights, curve), result, team);
  }
  features_.add_scores(space_.feature_part(weights), result, team);
  return result;
}

Vector Design::load(const Vector& beta, Team& team) const {
  Vector result(space_.size());
  team.run_if(rows_ * space_.curves() > 15'000, space_.curves(), [&](Index curve) {
    curves_[curve].set_load(beta, space_.curve_part(result, curve), team);
  });
  features_.set_load(beta, space_.feature_part(result), team);
  Space::intercept(result) = beta.sum();
  return result;
}

Matrix Design::gram(Team& team) const {
  Matrix result = Matrix::Zero(rows_, rows_);
  for (const CurveTerm& curve : curves_) curve.add_gram(result, team);
  features_.add_gram(result, team);
  return result;
}

double Design::kernel_scale() const {
  const Index sample = std::min<Index>(rows_, 64);
  return static_cast<double>(2 * space_.curves() + 1) +
         features_.features(0, sample).squaredNorm() / static_cast<double>(sample);
}

}  // namespace circlearn::newton
