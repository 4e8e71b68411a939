#include "dense/layers.hpp"

#include "bindings/arrays.hpp"

namespace circlearn {
namespace {

using namespace pybind11::literals;

py::array_t<double> apply_layers(const py::handle& source, const py::list& layers,
                                 const py::handle& scaling, const py::object& job) {
  using Pair = std::pair<py::object, py::object>;
  Arrays arrays;
  const auto vector_or_none = [&](const py::handle& values) {
    return values.is_none() ? VectorView(Vector::Map(static_cast<const double*>(nullptr), 0))
                            : arrays.vector(values);
  };
  const StridedRows rows = arrays.rows(source);
  const auto [center, factor] =
      scaling.is_none() ? Pair(py::none(), py::none()) : scaling.cast<Pair>();
  Layers model{vector_or_none(center), vector_or_none(factor), {}};
  for (const py::handle layer : layers) {
    const auto [weights, bias] = layer.cast<Pair>();
    model.layers.push_back({arrays.matrix(weights), std::nullopt});
    if (!bias.is_none()) model.layers.back().bias.emplace(arrays.vector(bias));
  }
  py::array_t<double> result({rows.rows, model.outputs(rows.columns)});
  auto view = RowMatrix::Map(result.mutable_data(), result.shape(0), result.shape(1));
  with_team(job, [&](Team& team) { model.apply(rows, view, team); });
  return result;
}

const Topic layers_topic("layers", [](py::module_& module) {
  module.def("apply", apply_layers, "rows"_a, "layers"_a, "scaling"_a, "job"_a);
});

}  // namespace
}  // namespace circlearn
