#include <optional>
#include <string>

#include "bindings/arrays.hpp"
#include "lvq/kmeans.hpp"
#include "lvq/predictor.hpp"
#include "lvq/scores.hpp"
#include "lvq/solvers.hpp"

namespace circlearn::lvq {
namespace {

using namespace pybind11::literals;

template <class Value>
Value field(const py::handle& record, const char* name) {
  return record.attr(name).cast<Value>();
}

Samples read_samples(Arrays& arrays, const py::handle& record) {
  return {arrays.matrix(record.attr("rows")), arrays.integers(record.attr("labels")),
          arrays.vector(record.attr("weights"))};
}

Layout read_layout(const py::handle& problem) {
  Layout layout{
      choose<Metric>(field<std::string>(problem, "metric"), {{"euclidean", Metric::euclidean},
                                                             {"diagonal", Metric::diagonal},
                                                             {"full", Metric::full},
                                                             {"local", Metric::local}}),
      field<int>(problem, "pairs"), field<int>(problem, "width"), field<int>(problem, "image"),
      class_bounds(Arrays().integers(problem.attr("counts")))};
  require(layout.width > 0 && layout.image > 0 && layout.pairs >= 0 &&
              2 * layout.pairs <= layout.width &&
              (layout.dense() ? layout.pairs == 0 || layout.image % 2 == 0
                              : layout.image == layout.width),
          "the sizes of the problem do not fit together");
  const double doubles =
      static_cast<double>(layout.prototypes()) * static_cast<double>(layout.width);
  require(doubles * static_cast<double>(layout.image) < 1e18, "the problem is too large");
  return layout;
}

Objective read_objective(const py::handle& problem) {
  using Kind = Activation::Kind;
  const Kind kind =
      choose<Kind>(field<std::string>(problem, "activation"), {{"identity", Kind::identity},
                                                               {"sigmoid", Kind::sigmoid},
                                                               {"softplus", Kind::softplus},
                                                               {"swish", Kind::swish}});
  return {{kind, field<double>(problem, "beta")},
          field<double>(problem, "prototype_penalty"),
          field<double>(problem, "omega_penalty")};
}

// A problem as Python states it.
struct Problem {
  Problem(const py::handle& problem, const py::handle& training)
      : layout(read_layout(problem)),
        objective(read_objective(problem)),
        start(arrays.vector(problem.attr("start"))),
        samples(read_samples(arrays, training)) {}

  Arrays arrays;
  Layout layout;
  Objective objective;
  Vector start;
  Samples samples;
};

RowMatrix to_array(const std::vector<Score>& scores) {
  RowMatrix curves(2, scores.size());
  for (Index epoch = 0; epoch < curves.cols(); ++epoch) {
    curves(0, epoch) = scores[epoch].cost;
    curves(1, epoch) = scores[epoch].error;
  }
  return curves;
}

auto train(const py::object& statement, const py::object& training, const py::object& validation,
           const py::object& schedule, const py::object& job) {
  Problem problem(statement, training);
  const Solver solve = find_solver(field<std::string>(schedule, "solver"));
  const Settings settings{field<Index>(schedule, "max_iter"), field<double>(schedule, "tol"),
                          field<double>(schedule, "prototype_step"),
                          field<double>(schedule, "omega_step"),
                          field<std::uint64_t>(schedule, "seed")};
  const Samples held_out =
      validation.is_none() ? problem.samples : read_samples(problem.arrays, validation);
  const bool validates = !validation.is_none();
  return with_team(job, [&](Team& team) {
    Cost cost(problem.layout, problem.samples, problem.objective, problem.start, team);
    std::optional<Cost> held_out_cost;
    if (validates) {
      held_out_cost.emplace(problem.layout, held_out, Objective{problem.objective.activation},
                            problem.start, team);
    }
    History history(settings, held_out_cost ? &*held_out_cost : nullptr, team);
    Vector parameters = problem.start;
    const Stop stop = solve(cost, settings, parameters, history, team);
    problem.layout.normalize(parameters);
    return std::tuple(std::move(parameters), to_array(history.training),
                      to_array(history.validation), stop == Stop::converged);
  });
}

auto cost_and_gradient(const py::object& statement, const py::object& training,
                       const py::object& point, const py::object& job) {
  Problem problem(statement, training);
  const Vector parameters = problem.arrays.vector(point);
  require(parameters.size() == problem.start.size(), "the parameters have the wrong size");
  return with_team(job, [&](Team& team) {
    Vector gradient;
    Cost cost(problem.layout, problem.samples, problem.objective, problem.start, team);
    const double value = cost.evaluate(parameters, &gradient).cost;
    return std::pair(value, std::move(gradient));
  });
}

template <auto Predict>
auto predict(const py::dict& model, const py::object& source, const py::object& job) {
  Arrays arrays;
  const Predictor predictor{arrays.vector(model["center"]),     arrays.vector(model["factor"]),
                            arrays.matrix(model["projection"]), arrays.matrix(model["slopes"]),
                            arrays.vector(model["offsets"]),    arrays.integers(model["counts"])};
  const StridedRows rows = arrays.rows(source);
  return with_team(job, [&](Team& team) { return Predict(predictor, rows, team); });
}

RowMatrix cluster(const py::object& training, const py::object& sizes, const py::object& job) {
  Arrays arrays;
  const Samples samples = read_samples(arrays, training);
  const IntVectorView counts = arrays.integers(sizes);
  return with_team(job, [&](Team& team) { return cluster_classes(samples, counts, team); });
}

RowMatrix score_margins(const RowMatrixView& distances, const py::object& job) {
  return with_team(job, [&](Team& team) { return margins(distances, team); });
}

RowMatrix score_probabilities(const RowMatrixView& distances, double sharpness,
                              const py::object& job) {
  return with_team(job, [&](Team& team) { return probabilities(distances, sharpness, team); });
}

double find_sharpness(const py::object& distances, double doubt) {
  Arrays arrays;
  return fit_sharpness(read_samples(arrays, distances), doubt);
}

const Topic lvq_topic("lvq", [](py::module_& module) {
  module.def("train", train, "problem"_a, "samples"_a, "validation"_a, "schedule"_a, "job"_a);
  module.def("cost_and_gradient", cost_and_gradient, "problem"_a, "samples"_a, "parameters"_a,
             "job"_a);
  module.def("cluster_classes", cluster, "samples"_a, "counts"_a, "job"_a);
  module.def("nearest_classes", predict<nearest_classes>, "predictor"_a, "rows"_a, "job"_a);
  module.def("class_distances", predict<class_distances>, "predictor"_a, "rows"_a, "job"_a);
  module.def("margins", score_margins, "distances"_a, "job"_a);
  module.def("probabilities", score_probabilities, "distances"_a, "sharpness"_a, "job"_a);
  module.def("fit_sharpness", find_sharpness, "distances"_a, "doubt"_a);
});

}  // namespace
}  // namespace circlearn::lvq
