#include "additive/space.hpp"

namespace circlearn::newton {

Space::Space(std::vector<Knots> curves, Index features)
    : knots_(std::move(curves)), features_(features) {
  for (const Knots& knots : knots_) offsets_.push_back(offsets_.back() + knots.size());
}

void Space::add_penalty(const Vector& weights, Vector& load, Team& team) const {
  for_each_curve(team, [&](Index curve) {
    knots_[curve].add_penalty(curve_part(weights, curve), curve_part(load, curve));
  });
  feature_part(load) += feature_part(weights);
}

Vector Space::invert_penalty(Vector load, Team& team) const {
  for_each_curve(team, [&](Index curve) { knots_[curve].invert_penalty(curve_part(load, curve)); });
  intercept(load) = 0.0;
  return load;
}

double Space::dual_square_norm(const Vector& load, Team& team) const {
  Vector parts(curves());
  for_each_curve(team, [&](Index curve) {
    parts[curve] = knots_[curve].dual_square_norm(curve_part(load, curve));
  });
  return parts.sum() + feature_part(load).squaredNorm();
}

double Space::square_norm(const Vector& weights, Team& team) const {
  Vector parts(curves());
  for_each_curve(team, [&](Index curve) {
    parts[curve] = knots_[curve].square_norm(curve_part(weights, curve));
  });
  return parts.sum() + feature_part(weights).squaredNorm();
}

void Space::add_interpolated(const Space& source, const Vector& source_weights, Vector& weights,
                             Team& team) const {
  for_each_curve(team, [&](Index curve) {
    knots_[curve].add_interpolated(source.knots_[curve], source.curve_part(source_weights, curve),
                                   curve_part(weights, curve));
  });
  weights.tail(features_ + 1) += source_weights.tail(features_ + 1);
}

Vector Space::restrict_load(const Vector& load, const Space& target, Team& team) const {
  Vector result(target.size());
  for_each_curve(team, [&](Index curve) {
    knots_[curve].restrict_load(curve_part(load, curve), target.knots_[curve],
                                target.curve_part(result, curve));
  });
  result.tail(features_ + 1) = load.tail(features_ + 1);
  return result;
}

Vector Space::free_step(Vector gradient, const Space& part, Team& team) const {
  for_each_curve(team, [&](Index curve) {
    auto own = curve_part(gradient, curve);
    if (part.knots_[curve].count() == knots_[curve].count()) {
      own.setZero();
    } else {
      own = -own;
      knots_[curve].invert_penalty(own);
    }
  });
  gradient.tail(features_ + 1).setZero();
  return gradient;
}

void Space::add_part_step(const Space& part, const Vector& part_gradient, const Vector& part_step,
                          Vector& weights, Team& team) const {
  for_each_curve(team, [&](Index curve) {
    if (part.knots_[curve].count() == knots_[curve].count()) {
      curve_part(weights, curve) += part.curve_part(part_step, curve);
      return;
    }
    Vector correction = part.curve_part(part_gradient, curve);
    part.knots_[curve].invert_penalty(correction);
    correction += part.curve_part(part_step, curve);
    knots_[curve].add_interpolated(part.knots_[curve], correction, curve_part(weights, curve));
  });
  weights.tail(features_ + 1) += part_step.tail(features_ + 1);
}

Vector Space::extend_step(Vector gradient, const Space& part, const Vector& part_gradient,
                          const Vector& part_step, Team& team) const {
  Vector step = free_step(std::move(gradient), part, team);
  add_part_step(part, part_gradient, part_step, step, team);
  return step;
}

}  // namespace circlearn::newton
