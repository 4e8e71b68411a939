// The primal and dual iterates on some rows.
#pragma once

#include "additive/design.hpp"

namespace circlearn::newton {

// The objective is ½ wᵀPw + baseᵀw + Σ cost · max(shortfall, 0). Rows that an outer level has
// fixed at a bound are in `base`, and then `weights` are a change from that level's.
struct Level {
  const Design& design;
  const Vector& signed_costs;  // y · cost
  Vector base;                 // empty for zero
  Vector weights;
  Vector shortfalls;  // 1 − y f
  Vector duals;       // α / cost, within [0, 1]

  [[nodiscard]] Index rows() const { return signed_costs.size(); }

  // y times the score of the given weights.
  [[nodiscard]] Vector signed_scores(const Vector& of_weights, Team& team) const {
    Vector scores = design.scores(of_weights, team);
    scores = (signed_costs.array() > 0).select(scores, -scores);
    return scores;
  }

  // base + P weights − Φᵀβ, from `minus_beta`.
  [[nodiscard]] Vector gradient(const Vector& minus_beta, Team& team) const {
    Vector result = design.load(minus_beta, team);
    design.space().add_penalty(weights, result, team);
    if (base.size() > 0) result += base;
    return result;
  }
  [[nodiscard]] Vector gradient(Team& team) const {
    return gradient(-signed_costs.cwiseProduct(duals), team);
  }
};

}  // namespace circlearn::newton
