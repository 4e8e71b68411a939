// Cosine and sine of angles given in turns.
#pragma once

#include <cmath>
#include <numbers>

#include "support/arrays.hpp"
#include "support/hints.hpp"

namespace circlearn {

// Turns need no range reduction beyond rounding, so this vectorises. NaN stays NaN.
inline void unit_circle(const double* turns, Index count, double* __restrict cosines,
                        double* __restrict sines) {
  constexpr double kRounder = 0x1.8p52;
  for (Index i = 0; i < count; ++i) {
    const double halves = (2 * turns[i] + kRounder) - kRounder;
    const double odd = std::abs(halves - 2 * ((0.5 * halves + kRounder) - kRounder));
    const double x = (2 * turns[i] - halves) * std::numbers::pi;  // within ±π/2
    const double square = x * x;
    double cosine = 1.0;
    double sine = 1.0;
#pragma GCC unroll 10
    for (int k = 20; k > 0; k -= 2) {  // Taylor series, exact to rounding on that range
      cosine = 1.0 - square * (1.0 / (k * (k - 1))) * cosine;
      sine = 1.0 - square * (1.0 / (k * (k + 1))) * sine;
    }
    cosines[i] = (1 - 2 * odd) * cosine;
    sines[i] = (1 - 2 * odd) * x * sine;
  }
}

// Writes cos x, sin x, cos 2x, sin 2x, ... as columns, each found by rotating the one before. An
// unknown angle gives zeros, the mean over the circle.
inline void write_harmonics(const double* turns, Eigen::Ref<Matrix> waves) {
  const double *first_cosines = waves.col(0).data(), *first_sines = waves.col(1).data();
  unit_circle(turns, waves.rows(), waves.col(0).data(), waves.col(1).data());
  for (double* wave : {waves.col(0).data(), waves.col(1).data()}) {
    for (Index i = 0; i < waves.rows(); ++i) wave[i] = std::isnan(wave[i]) ? 0.0 : wave[i];
  }
  for (Index column = 2; column < waves.cols(); column += 2) {
    const double *last_cosines = waves.col(column - 2).data(),
                 *last_sines = waves.col(column - 1).data();
    double *cosines = waves.col(column).data(), *sines = waves.col(column + 1).data();
    CIRCLEARN_INDEPENDENT
    for (Index i = 0; i < waves.rows(); ++i) {
      cosines[i] = last_cosines[i] * first_cosines[i] - last_sines[i] * first_sines[i];
      sines[i] = last_sines[i] * first_cosines[i] + last_cosines[i] * first_sines[i];
    }
  }
}

}  // namespace circlearn
