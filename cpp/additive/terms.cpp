#include "additive/terms.hpp"

namespace circlearn::additive {

bool has_exact_terms(const KernelSpec& spec) {
  if (spec.profile == Profile::kJoint) return false;
  if (spec.wave == Wave::kCosine) return spec.harmonics.size() > 0;
  return spec.profile == Profile::kPower && spec.degree <= 2;
}

Terms make_terms(const KernelSpec& spec, Index linear_columns, const IntVectorView& levels,
                 const std::optional<Landmarks>& landmarks) {
  Terms terms;
  if (landmarks) {
    require(landmarks->points.cols() == spec.angle_coordinates() + linear_columns + levels.size() &&
                (landmarks->whitening.cols() == 0 ||
                 landmarks->whitening.rows() == landmarks->points.rows()),
            "the landmarks do not match the table");
    add_landmarks(spec, *landmarks, terms);
    return terms;
  }
  require(has_exact_terms(spec), "this kernel has no exact features");
  add_curves(spec, linear_columns, terms);
  add_categories(spec, levels, terms);
  add_features(spec, linear_columns, terms);
  return terms;
}

Extent extent_of(const Terms& terms) {
  Extent total;
  for (const auto& term : terms) total += term->extent();
  return total;
}

}  // namespace circlearn::additive
