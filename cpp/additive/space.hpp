// The unknowns of the primal problem: every curve's weights, the features' weights, the intercept.
#pragma once

#include "additive/knots.hpp"
#include "support/team.hpp"

namespace circlearn::newton {

class Space {
 public:
  Space() = default;
  Space(std::vector<Knots> curves, Index features);

  [[nodiscard]] Index size() const { return offsets_.back() + features_ + 1; }
  [[nodiscard]] Index features() const { return features_; }
  [[nodiscard]] Index curves() const { return std::ssize(knots_); }
  [[nodiscard]] const Knots& knots(Index curve) const { return knots_[curve]; }
  // `curve` may be curves(), for the start of the features.
  [[nodiscard]] Index offset(Index curve) const { return offsets_[curve]; }

  template <class V>
  [[nodiscard]] auto curve_part(V& vector, Index curve) const {
    return vector.segment(offsets_[curve], knots_[curve].size());
  }
  template <class V>
  [[nodiscard]] auto feature_part(V& vector) const {
    return vector.segment(offsets_.back(), features_);
  }
  template <class V>
  [[nodiscard]] static auto& intercept(V& vector) {
    return vector[vector.size() - 1];
  }

  template <class Body>
  void for_each_curve(Team& team, const Body& body) const {
    team.run_if(size() > 4000, curves(), body);
  }

  // As for Knots. The intercept has no penalty, and its entry of P⁻¹ load is zero.
  void add_penalty(const Vector& weights, Vector& load, Team& team) const;
  [[nodiscard]] Vector invert_penalty(Vector load, Team& team) const;
  [[nodiscard]] double dual_square_norm(const Vector& load, Team& team) const;
  [[nodiscard]] double square_norm(const Vector& weights, Team& team) const;

  void add_interpolated(const Space& source, const Vector& source_weights, Vector& weights,
                        Team& team) const;
  [[nodiscard]] Vector restrict_load(const Vector& load, const Space& target, Team& team) const;

  // Extends a step found on `part`, a space with fewer knots, to this one. Between the part's
  // knots only the penalty and a constant load act, so that the best step there is explicit.
  // `gradient` is the gradient here before the step, and `part_gradient` its restriction.
  [[nodiscard]] Vector extend_step(Vector gradient, const Space& part, const Vector& part_gradient,
                                   const Vector& part_step, Team& team) const;

  // Its two halves: −P⁻¹ gradient, and the correction that makes that equal the part's step at the
  // part's knots.
  [[nodiscard]] Vector free_step(Vector gradient, const Space& part, Team& team) const;
  void add_part_step(const Space& part, const Vector& part_gradient, const Vector& part_step,
                     Vector& weights, Team& team) const;

 private:
  std::vector<Knots> knots_;
  std::vector<Index> offsets_{0};
  Index features_ = 0;
};

}  // namespace circlearn::newton
