// A kernel's formula.
// python/circlearn/kernels/specification.py maps each public name onto one.
#pragma once

#include <optional>

#include "support/arrays.hpp"

namespace circlearn {

// The even wave g(Δ) that compares two angles.
enum class Wave : std::uint8_t { kCosine, kTriangle };

// How the columns' waves become the kernel.
enum class Profile : std::uint8_t {
  kPower,        // Σ ((g + 1)^degree − offset), plus the linear columns' kernel
  kExponential,  // Σ exp(κ g), plus the linear columns' kernel
  kJoint,        // exp(κ Σ (g − 1)), over the linear columns too
};

// A joint kernel in which each column has a κ of its own.
struct ColumnWidths {
  Vector shares;     // κ over the kernel's, for the angles, the linear columns and the categories
  Vector log_means;  // of each angle's factor over the circle
};

struct KernelSpec {
  Wave wave = Wave::kCosine;
  Profile profile = Profile::kPower;
  int degree = 1;
  double offset = 1.0;
  double kappa = 1.0;
  double mean = 0.0;    // of one column's term or factor over the circle; unknown angles take it
  bool ranked = false;  // the linear columns hold ranks, compared by the triangle wave
  Index angles = 0;
  Index categories = 0;  // their codes are the last coordinates of a point
  Vector harmonics;      // a summed cosine-wave term is mean + Σ harmonics[m − 1] cos(mΔ)
  std::optional<ColumnWidths> widths = std::nullopt;

  [[nodiscard]] bool uses_dot_product() const { return profile != Profile::kJoint && !ranked; }
  // What a shared level adds to a summed kernel. The ranks of one-hot columns would give 2 and
  // terms in one row alone, which the intercept absorbs.
  [[nodiscard]] double level_weight() const { return ranked ? 2.0 : 1.0; }
  [[nodiscard]] Index angle_coordinates() const { return angles * (wave == Wave::kCosine ? 2 : 1); }
};

}  // namespace circlearn
