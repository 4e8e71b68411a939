#include "additive/collapsed.hpp"
#include "additive/terms.hpp"
#include "bindings/kernel_spec.hpp"
#include "bindings/table.hpp"
#include "kernels/expansion.hpp"
#include "multiclass/pairs.hpp"

namespace circlearn {
namespace {

using namespace pybind11::literals;

template <class Scalar>
Matrix score_expansion(const py::dict& kernel, const typename Expansion<Scalar>::Values& points,
                       const VectorView& origin, bool gaps,
                       const typename Expansion<Scalar>::Values& coefficients,
                       const IntVectorView& class_sizes, const VectorView& intercepts,
                       const MatrixView& phases, const MatrixView& linear, const py::object& job,
                       const OptionalCodes& codes, const OptionalLevels& levels) {
  const Table table = read_table(phases, linear, codes, levels);
  const KernelSpec spec = read_kernel(kernel, phases.cols(), table.codes.cols());
  require(class_sizes.size() >= 2 && intercepts.size() == pair_count(class_sizes.size()),
          "the model's arrays do not fit together");
  const Expansion<Scalar> model{points,       origin,      gaps,
                                coefficients, class_sizes, pairs_by_rival(class_sizes.size()),
                                intercepts};
  return with_team(job, [&](Team& team) { return expansion_scores(spec, model, table, team); });
}

Matrix score_collapsed(const py::dict& kernel, const RowMatrixView& landmarks,
                       const MatrixView& feature_weights,
                       const additive::Viewed<VectorOf<std::int64_t>>& offsets,
                       const additive::Viewed<VectorOf<additive::Position>>& positions,
                       const VectorView& values, const IntVectorView& guide,
                       const VectorView& curvatures, const VectorView& intercepts,
                       const MatrixView& phases, const MatrixView& linear, const py::object& job,
                       const OptionalCodes& codes, const OptionalLevels& levels) {
  const Table table = read_table(phases, linear, codes, levels);
  const KernelSpec spec = read_kernel(kernel, phases.cols(), table.codes.cols());
  const Matrix no_whitening(landmarks.rows(), 0);
  const auto used = landmarks.rows() > 0
                        ? std::optional(additive::Landmarks{landmarks, no_whitening})
                        : std::nullopt;
  const additive::Terms terms = additive::make_terms(spec, linear.cols(), table.levels, used);
  const additive::CollapsedView model{feature_weights, offsets, positions,
                                      values,          guide,   curvatures};
  return with_team(
      job, [&](Team& team) { return additive::predict(terms, model, intercepts, table, team); });
}

const Topic kernels_topic("kernels", [](py::module_& module) {
  module.def(
      "embed",
      [](const py::dict& kernel, const MatrixView& phases, const MatrixView& linear,
         const OptionalCodes& codes, const OptionalLevels& levels) {
        const Table table = read_table(phases, linear, codes, levels);
        const KernelSpec spec = read_kernel(kernel, phases.cols(), table.codes.cols());
        const ReleasedGil released;
        return embed(spec, table.phases, table.linear, table.codes);
      },
      "kernel"_a, "phases"_a, "linear"_a, "codes"_a = py::none(), "levels"_a = py::none());
  module.def(
      "origin",
      [](const py::dict& kernel, Index angles, const MatrixView& points, Index categories) {
        const KernelSpec spec = read_kernel(kernel, angles, categories);
        require(angles >= 0 && categories >= 0 && angles <= points.cols() &&
                    categories <= points.cols() - spec.angle_coordinates(),
                "the points lack some angles or categories");
        const ReleasedGil released;
        return kernel_origin(spec, points);
      },
      "kernel"_a, "angles"_a, "points"_a, "categories"_a = 0);
  module.def(
      "matrix",
      [](const py::dict& kernel, const MatrixView& row_phases, const MatrixView& row_linear,
         const MatrixView& column_phases, const MatrixView& column_linear, const py::object& job,
         const OptionalCodes& row_codes, const OptionalCodes& column_codes,
         const OptionalLevels& levels) {
        const Table rows = read_table(row_phases, row_linear, row_codes, levels);
        const Table columns = read_table(column_phases, column_linear, column_codes, levels);
        const KernelSpec spec = read_kernel(kernel, row_phases.cols(), rows.codes.cols());
        return with_team(job, [&](Team& team) { return kernel_matrix(spec, rows, columns, team); });
      },
      "kernel"_a, "row_phases"_a, "row_linear"_a, "column_phases"_a, "column_linear"_a, "job"_a,
      "row_codes"_a = py::none(), "column_codes"_a = py::none(), "levels"_a = py::none());
  module.def("score_expansion", &score_expansion<double>, "kernel"_a, "points"_a, "origin"_a,
             "gaps"_a, "coefficients"_a, "class_sizes"_a, "intercepts"_a, "phases"_a, "linear"_a,
             "job"_a, "codes"_a = py::none(), "levels"_a = py::none());
  module.def("score_expansion_single", &score_expansion<float>, "kernel"_a, "points"_a, "origin"_a,
             "gaps"_a, "coefficients"_a, "class_sizes"_a, "intercepts"_a, "phases"_a, "linear"_a,
             "job"_a, "codes"_a = py::none(), "levels"_a = py::none());
  module.def("score_collapsed", &score_collapsed, "kernel"_a, "landmarks"_a, "feature_weights"_a,
             "offsets"_a, "positions"_a, "values"_a, "guide"_a, "curvatures"_a, "intercepts"_a,
             "phases"_a, "linear"_a, "job"_a, "codes"_a = py::none(), "levels"_a = py::none());
});

}  // namespace
}  // namespace circlearn
