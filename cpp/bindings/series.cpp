#include "bindings/arrays.hpp"
#include "series/magnitudes.hpp"
#include "series/ranks.hpp"
#include "series/statistics.hpp"

namespace circlearn::series {
namespace {

using namespace pybind11::literals;

RowMatrix magnitudes(const py::object& source, const py::object& bank) {
  Arrays arrays;
  const RowMatrixView spectra = arrays.matrix(source);
  FilterBank filters{arrays.integers(bank.attr("starts")), arrays.integers(bank.attr("ends")), {}};
  for (const py::handle band : bank.attr("bands")) {
    filters.bands.push_back({band.attr("first").cast<int>(), arrays.matrix(band.attr("synthesis")),
                             arrays.matrix(band.attr("pooling"))});
  }
  const ReleasedGil released;
  return root_magnitudes(spectra, filters);
}

RowMatrix statistics(const py::object& source, const py::object& plan, const py::object& job) {
  Arrays arrays;
  const RowMatrixView cases = arrays.matrix(source);
  const auto count = [&](const char* name) { return plan.attr(name).cast<int>(); };
  const Octaves octaves{count("channels"), count("bands"), count("partners"), count("windows"),
                        plan.attr("circular").cast<bool>()};
  return with_team(job, [&](Team& team) { return band_statistics(cases, octaves, team); });
}

void rank(Eigen::Ref<RowMatrix> rows, const py::dict& ramps, const py::object& job) {
  Arrays arrays;
  const RowMatrixView starts = arrays.matrix(ramps["starts"]);
  const RowMatrixView slopes = arrays.matrix(ramps["slopes"]);
  with_team(job, [&](Team& team) { replace_by_ranks(rows, starts, slopes, team); });
}

const Topic series_topic("series", [](py::module_& module) {
  module.def("root_magnitudes", magnitudes, "spectra"_a, "bank"_a);
  module.def("band_statistics", statistics, "cases"_a, "octaves"_a, "job"_a);
  module.def("replace_by_ranks", rank, "rows"_a, "ramps"_a, "job"_a);
});

}  // namespace
}  // namespace circlearn::series
