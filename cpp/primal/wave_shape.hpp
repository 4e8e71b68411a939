// The wave of Eq. 14, which is the triangle wave at an asymmetry of ½.
#pragma once

#include <algorithm>
#include <cstdint>

namespace circlearn::primal {

enum class Wave : std::uint8_t { kTriangle, kAsymmetric, kCosine };

// It falls from 1 at `peak` to -1 over 1 - asymmetry of a turn, and then rises again.
template <class Scalar>
struct Sawtooth {
  struct Point {
    Scalar value;
    Scalar by_peak;
    Scalar by_asymmetry;
  };

  Sawtooth(double peak_phase, double asymmetry)
      : peak(static_cast<Scalar>(peak_phase)),
        trough(static_cast<Scalar>(1 - asymmetry)),
        falling(static_cast<Scalar>(-2 / (1 - asymmetry))),
        rising(static_cast<Scalar>(2 / asymmetry)) {}

  // All 0, the mean over the circle, for an unknown phase. Branch-free, so that loops vectorise.
  Point operator()(Scalar phase) const {
    const Scalar difference = phase - peak;
    const Scalar after = difference + (difference < 0 ? Scalar{1} : Scalar{0});
    const bool falls = after < trough;
    const Scalar slope = falls ? falling : rising;
    const Scalar drop = slope * (after - (falls ? Scalar{0} : Scalar{1}));
    const bool known = phase == phase;
    return {known ? 1 + drop : 0, known ? -slope : 0, known ? Scalar{-0.5} * slope * drop : 0};
  }

  Scalar peak, trough, falling, rising;
};

}  // namespace circlearn::primal
