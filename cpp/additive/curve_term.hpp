// A piecewise column on some rows: each row reads the value at one knot.
#pragma once

#include "additive/features.hpp"
#include "additive/term.hpp"

namespace circlearn::newton {

class CurveTerm {
 public:
  CurveTerm() = default;

  // Fills `knots` with the rows' distinct positions. If there are over 2^`max_bits`, they are
  // rounded to a grid of that many.
  CurveTerm(const FeatureMap& map, const Table& table, Index curve, const Rows& rows, int max_bits,
            Knots& knots);

  // Some of the rows of `parent`; `knots` receives only those that they use.
  CurveTerm(const CurveTerm& parent, const Rows& rows, Knots& knots);

  void add_scores(const VectorView& weights, Vector& scores, Team& team) const;
  void set_load(const Vector& beta, Eigen::Ref<Vector> load, Team& team) const;
  void add_gram(Matrix& gram, Team& team) const;

  // The sum of `row_weights` at each knot, and then over unknown angles.
  [[nodiscard]] Vector knot_totals(const Vector& row_weights) const;

  [[nodiscard]] bool is_rounded() const { return rounded_; }
  // An unknown angle has the knot after the last.
  [[nodiscard]] Index knot(Index row) const { return slots_[row] >> 1; }
  [[nodiscard]] double sign(Index row) const { return (slots_[row] & 1) != 0 ? -1.0 : 1.0; }

  // Where the knots live once their owner has stopped moving them.
  void attach(const Knots& knots) { knots_ = &knots; }

 private:
  const Knots* knots_ = nullptr;
  std::vector<std::uint32_t> slots_;  // 2 · knot, plus 1 if the value is negated
  Rows unknown_;
  bool rounded_ = false;
};

static_assert(Term<CurveTerm>);

}  // namespace circlearn::newton
