#include "bindings/collapsed.hpp"
#include "bindings/kernel_spec.hpp"
#include "bindings/table.hpp"
#include "multiclass/machine.hpp"

namespace circlearn {
namespace {

using namespace pybind11::literals;

py::dict to_python(Machine& machine) {
  return py::dict(
      "support"_a = std::move(machine.support), "class_sizes"_a = std::move(machine.class_sizes),
      "coefficients"_a = std::move(machine.coefficients),
      "intercepts"_a = std::move(machine.intercepts),
      "objectives"_a = std::move(machine.objectives),
      "relative_gaps"_a = std::move(machine.relative_gaps),
      "iterations"_a = std::move(machine.iterations), "stops"_a = std::move(machine.stops),
      "collapsed"_a = machine.collapsed ? collapsed_to_python(*machine.collapsed) : py::none());
}

py::list fit_path(const py::dict& kernel, const RowMatrixView& landmarks,
                  const MatrixView& whitening, const MatrixView& phases, const MatrixView& linear,
                  const IntVectorView& labels, const VectorView& weights, Index classes,
                  const VectorView& costs, bool newton, double tolerance, Index max_steps,
                  double cache_bytes, const py::object& job, const OptionalCodes& codes,
                  const OptionalLevels& levels, const Balance& balance) {
  const Table table = read_table(phases, linear, codes, levels);
  const KernelSpec spec = read_kernel(kernel, phases.cols(), table.codes.cols());
  const auto used = landmarks.rows() > 0 ? std::optional(additive::Landmarks{landmarks, whitening})
                                         : std::nullopt;
  std::vector<Machine> machines = with_team(job, [&](Team& team) {
    return fit_machines(spec, used, table, {labels, weights, classes, balance}, costs,
                        {newton, tolerance, max_steps, cache_bytes}, team);
  });
  py::list result;
  for (Machine& machine : machines) result.append(to_python(machine));
  return result;
}

const Topic dual_topic("dual", [](py::module_& module) {
  module.attr("OVERFLOWED") = kOverflowed;
  module.def("fit_path", &fit_path, "kernel"_a, "landmarks"_a, "whitening"_a, "phases"_a,
             "linear"_a, "labels"_a, "weights"_a, "classes"_a, "costs"_a, "newton"_a, "tolerance"_a,
             "max_steps"_a, "cache_bytes"_a, "job"_a, "codes"_a = py::none(),
             "levels"_a = py::none(), "balance"_a = py::none());
});

}  // namespace
}  // namespace circlearn
