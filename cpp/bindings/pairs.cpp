#include "bindings/call.hpp"
#include "multiclass/one_vs_one.hpp"
#include "multiclass/platt.hpp"

namespace circlearn {
namespace {

using namespace pybind11::literals;

const Topic pairs_topic("pairs", [](py::module_& module) {
  module.def(
      "vote",
      [](const MatrixView& pair_scores, Index classes, const py::object& job) {
        return with_team(job, [&](Team& team) { return vote(pair_scores, classes, team); });
      },
      "pair_scores"_a, "classes"_a, "job"_a);
  module.def(
      "fit_sigmoids",
      [](const RowMatrixView& scores, const IntVectorView& labels, const VectorView& weights,
         const py::object& job) {
        return with_team(
            job, [&](Team& team) { return platt::fit_sigmoids(scores, labels, weights, team); });
      },
      "scores"_a, "labels"_a, "weights"_a, "job"_a);
  module.def(
      "calibrate",
      [](const MatrixView& pair_scores, const RowMatrixView& sigmoids, Index classes,
         const py::object& job) {
        return with_team(job, [&](Team& team) {
          return platt::calibrate(pair_scores, sigmoids, classes, team);
        });
      },
      "pair_scores"_a, "sigmoids"_a, "classes"_a, "job"_a);
});

}  // namespace
}  // namespace circlearn
