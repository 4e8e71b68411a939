// What the solver needs from a kind of column: its block Φ of the design matrix, on some rows.
#pragma once

#include <concepts>

#include "support/arrays.hpp"
#include "support/team.hpp"

namespace circlearn::newton {

template <class T>
concept Term = requires(const T term, Vector vector, Matrix gram, Team& team) {
  term.add_scores(vector, vector, team);  // scores += Φ weights
  term.set_load(vector, vector, team);    // load = Φᵀ β
  term.add_gram(gram, team);              // lower triangle += Φ P⁻¹ Φᵀ
};

}  // namespace circlearn::newton
