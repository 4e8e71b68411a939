#include "bindings/call.hpp"
#include "columns/convert.hpp"
#include "columns/embed.hpp"
#include "columns/moments.hpp"
#include "columns/ranks.hpp"

namespace circlearn::columns {
namespace {

using namespace pybind11::literals;
using Arrays = std::vector<py::array>;
using Output = py::array_t<double, py::array::f_style>;

// The columns of vectors and matrices, side by side.
Sources sources_of(const Arrays& arrays) {
  Sources sources;
  for (const py::array& array : arrays) {
    require(array.ndim() == 1 || array.ndim() == 2, "columns must be vectors or matrices");
    sources.rows = arrays.front().shape(0);
    require(array.shape(0) == sources.rows, "columns differ in length");
    const Source::Copy copy = copier(array.dtype().kind(), array.itemsize());
    const auto* data = static_cast<const std::byte*>(array.data());
    const bool is_matrix = array.ndim() == 2;
    for (Index column = 0; column < (is_matrix ? array.shape(1) : 1); ++column) {
      const Index shift = is_matrix ? column * array.strides(1) : 0;
      sources.columns.push_back({data + shift, array.strides(0), copy});
    }
  }
  return sources;
}

RowMatrix measure_arrays(const Arrays& arrays, const VectorView& periods, const VectorView& weights,
                         const py::object& job) {
  const Sources sources = sources_of(arrays);
  return with_team(job, [&](Team& team) { return measure(sources, periods, weights, team); });
}

py::tuple convert_arrays(const Arrays& arrays, const IntVectorView& phase_source,
                         const VectorView& turn, const IntVectorView& linear_source,
                         const IntVectorView& category, const VectorView& mean,
                         const VectorView& offset, const VectorView& scale,
                         const VectorView& centre, const VectorView& low, const VectorView& high,
                         const py::object& job) {
  const Sources sources = sources_of(arrays);
  Output phases({sources.rows, phase_source.size()});
  Output linear({sources.rows, linear_source.size()});
  double* const phase_data = phases.mutable_data();
  double* const linear_data = linear.mutable_data();
  const auto [fault, out_of_bounds] = with_team(job, [&](Team& team) {
    return convert(sources, {phase_source, turn},
                   {linear_source, category, mean, offset, scale, centre}, {low, high}, phase_data,
                   linear_data, team);
  });
  py::object found = py::none();
  if (fault) found = py::make_tuple(fault->row, fault->source, fault->value);
  return py::make_tuple(phases, linear, found, out_of_bounds);
}

Output rank_array(const VectorView& knots, const VectorView& knot_ranks,
                  const IntVectorView& starts, const MatrixView& linear, const py::object& job) {
  Output ranks({linear.rows(), linear.cols()});
  double* const data = ranks.mutable_data();
  with_team(job,
            [&](Team& team) { interpolate_ranks(knots, knot_ranks, starts, linear, data, team); });
  return ranks;
}

Output embed_table(const MatrixView& phases, const MatrixView& linear, Index harmonics,
                   const py::object& job) {
  const Table table(phases, linear);
  Output features({table.rows(), embedded_width(table, harmonics)});
  double* const data = features.mutable_data();
  with_team(job, [&](Team& team) { embed(table, harmonics, data, team); });
  return features;
}

const Topic columns_topic("columns", [](py::module_& module) {
  module.attr("LARGEST_SCALED") = kLargestScaled;
  module.attr("CALENDAR_YEAR") = kCalendarYear;
  module.def("measure", measure_arrays, "arrays"_a, "periods"_a, "weights"_a, "job"_a);
  module.def("merge_moments", merge_moments);
  module.def("convert", convert_arrays, "arrays"_a, "phase_source"_a, "turn"_a, "linear_source"_a,
             "category"_a, "mean"_a, "offset"_a, "scale"_a, "centre"_a, "low"_a, "high"_a, "job"_a);
  module.def("rank_knots", rank_knots, py::call_guard<ReleasedGil>());
  module.def("interpolate_ranks", rank_array, "knots"_a, "ranks"_a, "starts"_a, "linear"_a,
             "job"_a);
  module.def("embed", embed_table, "phases"_a, "linear"_a, "harmonics"_a, "job"_a);
});

}  // namespace
}  // namespace circlearn::columns
