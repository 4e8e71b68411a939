#include "bindings/call.hpp"
#include "svm/one_vs_one.hpp"

namespace circlearn {
namespace {

const Topic pairs_topic("pairs", [](py::module_& module) {
  module.def("vote", [](const MatrixView& pair_scores, Index classes, const py::object& job) {
    return with_team(job, [&](Team& team) { return vote(pair_scores, classes, team); });
  });
});

}  // namespace
}  // namespace circlearn
