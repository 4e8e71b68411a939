#include "additive/basis.hpp"

namespace circlearn::additive {

Basis::Basis(std::vector<BasisPtr> terms) : terms_(std::move(terms)) {
  for (const BasisPtr& term : terms_) {
    offsets_.push_back(offsets_.back() + (term ? term->size() : 0));
  }
}

void Basis::add_penalty(const VectorView& weights, Vector& dual, Team& team) const {
  for_each_term(team, [&](Index t) { terms_[t]->add_penalty(part(weights, t), part(dual, t)); });
}

Vector Basis::invert_penalty(Vector dual, Team& team) const {
  for_each_term(team, [&](Index t) { terms_[t]->invert_penalty(part(dual, t)); });
  intercept(dual) = 0.0;
  return dual;
}

double Basis::square_norm(const VectorView& weights, Team& team) const {
  return sum_over_terms(team, [&](Index t) { return terms_[t]->square_norm(part(weights, t)); });
}

double Basis::dual_square_norm(const Vector& dual, Team& team) const {
  return sum_over_terms(team, [&](Index t) { return terms_[t]->dual_square_norm(part(dual, t)); });
}

void Basis::add_interpolated(const Basis& source, const VectorView& source_weights,
                             VectorSpan weights, Team& team) const {
  for_each_term(team, [&](Index t) {
    if (source.terms_[t] == terms_[t]) {
      part(weights, t) += source.part(source_weights, t);
    } else if (source.terms_[t]) {
      terms_[t]->add_interpolated(*source.terms_[t], source.part(source_weights, t),
                                  part(weights, t));
    }
  });
  intercept(weights) += intercept(source_weights);
}

Vector Basis::restrict_dual(const Vector& dual, const Basis& target, Team& team) const {
  Vector result(target.size());
  for_each_term(team, [&](Index t) {
    if (target.terms_[t] == terms_[t]) {
      target.part(result, t) = part(dual, t);
    } else if (target.terms_[t]) {
      terms_[t]->restrict_dual(part(dual, t), *target.terms_[t], target.part(result, t));
    }
  });
  intercept(result) = intercept(dual);
  return result;
}

void Basis::to_free_step(Index term, const Basis& subset, VectorSpan gradient) const {
  if (subset.size(term) == size(term)) return static_cast<void>(gradient.setZero());
  gradient = -gradient;
  terms_[term]->invert_penalty(gradient);
}

void Basis::add_subset_step(const Basis& subset, const Vector& subset_gradient,
                            const Vector& subset_step, Vector& weights, Team& team) const {
  for_each_term(team, [&](Index t) {
    if (subset.size(t) == size(t)) {
      part(weights, t) += subset.part(subset_step, t);
      return;
    }
    Vector correction = subset.part(subset_gradient, t);
    subset.terms_[t]->invert_penalty(correction);
    correction += subset.part(subset_step, t);
    terms_[t]->add_interpolated(*subset.terms_[t], correction, part(weights, t));
  });
  intercept(weights) += intercept(subset_step);
}

Vector Basis::extend_step(Vector gradient, const Basis& subset, const Vector& subset_gradient,
                          const Vector& subset_step, Team& team) const {
  for_each_term(team, [&](Index t) { to_free_step(t, subset, part(gradient, t)); });
  intercept(gradient) = 0.0;
  add_subset_step(subset, subset_gradient, subset_step, gradient, team);
  return gradient;
}

}  // namespace circlearn::additive
