#include "bindings/call.hpp"
#include "bindings/loss.hpp"
#include "solvers/smooth/boosting.hpp"

namespace circlearn::smooth {
namespace {

using namespace pybind11::literals;

TreePlan read_plan(const py::object& plan) {
  return {.depth = plan.attr("depth").cast<int>(),
          .rate = plan.attr("rate").cast<float>(),
          .ridge = plan.attr("ridge").cast<float>(),
          .damping = plan.attr("damping").cast<float>(),
          .sampled_rows = plan.attr("sampled_rows").cast<Index>(),
          .candidates = plan.attr("candidates").cast<features::IntMatrix>(),
          .origins = plan.attr("origins").cast<features::IntMatrix>(),
          .draws = plan.attr("draws").cast<Vector>(),
          .sketches = plan.attr("sketches").cast<RowMatrixOf<float>>()};
}

const Topic trees_topic("trees", [](py::module_& module) {
  using Columns = features::Coordinates<float>;
  module.def(
      "boost",
      [](const py::object& loss, const features::TreeInputs& inputs, const Columns& table,
         const Columns& targets, const Eigen::Ref<const VectorOf<float>>& weights,
         const Columns& scores, const py::object& plan, const py::object& job) {
        const Loss own = read_loss(loss);
        const TreePlan steps = read_plan(plan);
        Trees trees = with_team(job, [&](Team& team) {
          return boost_trees(own, inputs, table, targets, weights, scores, steps, team);
        });
        return py::make_tuple(std::move(trees.questions), std::move(trees.values),
                              std::move(trees.scores));
      },
      "loss"_a, "inputs"_a, "table"_a, "targets"_a, "weights"_a, "scores"_a, "plan"_a, "job"_a);
  module.def(
      "score",
      [](const features::TreeInputs& inputs, const features::Questions& questions, int depth,
         const Eigen::Ref<const RowMatrixOf<float>>& values, const Columns& table,
         const py::object& job) {
        return with_team(job, [&](Team& team) {
          return features::score_forest(inputs, questions, depth, values, table, team);
        });
      },
      "inputs"_a, "questions"_a, "depth"_a, "values"_a, "table"_a, "job"_a);
});

}  // namespace
}  // namespace circlearn::smooth
