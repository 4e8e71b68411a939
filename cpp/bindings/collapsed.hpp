// A collapsed model as Python keeps it.
#pragma once

#include "additive/collapsed.hpp"
#include "bindings/call.hpp"

namespace circlearn {

inline py::object collapsed_to_python(additive::Collapsed& model) {
  using namespace pybind11::literals;
  return py::dict("feature_weights"_a = std::move(model.feature_weights),
                  "offsets"_a = std::move(model.offsets),
                  "positions"_a = std::move(model.positions), "values"_a = std::move(model.values),
                  "guide"_a = std::move(model.guide), "curvatures"_a = std::move(model.curvatures));
}

}  // namespace circlearn
