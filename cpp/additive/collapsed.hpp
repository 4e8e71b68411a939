// Fitted sums of terms as flat arrays, whatever their support vectors. Each output is one model.
#pragma once

#include <functional>

#include "additive/design.hpp"

namespace circlearn::additive {

// `Held` is std::type_identity_t for an owner, or a view.
template <template <class> class Held>
struct CollapsedArrays {
  // By outputs: the categories' weights, one for each level, and then the raw features'.
  Held<Matrix> feature_weights;
  // Curve c of output p is number p · curves + c, and owns [offsets[number], offsets[number + 1]).
  Held<VectorOf<std::int64_t>> offsets;
  Held<VectorOf<Position>> positions;  // ends with the largest position, closing the last interval
  Held<Vector> values;                 // a curve has mean zero
  Held<VectorOf<std::int32_t>> guide;  // of n entries, the k-th is the last knot at or before k/n
  Held<Vector> curvatures;
};

template <class Array>
using Viewed = Eigen::Ref<const Array>;
using Collapsed = CollapsedArrays<std::type_identity_t>;
using CollapsedView = CollapsedArrays<Viewed>;

// Where a term finds itself in the arrays.
struct SavedView {
  const CollapsedView& model;
  Extent before;  // of the earlier terms
  Index curves;   // of each output

  // From the term's first weight on.
  [[nodiscard]] auto weights() const {
    return model.feature_weights.bottomRows(model.feature_weights.rows() - before.weights);
  }
  [[nodiscard]] Index curve(Index output) const { return output * curves + before.curves; }
};

struct SavedModel {
  std::vector<SavedTerm> terms;
  double intercept = 0.0;
};

// bends(term), if given, lists the entries of a lookup basis at which the function may bend.
SavedModel save(const Terms& terms, const Basis& basis, const VectorView& weights, Team& team,
                const std::function<Rows(Index)>& bends = {});

// The model Σ β k(·, row), for a solution found some other way. Its intercept is not β's.
SavedModel collapse(const Terms& terms, const Table& table, const Rows& rows, const Vector& beta,
                    Team& team);

// Frees the outputs as it goes, since a large model should not be held twice.
Collapsed flatten(const Terms& terms, std::vector<SavedModel> outputs, Team& team);

// Rows by outputs.
Matrix predict(const Terms& terms, const CollapsedView& model, const VectorView& intercepts,
               const Table& table, Team& team);

}  // namespace circlearn::additive
