// Reads a circlearn.additive.examples.Loss.
#pragma once

#include "bindings/call.hpp"
#include "solvers/smooth/loss.hpp"

namespace circlearn::smooth {

inline Loss read_loss(const py::object& loss) {
  const auto kind = choose<LossKind>(loss.attr("name").cast<std::string>(),
                                     {{"squared_error", LossKind::kSquared},
                                      {"logistic", LossKind::kLogistic},
                                      {"multinomial", LossKind::kMultinomial},
                                      {"poisson", LossKind::kPoisson},
                                      {"gamma", LossKind::kGamma},
                                      {"quantile", LossKind::kQuantile}});
  return {kind, loss.attr("quantile").cast<double>(), loss.attr("width").cast<double>()};
}

}  // namespace circlearn::smooth
