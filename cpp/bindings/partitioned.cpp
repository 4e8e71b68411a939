#include "additive/terms.hpp"
#include "bindings/collapsed.hpp"
#include "bindings/kernel_spec.hpp"
#include "bindings/table.hpp"
#include "partitioned/refine.hpp"

namespace circlearn::partitioned {
namespace {

using namespace pybind11::literals;

// The terms of a circlearn.dask.grid.Basis, with the arrays that they refer to.
class HeldTerms {
 public:
  HeldTerms(const py::object& basis, const OptionalLevels& levels)
      : levels_(levels ? IntVector(*levels) : IntVector()),
        spec_(
            read_kernel(basis.attr("kernel"), basis.attr("angles").cast<Index>(), levels_.size())),
        linear_(basis.attr("linear").cast<Index>()),
        points_(basis.attr("landmarks").attr("points").cast<RowMatrix>()),
        whitening_(basis.attr("landmarks").attr("whitening").cast<Matrix>()) {
    require(spec_.angles >= 0 && linear_ >= 0 &&
                (levels_.array() >= 0 && levels_.array() <= kMaxLevels).all(),
            "a count of columns or levels is out of range");
    if (points_.rows() > 0) landmarks_.emplace(additive::Landmarks{points_, whitening_});
    terms = additive::make_terms(spec_, linear_, levels_, landmarks_);
  }

  [[nodiscard]] Table checked(const Table& table) const {
    require(table.phases.cols() == spec_.angles && table.linear.cols() == linear_,
            "the table does not have the model's columns");
    return table;
  }

  Terms terms;

 private:
  IntVector levels_;
  KernelSpec spec_;
  Index linear_;
  RowMatrix points_;
  Matrix whitening_;
  std::optional<additive::Landmarks> landmarks_;
};

py::tuple shape(const py::object& basis, const OptionalLevels& levels) {
  const HeldTerms held(basis, levels);
  const Index curves = additive::extent_of(held.terms).curves;
  return py::make_tuple(curves, make_grid(held.terms, 2).size() - curves * ((1 << 2) + 1) - 1);
}

Matrix resample(const py::object& basis, int bits, const MatrixView& weights, int new_bits,
                const py::object& job, const OptionalLevels& levels) {
  const HeldTerms held(basis, levels);
  return with_team(job, [&](Team& team) {
    return GridModel(held.terms, bits, weights).resample(new_bits, team);
  });
}

Vector penalties(const py::object& basis, int bits, const MatrixView& weights,
                 const py::object& job, const OptionalLevels& levels) {
  const HeldTerms held(basis, levels);
  return with_team(
      job, [&](Team& team) { return GridModel(held.terms, bits, weights).penalties(team); });
}

py::tuple collapse(const py::object& basis, int bits, const MatrixView& weights,
                   const additive::Viewed<Flags>& bends, const py::object& job,
                   const OptionalLevels& levels) {
  const HeldTerms held(basis, levels);
  auto [model, intercepts] = with_team(
      job, [&](Team& team) { return GridModel(held.terms, bits, weights).collapse(bends, team); });
  return py::make_tuple(collapsed_to_python(model), std::move(intercepts));
}

py::tuple sum_table(const py::object& basis, int bits, const MatrixView& weights, int step_bits,
                    const MatrixView& steps, const VectorView& ties, const MatrixView& phases,
                    const MatrixView& linear, const IntVectorView& labels, const VectorView& costs,
                    Index classes, Eigen::Ref<Matrix> sums, const py::object& job,
                    const Balance& balance, const OptionalCodes& codes,
                    const OptionalLevels& levels) {
  const HeldTerms held(basis, levels);
  ScoredRows result = with_team(job, [&](Team& team) {
    return sum_rows({held.terms, bits, weights}, {held.terms, step_bits, steps}, ties,
                    held.checked(read_table(phases, linear, codes, levels)),
                    {labels, costs, classes, balance}, costs, sums, team);
  });
  return py::make_tuple(std::move(result.residuals), std::move(result.moves),
                        std::move(result.losses), std::move(result.tied_losses));
}

py::tuple refine_model(const py::object& basis, int bits, const MatrixView& weights,
                       const MatrixView& sums, const MatrixView& phases, const MatrixView& linear,
                       const IntVectorView& labels, const VectorView& costs, Index classes,
                       const VectorView& inflations, const MatrixView& residuals,
                       const VectorView& objectives, const VectorView& ties,
                       const VectorView& radii, double relative_gap, double share_of_gain,
                       Index max_steps, const py::object& job, const Balance& balance,
                       const OptionalCodes& codes, const OptionalLevels& levels) {
  const HeldTerms held(basis, levels);
  Refinement result = with_team(job, [&](Team& team) {
    return refine({held.terms, bits, weights}, sums,
                  {held.checked(read_table(phases, linear, codes, levels)),
                   {labels, costs, classes, balance},
                   inflations,
                   residuals},
                  {objectives, ties, radii, relative_gap, share_of_gain, max_steps}, team);
  });
  return py::make_tuple(std::move(result.steps), std::move(result.bends), std::move(result.bounds),
                        std::move(result.slopes), std::move(result.iterations));
}

const Topic partitioned_topic("partitioned", [](py::module_& module) {
  const py::arg_v balance = "balance"_a = py::none(), codes = "codes"_a = py::none(),
                  levels = "levels"_a = py::none();
  module.def("shape", &shape, "basis"_a, levels);
  module.def("resample", &resample, "basis"_a, "bits"_a, "weights"_a, "new_bits"_a, "job"_a,
             levels);
  module.def("penalties", &penalties, "basis"_a, "bits"_a, "weights"_a, "job"_a, levels);
  module.def("collapse", &collapse, "basis"_a, "bits"_a, "weights"_a, "bends"_a, "job"_a, levels);
  module.def("sum_rows", &sum_table, "basis"_a, "bits"_a, "weights"_a, "step_bits"_a, "steps"_a,
             "ties"_a, "phases"_a, "linear"_a, "labels"_a, "costs"_a, "classes"_a, "sums"_a,
             "job"_a, balance, codes, levels);
  module.def("refine", &refine_model, "basis"_a, "bits"_a, "weights"_a, "sums"_a, "phases"_a,
             "linear"_a, "labels"_a, "costs"_a, "classes"_a, "inflations"_a, "residuals"_a,
             "objectives"_a, "ties"_a, "radii"_a, "relative_gap"_a, "share_of_gain"_a,
             "max_steps"_a, "job"_a, balance, codes, levels);
});

}  // namespace
}  // namespace circlearn::partitioned
