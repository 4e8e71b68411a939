// Powers of two for kernel values. Eigen's exp, which guards the whole range, takes three times as
// long, and most of a joint kernel's time.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <limits>
#include <type_traits>

#include "support/arrays.hpp"

namespace circlearn {

// The polynomial 1 + f q(f), highest power first, where q interpolates (2^f − 1) / f at the
// Chebyshev nodes of [−½, ½]. Its error is well below Scalar's rounding.
template <class Scalar>
constexpr auto exp2_polynomial() {
  if constexpr (std::is_same_v<Scalar, float>) {
    return std::array{1.5453163e-4F, 1.3390863e-3F, 9.6180826e-3F, 5.5503571e-2F,
                      0.24022651F,   0.69314719F,   1.0F};
  } else {
    return std::array{4.4549605981865186e-10, 7.072585949269223e-09, 1.0178062445845774e-07,
                      1.321544258792169e-06,  1.525273382983612e-05, 1.540353044173605e-04,
                      1.3333558146416936e-03, 9.618129107606888e-03, 5.55041086648216e-02,
                      0.24022650695910097,    0.6931471805599453,    1.0};
  }
}

// Replaces each x by 2^(rate · x), for exponents under 127. A floor keeps the results, and their
// products with multipliers, out of the slow subnormals.
template <class Scalar>
void exp2_in_place(Scalar rate, Scalar* values, Index count) {
  using Limits = std::numeric_limits<Scalar>;
  using Bits = std::conditional_t<std::is_same_v<Scalar, float>, std::uint32_t, std::uint64_t>;
  // Adding this rounds to an integer, and leaves that power's biased exponent in the low bits.
  constexpr Scalar kRounder = Scalar(1.5) / Limits::epsilon() + (Limits::max_exponent - 1);
  constexpr auto kPolynomial = exp2_polynomial<Scalar>();
#pragma GCC unroll 4
  for (Index i = 0; i < count; ++i) {
    const Scalar exponent = std::max(rate * values[i], Scalar(-72));
    const Scalar rounded = exponent + kRounder;
    const Scalar fraction = exponent - (rounded - kRounder);
    Scalar power = kPolynomial[0];
#pragma GCC unroll 12
    for (std::size_t k = 1; k < kPolynomial.size(); ++k) power = power * fraction + kPolynomial[k];
    values[i] = power * std::bit_cast<Scalar>(std::bit_cast<Bits>(rounded) << (Limits::digits - 1));
  }
}

}  // namespace circlearn
