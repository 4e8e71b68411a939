// Models collapsed to feature weights and one curve a column, whatever their support vectors.
#pragma once

#include "additive/features.hpp"

namespace circlearn {

// One binary model. Its curves have mean zero.
struct CollapsedPair {
  Vector feature_weights;  // of the raw features
  std::vector<Knots> knots;
  std::vector<Vector> curve_weights;
};

// All pairs in flat arrays. `Held` is std::type_identity_t for an owner, or a view.
template <template <class> class Held>
struct CollapsedArrays {
  Held<Matrix> feature_weights;  // raw features by pairs
  // Curve c of pair p is number p · curves + c, and owns [offsets[number], offsets[number + 1]).
  Held<VectorOf<std::int64_t>> offsets;
  Held<VectorOf<Position>> positions;  // ends with the largest position, closing the last interval
  Held<Vector> values;
  Held<VectorOf<std::int32_t>> guide;  // of n entries, the k-th is the last knot at or before k/n
  Held<Vector> curvatures;
};

template <class Array>
using Viewed = Eigen::Ref<const Array>;
using Collapsed = CollapsedArrays<std::type_identity_t>;
using CollapsedView = CollapsedArrays<Viewed>;

// Empties the pairs as it goes, since a large model should not be held twice.
Collapsed flatten(const std::vector<CollapsedPair*>& pairs, Team& team);

// Rows by pairs.
Matrix collapsed_scores(const FeatureMap& map, const CollapsedView& model,
                        const VectorView& intercepts, const Table& table, Team& team);

}  // namespace circlearn
