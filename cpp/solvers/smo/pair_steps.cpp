#include "solvers/smo/pair_steps.hpp"

#include "kernels/lanes.hpp"

namespace circlearn::smo {
namespace {

template <class Scalar>
constexpr Scalar kInfinity = std::numeric_limits<Scalar>::infinity();

// Coordinates that repay handing a piece of a kernel row to another thread.
constexpr Index kSharedValues = 100'000;

// Over-relaxation: going this far past a pair's optimum saves a sixth of the steps. The first
// steps are plain, so that small problems end on exact answers.
constexpr double kRelaxation = 1.4;
constexpr Index kPlainSteps = 100;

template <class Scalar>
using Pack = Lanes<Scalar, 2>;
template <class Scalar>
constexpr Index kWidth = Pack<Scalar>::SizeAtCompileTime;

template <class Scalar>
auto pack_at(Scalar* values, Index first) {
  return Eigen::Map<Pack<Scalar>, Eigen::AlignedMax>(values + first);
}

// Where the largest of `scores` is, given the largest in each lane. Searching one lane afterwards
// is cheaper than tracking positions in all of them.
template <class Scalar>
Index locate_largest(const VectorOf<Scalar>& scores, Index size, const Pack<Scalar> by_lane) {
  const Scalar largest = by_lane.maxCoeff();
  int lane = 0;
  for (int each = 0; each < kWidth<Scalar>; ++each)
    lane = std::max(lane, by_lane[each] == largest ? each : 0);
  Index position = 0;
  for (Index i = lane; i < size; i += kWidth<Scalar>)
    position = scores[i] >= largest ? i : position;
  return position;
}

template <class Scalar>
class PairStepper {
 public:
  PairStepper(Dual<Scalar>& dual, Index size, const Kernel<Scalar>& kernel, RowCache<Scalar>& cache,
              Team& team)
      : dual_(dual),
        team_(team),
        kernel_(kernel),
        cache_(cache),
        size_(size),
        padded_(ceil_div(size, kLanes<Scalar>) * kLanes<Scalar>),
        points_(MatrixOf<Scalar>::Zero((padded_ / kLanes<Scalar> | 1) * kLanes<Scalar>,
                                       dual.points.cols())),
        source_(1, dual.points.cols()),
        gradient_(VectorOf<Scalar>::Zero(padded_)),
        up_barrier_(VectorOf<Scalar>::Constant(padded_, kInfinity<Scalar>)),
        down_barrier_(up_barrier_),
        scores_(padded_) {
    points_.topRows(size) = dual.points.topRows(size);
    gradient_.head(size) = dual.gradient.head(size).template cast<Scalar>();
    diagonal_ = kernel.diagonal(points_);
    least_curvature_ = std::max(diagonal_.head(size).maxCoeff(), Scalar(1e-20)) *
                       std::numeric_limits<Scalar>::epsilon();
    for (Index i = 0; i < size; ++i) note_bounds(i);
    cache.reset(size, padded_);
  }

  Index run(double tolerance, Index max_steps) {
    Index up = update_gradient(0, diagonal_.data(), diagonal_.data());
    Index steps = 0;
    for (; steps < max_steps; ++steps) {
      Scalar* up_row = row(up);
      const Index down = best_partner(up, up_row, tolerance);
      if (down < 0) break;
      const double step = move_pair(up, down, up_row[down], steps < kPlainSteps ? 1 : kRelaxation);
      up = update_gradient(static_cast<Scalar>(step), up_row, row(down));
      if (steps % 64 == 63) team_.poll();
    }
    dual_.gradient.head(size_) = gradient_.head(size_).template cast<double>();
    return steps;
  }

 private:
  Scalar* row(Index i) {
    return cache_.fetch(i, [&](auto&& values) {
      source_ = points_.row(i);
      const Index chunk =
          ceil_div(kSharedValues, (points_.cols() + 1) * kLanes<Scalar>) * kLanes<Scalar>;
      team_.for_chunks(padded_, chunk, [&](Index begin, Index count) {
        kernel_.fill(points_.middleRows(begin, count), source_, values.segment(begin, count));
      });
    });
  }

  void note_bounds(Index i) {
    up_barrier_[i] = dual_.beta[i] < dual_.upper[i] ? 0 : kInfinity<Scalar>;
    down_barrier_[i] = dual_.beta[i] > dual_.lower[i] ? 0 : kInfinity<Scalar>;
  }

