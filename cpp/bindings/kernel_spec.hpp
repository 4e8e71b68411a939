// Reads the dict that circlearn.kernels.specification makes.
#pragma once

#include <cmath>

#include "bindings/call.hpp"
#include "kernels/spec.hpp"

namespace circlearn {

inline KernelSpec read_kernel(const py::dict& kernel, Index angles, Index categories = 0) {
  const auto wave = kernel["wave"].cast<std::string>();
  const auto profile = kernel["profile"].cast<std::string>();
  KernelSpec spec{
      .wave = choose<Wave>(wave, {{"cosine", Wave::kCosine}, {"triangle", Wave::kTriangle}}),
      .profile = choose<Profile>(profile, {{"power", Profile::kPower},
                                           {"exponential", Profile::kExponential},
                                           {"joint", Profile::kJoint}}),
      .degree = kernel["degree"].cast<int>(),
      .offset = kernel["offset"].cast<double>(),
      .kappa = kernel["kappa"].cast<double>(),
      .mean = kernel["mean"].cast<double>(),
      .ranked = kernel["ranked"].cast<bool>(),
      .angles = angles,
      .categories = categories,
      .harmonics = kernel["harmonics"].cast<Vector>(),
  };
  // Past 88, exp(κ) overflows single precision.
  require(spec.degree >= 1 && spec.degree <= 100 && spec.kappa > 0 && std::isfinite(spec.kappa) &&
              (spec.profile != Profile::kExponential || spec.kappa <= 80),
          "the kernel's parameters are out of range");
  if (kernel.contains("widths")) {
    const auto widths = kernel["widths"].cast<Vector>();
    const auto means = kernel["means"].cast<Vector>();
    require(spec.profile == Profile::kJoint && means.size() == angles && categories >= 0 &&
                categories <= widths.size() - angles,
            "the kernel's widths do not fit the table");
    require(widths.allFinite() && (widths.array() >= 0).all() &&
                (means.array() > 0 && means.array() <= 1).all(),
            "the kernel's widths are out of range");
    spec.widths = ColumnWidths{widths / spec.kappa, means.array().log()};
  }
  return spec;
}

}  // namespace circlearn
