#include <string>
#include <tuple>

#include "bindings/call.hpp"
#include "primal/asymmetric.hpp"
#include "primal/pegasos.hpp"
#include "primal/scores.hpp"
#include "primal/wave.hpp"

namespace circlearn::primal {
namespace {

using namespace pybind11::literals;

using Start = std::tuple<IntVector, Vector, double>;

KernelStart kernel_start(const Start& start) {
  const auto& [support, coefficients, intercept] = start;
  return {support, coefficients, intercept};
}

Wave wave_named(const std::string& name) {
  if (name == "triangle") return Wave::kTriangle;
  if (name == "asymmetric") return Wave::kAsymmetric;
  require(name == "cosine", "the wave must be 'triangle', 'asymmetric' or 'cosine'");
  return Wave::kCosine;
}

void bind_pegasos(py::module_& module) {
  module.def(
      "fit_pegasos",
      [](const MatrixView& phases, const MatrixView& linear, const IntVectorView& labels,
         const VectorView& weights, Index classes, const RowMatrixView& memory, double alpha,
         Index harmonics, Index batch_size, Index max_epochs, double tolerance, std::uint64_t seed,
         const py::object& job, const Balance& balance) {
        PegasosResult result = with_team(job, [&](Team& team) {
          return fit_pegasos({phases, linear}, {labels, weights, classes, balance}, memory,
                             {alpha, harmonics, batch_size, max_epochs, tolerance, seed}, team);
        });
        return py::make_tuple(std::move(result.weights), std::move(result.memory),
                              std::move(result.epochs), result.converged);
      },
      "phases"_a, "linear"_a, "labels"_a, "weights"_a, "classes"_a, "memory"_a, "alpha"_a,
      "harmonics"_a, "batch_size"_a, "max_epochs"_a, "tolerance"_a, "seed"_a, "job"_a,
      "balance"_a = py::none());
  module.def(
      "fourier_scores",
      [](const MatrixView& phases, const MatrixView& linear, const RowMatrixView& series,
         const RowMatrixView& weights, const VectorView& intercepts, const py::object& job) {
        return with_team(job, [&](Team& team) {
          return fourier_scores({phases, linear}, series, {weights, intercepts}, team);
        });
      },
      "phases"_a, "linear"_a, "series"_a, "weights"_a, "intercepts"_a, "job"_a);
}

void bind_waves(py::module_& module) {
  module.def(
      "fit_waves",
      [](const MatrixView& phases, const MatrixView& linear, const IntVectorView& labels,
         const VectorView& weights, Index classes, const RowMatrixView& starts,
         const std::string& wave, double C, Index steps, double learning_rate, bool from_cosine,
         const py::object& job, const Balance& balance) {
        WaveResult result = with_team(job, [&](Team& team) {
          return fit_waves({phases, linear}, {labels, weights, classes, balance}, starts,
                           {wave_named(wave), C, steps, learning_rate, from_cosine}, team);
        });
        return py::make_tuple(std::move(result.parameters), std::move(result.objectives));
      },
      "phases"_a, "linear"_a, "labels"_a, "weights"_a, "classes"_a, "starts"_a, "wave"_a, "C"_a,
      "steps"_a, "learning_rate"_a, "from_cosine"_a, "job"_a, "balance"_a = py::none());
  module.def(
      "wave_gradients",
      [](const MatrixView& phases, const MatrixView& linear, const IntVectorView& labels,
         const VectorView& weights, Index classes, const RowMatrixView& parameters,
         const std::string& wave, double C, const py::object& job) {
        return with_team(job, [&](Team& team) {
          return wave_gradients({phases, linear}, {labels, weights, classes}, parameters,
                                wave_named(wave), C, team);
        });
      },
      "phases"_a, "linear"_a, "labels"_a, "weights"_a, "classes"_a, "parameters"_a, "wave"_a, "C"_a,
      "job"_a);
  module.def(
      "wave_scores",
      [](const MatrixView& phases, const MatrixView& linear, const RowMatrixView& amplitudes,
         const RowMatrixView& peaks, const RowMatrixView& asymmetries, const std::string& wave,
         const RowMatrixView& weights, const VectorView& intercepts, const py::object& job) {
        const Waves waves{amplitudes, peaks, asymmetries, wave_named(wave) == Wave::kCosine};
        return with_team(job, [&](Team& team) {
          return wave_scores({phases, linear}, waves, {weights, intercepts}, team);
        });
      },
      "phases"_a, "linear"_a, "amplitudes"_a, "peaks"_a, "asymmetries"_a, "wave"_a, "weights"_a,
      "intercepts"_a, "job"_a);
}

void bind_asymmetric(py::module_& module) {
  module.def(
      "fit_asymmetric",
      [](const MatrixView& phases, const MatrixView& linear, const IntVectorView& labels,
         const VectorView& weights, Index classes, const py::list& given, double C,
         double stiffness, Index steps, double learning_rate, const py::object& job,
         const Balance& balance) {
        std::vector<KernelStart> starts;
        for (const py::handle start : given) starts.push_back(kernel_start(start.cast<Start>()));
        auto models = with_team(job, [&](Team& team) {
          return fit_asymmetric({phases, linear}, {labels, weights, classes, balance}, starts,
                                {C, stiffness, steps, learning_rate}, team);
        });
        py::list results;
        for (AsymmetricModel& model : models) {
          py::list pieces;
          for (RowMatrix& column : model.pieces) pieces.append(std::move(column));
          results.append(py::make_tuple(std::move(model.coefficients),
                                        std::move(model.linear_weights), model.intercept,
                                        model.objective, pieces));
        }
        return results;
      },
      "phases"_a, "linear"_a, "labels"_a, "weights"_a, "classes"_a, "starts"_a, "C"_a,
      "stiffness"_a, "steps"_a, "learning_rate"_a, "job"_a, "balance"_a = py::none());
  module.def(
      "asymmetric_gradient",
      [](const MatrixView& phases, const MatrixView& linear, const IntVectorView& labels,
         const VectorView& weights, const Start& start, const VectorView& point, double C,
         double stiffness, const py::object& job) {
        return with_team(job, [&](Team& team) {
          return asymmetric_gradient({phases, linear}, {labels, weights, 2}, kernel_start(start),
                                     point, {C, stiffness, 0, 0}, team);
        });
      },
      "phases"_a, "linear"_a, "labels"_a, "weights"_a, "start"_a, "point"_a, "C"_a, "stiffness"_a,
      "job"_a);
  module.def(
      "piecewise_scores",
      [](const MatrixView& phases, const MatrixView& linear, const RowMatrixView& pieces,
         const Bounds& bounds, const RowMatrixView& weights, const VectorView& intercepts,
         const py::object& job) {
        return with_team(job, [&](Team& team) {
          return piecewise_scores({phases, linear}, pieces, bounds, {weights, intercepts}, team);
        });
      },
      "phases"_a, "linear"_a, "pieces"_a, "bounds"_a, "weights"_a, "intercepts"_a, "job"_a);
}

const Topic primal_topic("primal", [](py::module_& module) {
  bind_pegasos(module);
  bind_waves(module);
  bind_asymmetric(module);
});

}  // namespace
}  // namespace circlearn::primal
