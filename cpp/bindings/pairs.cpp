#include "bindings/call.hpp"
#include "svm/one_vs_one.hpp"
#include "svm/platt.hpp"

namespace circlearn {
namespace {

const Topic pairs_topic("pairs", [](py::module_& module) {
  module.def("vote", [](const MatrixView& pair_scores, Index classes, const py::object& job) {
    return with_team(job, [&](Team& team) { return vote(pair_scores, classes, team); });
  });
  module.def("fit_sigmoids", [](const RowMatrixView& scores, const IntVectorView& labels,
                                const VectorView& weights, const py::object& job) {
    return with_team(
        job, [&](Team& team) { return platt::fit_sigmoids(scores, labels, weights, team); });
  });
  module.def("calibrate", [](const MatrixView& pair_scores, const RowMatrixView& sigmoids,
                             Index classes, const py::object& job) {
    return with_team(
        job, [&](Team& team) { return platt::calibrate(pair_scores, sigmoids, classes, team); });
  });
});

}  // namespace
}  // namespace circlearn
