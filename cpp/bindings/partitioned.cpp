#include "bindings/collapsed.hpp"
#include "bindings/kernel_spec.hpp"
#include "partitioned/refine.hpp"

namespace circlearn::partitioned {
namespace {

using namespace pybind11::literals;

// A circlearn.dask.grid.Basis, which keeps the arrays that its feature map refers to.
class Basis {
 public:
  explicit Basis(const py::object& basis)
      : spec_(read_kernel(basis.attr("kernel"), basis.attr("angles").cast<Index>())),
        linear_(basis.attr("linear").cast<Index>()),
        points_(basis.attr("landmarks").attr("points").cast<RowMatrix>()),
        whitening_(basis.attr("landmarks").attr("whitening").cast<Matrix>()),
        map_(spec_, linear_,
             points_.rows() > 0 ? std::optional(Landmarks{points_, whitening_}) : std::nullopt) {
    require(spec_.angles >= 0 && linear_ >= 0, "a count of columns is negative");
  }
  Basis(const Basis&) = delete;
  Basis& operator=(const Basis&) = delete;
  ~Basis() = default;

  [[nodiscard]] const FeatureMap& map() const { return map_; }
  [[nodiscard]] Table table(const MatrixView& phases, const MatrixView& linear) const {
    require(phases.cols() == spec_.angles && linear.cols() == linear_,
            "the table does not have the model's columns");
    return {phases, linear};
  }

 private:
  KernelSpec spec_;
  Index linear_;
  RowMatrix points_;
  Matrix whitening_;
  FeatureMap map_;
};

py::tuple tally_rows(const py::object& basis, int bits, const MatrixView& weights, int step_bits,
                     const MatrixView& steps, const VectorView& ties, const MatrixView& phases,
                     const MatrixView& linear, const IntVectorView& labels, const VectorView& costs,
                     Index classes, Eigen::Ref<Matrix> loads, const py::object& job,
                     const Balance& balance) {
  const Basis own(basis);
  Tally result = with_team(job, [&](Team& team) {
    return tally({Grid(own.map(), bits), weights}, {Grid(own.map(), step_bits), steps}, ties,
                 own.table(phases, linear), {labels, costs, classes, balance}, costs, loads, team);
  });
  return py::make_tuple(std::move(result.shortfalls), std::move(result.moves),
                        std::move(result.losses), std::move(result.tied_losses));
}

py::tuple refine_model(const py::object& basis, int bits, const MatrixView& weights,
                       const MatrixView& loads, const MatrixView& phases, const MatrixView& linear,
                       const IntVectorView& labels, const VectorView& costs, Index classes,
                       const VectorView& inflations, const MatrixView& shortfalls,
                       const VectorView& objectives, const VectorView& ties,
                       const VectorView& reaches, double relative_gap, double share_of_gain,
                       Index max_steps, const py::object& job, const Balance& balance) {
  const Basis own(basis);
  Refinement result = with_team(job, [&](Team& team) {
    return refine(
        {Grid(own.map(), bits), weights}, loads,
        {own.table(phases, linear), {labels, costs, classes, balance}, inflations, shortfalls},
        {objectives, ties, reaches, relative_gap, share_of_gain, max_steps}, team);
  });
  return py::make_tuple(std::move(result.steps), std::move(result.bends), std::move(result.bounds),
                        std::move(result.slopes), std::move(result.iterations));
}

const Topic partitioned_topic("partitioned", [](py::module_& module) {
  module.def(
      "shape",
      [](const py::object& basis) {
        const Basis own(basis);
        return py::make_tuple(own.map().curves(), own.map().size());
      },
      "basis"_a);
  module.def(
      "resample",
      [](const py::object& basis, int bits, const MatrixView& weights, int new_bits,
         const py::object& job) {
        const Basis own(basis);
        return with_team(job, [&](Team& team) {
          return Grid(own.map(), new_bits).resample(Grid(own.map(), bits), weights, team);
        });
      },
      "basis"_a, "bits"_a, "weights"_a, "new_bits"_a, "job"_a);
  module.def(
      "penalties",
      [](const py::object& basis, int bits, const MatrixView& weights, const py::object& job) {
        const Basis own(basis);
        return with_team(
            job, [&](Team& team) { return Grid(own.map(), bits).penalties(weights, team); });
      },
      "basis"_a, "bits"_a, "weights"_a, "job"_a);
  module.def(
      "collapse",
      [](const py::object& basis, int bits, const MatrixView& weights, const Viewed<Flags>& bends,
         const py::object& job) {
        const Basis own(basis);
        auto [model, intercepts] = with_team(
            job, [&](Team& team) { return Grid(own.map(), bits).collapse(weights, bends, team); });
        return py::make_tuple(to_python(model), std::move(intercepts));
      },
      "basis"_a, "bits"_a, "weights"_a, "bends"_a, "job"_a);
  module.def("tally", &tally_rows, "basis"_a, "bits"_a, "weights"_a, "step_bits"_a, "steps"_a,
             "ties"_a, "phases"_a, "linear"_a, "labels"_a, "costs"_a, "classes"_a, "loads"_a,
             "job"_a, "balance"_a = py::none());
  module.def("refine", &refine_model, "basis"_a, "bits"_a, "weights"_a, "loads"_a, "phases"_a,
             "linear"_a, "labels"_a, "costs"_a, "classes"_a, "inflations"_a, "shortfalls"_a,
             "objectives"_a, "ties"_a, "reaches"_a, "relative_gap"_a, "share_of_gain"_a,
             "max_steps"_a, "job"_a, "balance"_a = py::none());
});

}  // namespace
}  // namespace circlearn::partitioned
