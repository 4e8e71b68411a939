// The design matrix Φ of some rows: all the terms, and a column of ones for the intercept.
#pragma once

#include "additive/curve_term.hpp"
#include "additive/feature_term.hpp"
#include "additive/space.hpp"

namespace circlearn::newton {

class Design {
 public:
  static constexpr int kExactBits = 32;

  // A curve with over 2^`max_bits` distinct positions is rounded to a grid of that many.
  Design(const FeatureMap& map, const Table& table, const Rows& rows, int max_bits, Team& team);
  // Some of the rows of `parent`, in the smallest space that scores them.
  Design(const Design& parent, const Rows& rows, Team& team);
  Design(const Design&) = delete;
  Design& operator=(const Design&) = delete;
  ~Design() = default;

  [[nodiscard]] Index rows() const { return rows_; }
  [[nodiscard]] const Space& space() const { return space_; }
  [[nodiscard]] const CurveTerm& curve(Index index) const { return curves_[index]; }
  [[nodiscard]] const FeatureTerm& features() const { return features_; }
  [[nodiscard]] bool is_rounded() const;
  [[nodiscard]] Space space_of(const Rows& rows, Team& team) const;

  [[nodiscard]] Vector scores(const Vector& weights, Team& team) const;
  [[nodiscard]] Vector load(const Vector& beta, Team& team) const;
  // The lower triangle of Φ P⁻¹ Φᵀ, without the intercept.
  [[nodiscard]] Matrix gram(Team& team) const;
  // Roughly the mean of that matrix's diagonal.
  [[nodiscard]] double kernel_scale() const;

 private:
  template <class MakeCurve>
  void make_curves(Index count, Team& team, const MakeCurve& make);

  Index rows_;
  Space space_;
  std::vector<CurveTerm> curves_;
  FeatureTerm features_;
};

}  // namespace circlearn::newton
