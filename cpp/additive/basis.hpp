// The unknowns of a model as one vector: every term's weights, and then the intercept.
#pragma once

#include "additive/term.hpp"

namespace circlearn::additive {

class Basis {
 public:
  Basis() = default;
  explicit Basis(std::vector<BasisPtr> terms);

  [[nodiscard]] Index size() const { return offsets_.back() + 1; }
  [[nodiscard]] Index terms() const { return std::ssize(terms_); }
  [[nodiscard]] const BasisPtr& term(Index index) const { return terms_[index]; }
  // `term` may be terms(), for the intercept.
  [[nodiscard]] Index offset(Index term) const { return offsets_[term]; }
  [[nodiscard]] Index size(Index term) const { return offsets_[term + 1] - offsets_[term]; }

  template <class V>
  [[nodiscard]] auto part(V& vector, Index term) const {
    return vector.segment(offsets_[term], size(term));
  }
  template <class V>
  [[nodiscard]] static decltype(auto) intercept(V& vector) {
    return vector[vector.size() - 1];
  }

  template <class Body>
  void for_each_term(Team& team, const Body& body) const {
    team.run_if(size() > 4000, terms(), body);
  }
  template <class Body>
  [[nodiscard]] double sum_over_terms(Team& team, const Body& body) const {
    Vector parts(terms());
    for_each_term(team, [&](Index term) { parts[term] = body(term); });
    return parts.sum();
  }

  // As for TermBasis. The intercept has no penalty, and its entry of P⁻¹ dual is zero.
  void add_penalty(const VectorView& weights, Vector& dual, Team& team) const;
  [[nodiscard]] Vector invert_penalty(Vector dual, Team& team) const;
  [[nodiscard]] double square_norm(const VectorView& weights, Team& team) const;
  [[nodiscard]] double dual_square_norm(const Vector& dual, Team& team) const;

  // The other basis may leave terms out, as null.
  void add_interpolated(const Basis& source, const VectorView& source_weights, VectorSpan weights,
                        Team& team) const;
  [[nodiscard]] Vector restrict_dual(const Vector& dual, const Basis& target, Team& team) const;

  // Extends a step found on `subset` to this basis. Outside the subset only the penalty and a
  // linear term act, so the best step there is explicit. `gradient` is the gradient here before
  // the step, and `subset_gradient` its restriction.
  [[nodiscard]] Vector extend_step(Vector gradient, const Basis& subset,
                                   const Vector& subset_gradient, const Vector& subset_step,
                                   Team& team) const;

  // Its two halves: a term's gradient becomes −P⁻¹ gradient, and then a correction makes that
  // agree with the subset's step.
  void to_free_step(Index term, const Basis& subset, VectorSpan gradient) const;
  void add_subset_step(const Basis& subset, const Vector& subset_gradient,
                       const Vector& subset_step, Vector& weights, Team& team) const;

 private:
  std::vector<BasisPtr> terms_;
  std::vector<Index> offsets_{0};
};

}  // namespace circlearn::additive
