#include "bindings/call.hpp"
#include "bindings/loss.hpp"
#include "features/joint.hpp"
#include "features/products.hpp"
#include "features/stored.hpp"
#include "features/widths.hpp"
#include "solvers/smooth/hessian.hpp"
#include "solvers/smooth/newton.hpp"
#include "solvers/smooth/pass.hpp"

namespace circlearn::smooth {
namespace {

using namespace pybind11::literals;
using features::Coordinates;
using features::IntMatrix;
using features::MetricSpec;
using features::Shape;

// Left to itself, pybind11 aborts the process when pickle's oldest protocols ask for an object.
template <class Object>
auto bind_unsaved(py::module_& module, const char* name) {
  return py::class_<Object, std::shared_ptr<Object>>(module, name, py::module_local())
      .def("__reduce_ex__", [](const py::object&, const py::object&) {
        throw py::type_error("the core's objects cannot be pickled");
      });
}

MetricSpec read_metric(const py::handle& metric) {
  return {choose<Shape>(metric["shape"].cast<std::string>(), {{"matern", Shape::kMatern},
                                                              {"laplace", Shape::kLaplace},
                                                              {"gaussian", Shape::kGaussian}}),
          metric["inputs"].cast<IntMatrix>(), metric["widths"].cast<Vector>()};
}

template <class Scalar>
features::Design<Scalar> make_design(const py::dict& terms, bool whitened, const py::object& job) {
  const auto columns = terms["columns"].cast<Index>();
  std::vector<std::unique_ptr<const features::Term<Scalar>>> parts;
  parts.push_back(std::make_unique<features::Products<Scalar>>(
      terms["factors"].cast<IntMatrix>(), terms["centres"].cast<Vector>(),
      terms["pairs"].cast<IntMatrix>(), columns));
  if (terms.contains("stored")) {
    parts.push_back(
        std::make_unique<features::Stored<Scalar>>(terms["stored"].cast<Index>(), columns));
  }
  for (const py::handle joint : terms["joints"]) {
    MetricSpec metric = read_metric(joint["metric"]);
    auto landmarks = joint["landmarks"].cast<RowMatrixOf<Scalar>>();
    parts.push_back(with_team(job, [&](Team& team) {
      return std::make_unique<features::Joint<Scalar>>(std::move(metric), std::move(landmarks),
                                                       columns, whitened, team);
    }));
  }
  return {std::move(parts), terms["lookups"].cast<IntMatrix>(), columns};
}

template <class Scalar>
void bind_design(py::module_& module) {
  using Design = features::Design<Scalar>;
  using Table = Coordinates<Scalar>;
  bind_unsaved<Design>(module, "Design")
      .def(py::init(&make_design<Scalar>), "terms"_a, "whitened"_a, "job"_a)
      .def(
          "raw_weights",
          [](const Design& design, const MatrixView& weights) {
            return design.raw_weights(weights);
          },
          "weights"_a)
      .def(
          "scores",
          [](const Design& design, const Table& table, const MatrixView& weights,
             const py::object& job) {
            return with_team(job, [&](Team& team) { return design.scores(table, weights, team); });
          },
          "table"_a, "weights"_a, "job"_a)
      .def(
          "features",
          [](const Design& design, const Table& table, const py::object& job) {
            return with_team(job, [&](Team& team) { return design.features(table, team); });
          },
          "table"_a, "job"_a)
      .def(
          "grams",
          [](const Design& design, const Table& table, const VectorView& curvatures,
             const std::vector<Index>& bounds, const py::object& job) {
            return with_team(
                job, [&](Team& team) { return design.grams(table, curvatures, bounds, team); });
          },
          "table"_a, "curvatures"_a, "bounds"_a, "job"_a)
      .def(
          "sum_parts",
          [](const Design& design, const py::object& loss, const Table& table, const Table& targets,
             const Eigen::Ref<const VectorOf<Scalar>>& row_weights, const features::Bounds& bounds,
             const MatrixView& weights, Index models, const py::object& job) {
            const Loss own = read_loss(loss);
            std::vector<Sums> parts = with_team(job, [&](Team& team) {
              return sum_parts(design, own, {table, targets, row_weights, bounds}, weights, models,
                               team);
            });
            py::list result;
            for (Sums& part : parts) {
              result.append(py::make_tuple(std::move(part.losses), std::move(part.gradient),
                                           std::move(part.level_curvatures)));
            }
            return result;
          },
          "loss"_a, "table"_a, "targets"_a, "row_weights"_a, "bounds"_a, "weights"_a, "models"_a,
          "job"_a);
}

template <class Scalar>
void bind_hessian(py::module_& module) {
  using Grams = std::vector<py::array_t<Scalar, py::array::f_style | py::array::forcecast>>;
  const auto views = [](const Grams& grams) {
    std::vector<ViewOf<Scalar>> parts;
    for (const auto& gram : grams) {
      require(gram.ndim() == 2, "each part must be a matrix");
      parts.emplace_back(MatrixOf<Scalar>::Map(gram.data(), gram.shape(0), gram.shape(1)));
    }
    return parts;
  };
  bind_unsaved<Hessian<Scalar>>(module, "Hessian")
      .def(py::init([views](const Grams& grams, const VectorView& shares,
                            const VectorView& level_curvatures, const VectorView& precisions,
                            const py::object& job) {
             const auto parts = views(grams);
             return with_team(job, [&](Team& team) {
               return Hessian<Scalar>(parts, shares, level_curvatures, precisions, team);
             });
           }),
           "grams"_a, "shares"_a, "level_curvatures"_a, "precisions"_a, "job"_a)
      .def("solve", &Hessian<Scalar>::solve, "gradient"_a)
      .def(
          "newton",
          [](const std::shared_ptr<Hessian<Scalar>>& hessian, Vector precisions, Matrix start,
             double tolerance, bool rescales) {
            require(hessian != nullptr, "there is no Hessian");
            return Newton([hessian](const Matrix& gradient) { return hessian->solve(gradient); },
                          std::move(precisions), std::move(start), tolerance, rescales);
          },
          "precisions"_a, "start"_a, "tolerance"_a, "rescales"_a = false);
  module.def(
      "multiply",
      [views](const Grams& grams, const ViewOf<Scalar>& steps, const py::object& job) {
        const auto parts = views(grams);
        std::vector<MatrixOf<Scalar>> products(parts.size());
        for (const auto& part : parts) {
          require(part.rows() == steps.rows() && part.cols() == steps.rows(),
                  "a part does not fit the steps");
        }
        with_team(job, [&](Team& team) {
          team.run_if(steps.rows() > 300, std::ssize(parts), [&](Index part) {
            products[part] = symmetric_product<Scalar>(parts[part], steps);
          });
        });
        return products;
      },
      "grams"_a, "steps"_a, "job"_a);
}

template <class Scalar>
void bind_precision(py::module_ module) {
  bind_design<Scalar>(module);
  bind_hessian<Scalar>(module);
}

const Topic smooth_topic("smooth", [](py::module_& module) {
  bind_unsaved<Newton>(module, "Newton")
      .def("trial", [](const Newton& newton) { return newton.trial(); })
      .def("advance", &Newton::advance, "loss"_a, "gradient"_a)
      .def("accepted", [](const Newton& newton) { return newton.accepted(); })
      .def("converged", [](const Newton& newton) { return newton.converged(); })
      .def("divide", &Newton::divide, "gradient"_a);
  bind_precision<float>(module.def_submodule("single"));
  bind_precision<double>(module.def_submodule("double"));
  module.def(
      "differentiate",
      [](const py::object& loss, const MatrixView& scores, const MatrixView& targets,
         const py::object& job) {
        const Loss own = read_loss(loss);
        Derivatives found =
            with_team(job, [&](Team& team) { return differentiate(own, scores, targets, team); });
        return py::make_tuple(std::move(found.losses), std::move(found.slopes),
                              std::move(found.curvatures));
      },
      "loss"_a, "scores"_a, "targets"_a, "job"_a);
  module.def(
      "cross_product",
      [](const ViewOf<float>& left, const ViewOf<float>& right, const py::object& job) {
        return with_team(job, [&](Team& team) { return cross_product(left, right, team); });
      },
      "left"_a, "right"_a, "job"_a);
  module.def(
      "spread_landmarks",
      [](const py::dict& metric, const Coordinates<float>& table, const VectorView& importances,
         const VectorView& draws, const py::object& job) {
        const MetricSpec spec = read_metric(metric);
        return with_team(job, [&](Team& team) {
          return features::spread_landmarks(spec, table, importances, draws, team);
        });
      },
      "metric"_a, "table"_a, "importances"_a, "draws"_a, "job"_a);
  module.def(
      "evidence",
      [](const py::dict& metric, const Eigen::Vector4d& variances, const Coordinates<float>& table,
         const VectorView& times, const MatrixView& targets, const py::object& job) {
        const MetricSpec spec = read_metric(metric);
        features::Evidence found = with_team(job, [&](Team& team) {
          return features::evidence(spec, {variances[0], variances[1], variances[2], variances[3]},
                                    table, times, targets, team);
        });
        return py::make_tuple(found.loss, std::move(found.gradient));
      },
      "metric"_a, "variances"_a, "table"_a, "times"_a, "targets"_a, "job"_a);
});

}  // namespace
}  // namespace circlearn::smooth