  // The row whose fall, against the rise of `up`, gains the most; −1 if none violates `tolerance`.
  [[gnu::flatten]] Index best_partner(Index up, Scalar* up_row, double tolerance) {
    const Scalar top = gradient_[up] - up_barrier_[up], own = diagonal_[up],
                 least = least_curvature_;
    Scalar *gradient = gradient_.data(), *barrier = down_barrier_.data();
    Scalar *diagonal = diagonal_.data(), *gains = scores_.data();
    Pack<Scalar> violation = Pack<Scalar>::Zero(), best = Pack<Scalar>::Zero();
    for (Index i = 0, end = size_; i < end; i += kWidth<Scalar>) {
      const Pack<Scalar> slope = (top - pack_at(gradient, i) - pack_at(barrier, i)).max(Scalar(0));
      const Pack<Scalar> curvature = own + pack_at(diagonal, i) - 2 * pack_at(up_row, i);
      const Pack<Scalar> gain = slope.square() / curvature.max(least);
      pack_at(gains, i) = gain;
      best = best.max(gain);
      violation = violation.max(slope);
    }
    const bool gains_some = violation.maxCoeff() >= tolerance && best.maxCoeff() > 0;
    return gains_some ? locate_largest(scores_, size_, best) : -1;
  }

  double move_pair(Index up, Index down, Scalar cross, double relaxation) {
    Vector& beta = dual_.beta;
    const Scalar curvature =
        std::max(diagonal_[up] + diagonal_[down] - 2 * cross, least_curvature_);
    const double headroom = dual_.upper[up] - beta[up];
    const double footroom = beta[down] - dual_.lower[down];
    const double optimum = (gradient_[up] - gradient_[down]) / curvature;
    const double step = std::min({relaxation * optimum, headroom, footroom});
    beta[up] = step == headroom ? dual_.upper[up] : beta[up] + step;
    beta[down] = step == footroom ? dual_.lower[down] : beta[down] - step;
    note_bounds(up);
    note_bounds(down);
    return step;
  }

  // Returns the row with the largest gradient among those that can rise.
  [[gnu::flatten]] Index update_gradient(Scalar step, Scalar* up_row, Scalar* down_row) {
    Scalar *gradient = gradient_.data(), *barrier = up_barrier_.data(), *scores = scores_.data();
    Pack<Scalar> best = Pack<Scalar>::Constant(-kInfinity<Scalar>);
    for (Index i = 0, end = size_; i < end; i += kWidth<Scalar>) {
      const Pack<Scalar> updated =
          pack_at(gradient, i) - step * (pack_at(up_row, i) - pack_at(down_row, i));
      const Pack<Scalar> score = updated - pack_at(barrier, i);
      pack_at(gradient, i) = updated;
      pack_at(scores, i) = score;
      best = best.max(score);
    }
    return locate_largest(scores_, size_, best);
  }

  Dual<Scalar>& dual_;
  Team& team_;
  const Kernel<Scalar>& kernel_;
  RowCache<Scalar>& cache_;
  Index size_;
  Index padded_;
  MatrixOf<Scalar> points_;  // an odd number of blocks, or its columns would share cache sets
  RowMatrixOf<Scalar> source_;
  VectorOf<Scalar> gradient_;
  VectorOf<Scalar> up_barrier_;  // infinite where a bound forbids the move, else zero
  VectorOf<Scalar> down_barrier_;
  VectorOf<Scalar> scores_;  // of the rows, in the latest selection
  VectorOf<Scalar> diagonal_;
  Scalar least_curvature_;
};

}  // namespace

template <class Scalar>
Index take_pair_steps(Dual<Scalar>& dual, Index size, const Kernel<Scalar>& kernel,
                      RowCache<Scalar>& cache, double tolerance, Index max_steps, Team& team) {
  return PairStepper<Scalar>(dual, size, kernel, cache, team).run(tolerance, max_steps);
}

template Index take_pair_steps(Dual<float>&, Index, const Kernel<float>&, RowCache<float>&, double,
                               Index, Team&);
template Index take_pair_steps(Dual<double>&, Index, const Kernel<double>&, RowCache<double>&,
                               double, Index, Team&);

}  // namespace circlearn::smo
