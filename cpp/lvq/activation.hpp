// The cost of one example as a function of mu = (d+ - d-) / (d+ + d-).
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>

namespace circlearn::lvq {

struct Activation {
  enum class Kind : std::uint8_t { identity, sigmoid, softplus, swish };
  struct Point {
    double value, slope;
  };

  Kind kind = Kind::identity;
  double beta = 1.0;

  [[nodiscard]] Point at(double mu) const {
    if (kind == Kind::identity) return {mu, 1.0};
    const double tail = std::exp(-std::abs(beta * mu));
    const double sigmoid = (mu >= 0 ? 1.0 : tail) / (1.0 + tail);
    const double sigmoid_slope = beta * sigmoid * (1.0 - sigmoid);
    if (kind == Kind::sigmoid) return {sigmoid, sigmoid_slope};
    if (kind == Kind::swish) return {mu * sigmoid, sigmoid + mu * sigmoid_slope};
    return {std::max(beta * mu, 0.0) + std::log1p(tail), beta * sigmoid};
  }
};

}  // namespace circlearn::lvq
