// A kernel as an explicit sum of terms.
#pragma once

#include <optional>

#include "additive/term.hpp"
#include "kernels/spec.hpp"

namespace circlearn::additive {

// Nyström features: kernel values against `points`, times `whitening`.
struct Landmarks {
  RowMatrixView points;  // embedded
  MatrixView whitening;  // has no columns when the terms are only to predict
};

// Whether the kernel is exactly a sum of terms, with no landmarks.
bool has_exact_terms(const KernelSpec& spec);

// Curves, then categories, then dense terms, which must come last. They refer to the arguments.
Terms make_terms(const KernelSpec& spec, Index linear_columns, const IntVectorView& levels,
                 const std::optional<Landmarks>& landmarks);

Extent extent_of(const Terms& terms);

// Each kind adds its own, and is defined in the file of that name.
void add_curves(const KernelSpec& spec, Index linear_columns, Terms& terms);
void add_categories(const KernelSpec& spec, const IntVectorView& levels, Terms& terms);
void add_features(const KernelSpec& spec, Index linear_columns, Terms& terms);
void add_landmarks(const KernelSpec& spec, const Landmarks& landmarks, Terms& terms);

}  // namespace circlearn::additive
