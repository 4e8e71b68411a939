#include "solvers/smo/pair_steps.hpp"

#include "kernels/lanes.hpp"

namespace circlearn::smo {
namespace {

template <class Scalar>
constexpr Scalar kInfinity = std::numeric_limits<Scalar>::infinity();

// Coordinates that repay handing a piece of a kernel row to another thread.
constexpr Index kSharedValues = 100'000;

// Two registers at a time leave room for the running maxima and their positions.
template <class Scalar>
using Pack = Lanes<Scalar, 2>;
template <class Scalar>
constexpr Index kWidth = Pack<Scalar>::SizeAtCompileTime;

template <class Scalar>
auto pack_at(Scalar* values, Index first) {
  using Plain = Pack<std::remove_const_t<Scalar>>;
  using Viewed = std::conditional_t<std::is_const_v<Scalar>, const Plain, Plain>;
  return Eigen::Map<Viewed, Eigen::AlignedMax>(values + first);
}

template <class Scalar>
class RunningMax {
 public:
  void offer(const Pack<Scalar>& values) {
    where_ = (values > best_).select(positions_, where_);
    best_ = best_.max(values);
    positions_ += Scalar(kWidth<Scalar>);
  }
  [[nodiscard]] Scalar value() const { return best_.maxCoeff(); }
  [[nodiscard]] Index position() const {
    return static_cast<Index>((best_ == value()).select(where_, Scalar(0)).maxCoeff());
  }

 private:
  Pack<Scalar> best_ = Pack<Scalar>::Constant(-kInfinity<Scalar>);
  Pack<Scalar> where_ = Pack<Scalar>::Zero();
  Pack<Scalar> positions_ = Pack<Scalar>::NullaryExpr([](Index lane) { return Scalar(lane); });
};

template <class Scalar>
class PairStepper {
 public:
  PairStepper(Subproblem<Scalar>& problem, const Kernel<Scalar>& kernel, RowCache<Scalar>& cache,
              Team& team)
      : problem_(problem),
        team_(team),
        kernel_(kernel),
        cache_(cache),
        padded_(ceil_div(problem.size(), kLanes<Scalar>) * kLanes<Scalar>),
        points_(MatrixOf<Scalar>::Zero((padded_ / kLanes<Scalar> | 1) * kLanes<Scalar>,
                                       problem.points.cols())),
        source_(1, problem.points.cols()),
        slope_(VectorOf<Scalar>::Zero(padded_)),
        rise_block_(VectorOf<Scalar>::Constant(padded_, kInfinity<Scalar>)),
        fall_block_(rise_block_) {
    points_.topRows(problem.size()) = problem.points;
    slope_.head(problem.size()) = problem.slope.template cast<Scalar>();
    diagonal_ = kernel.diagonal(points_);
    least_curvature_ = std::max(diagonal_.head(problem.size()).maxCoeff(), Scalar(1e-20)) *
                       std::numeric_limits<Scalar>::epsilon();
    for (Index i = 0; i < problem.size(); ++i) note_bounds(i);
    cache.reset(problem.size(), padded_);
  }

  Index run(double tolerance, Index max_steps) {
    Extremes extremes = shift_slopes(0, diagonal_.data(), diagonal_.data());
    Index steps = 0;
    for (; steps < max_steps && extremes.violation >= tolerance; ++steps) {
      const Index rising = extremes.steepest;
      const Scalar* rising_row = row(rising);
      const Index falling = best_partner(rising, rising_row);
      if (falling < 0) break;
      const Scalar* falling_row = row(falling);
      const double step = move_pair(rising, falling, rising_row[falling]);
      extremes = shift_slopes(static_cast<Scalar>(step), rising_row, falling_row);
      if (steps % 64 == 63) team_.poll();
    }
    problem_.slope = slope_.head(problem_.size()).template cast<double>();
    return steps;
  }

 private:
  struct Extremes {
    Index steepest;
    Scalar violation;
  };

  const Scalar* row(Index i) {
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
    rise_block_[i] = problem_.beta[i] < problem_.upper[i] ? 0 : kInfinity<Scalar>;
    fall_block_[i] = problem_.beta[i] > problem_.lower[i] ? 0 : kInfinity<Scalar>;
  }

  // The row whose fall, against the rise of `rising`, gains the most; −1 if none gains.
  [[gnu::flatten]] Index best_partner(Index rising, const Scalar* rising_row) const {
    const Scalar top = slope_[rising];
    const Scalar own = diagonal_[rising];
    const Scalar least = least_curvature_;
    RunningMax<Scalar> gain;
    for (Index i = 0; i < padded_; i += kWidth<Scalar>) {
      const Pack<Scalar> drop =
          (top - pack_at(slope_.data(), i) - pack_at(fall_block_.data(), i)).max(Scalar(0));
      const Pack<Scalar> curvature =
          own + pack_at(diagonal_.data(), i) - 2 * pack_at(rising_row, i);
      gain.offer(drop.square() / curvature.max(least));
    }
    return gain.value() > 0 ? std::min(gain.position(), problem_.size() - 1) : -1;
  }

  double move_pair(Index rising, Index falling, Scalar cross) {
    Vector& beta = problem_.beta;
    const Scalar curvature = diagonal_[rising] + diagonal_[falling] - 2 * cross;
    const double headroom = problem_.upper[rising] - beta[rising];
    const double footroom = beta[falling] - problem_.lower[falling];
    const double free = (slope_[rising] - slope_[falling]) / std::max(curvature, least_curvature_);
    const double step = std::min({free, headroom, footroom});
    beta[rising] = step == headroom ? problem_.upper[rising] : beta[rising] + step;
    beta[falling] = step == footroom ? problem_.lower[falling] : beta[falling] - step;
    note_bounds(rising);
    note_bounds(falling);
    return step;
  }

  [[gnu::flatten]] Extremes shift_slopes(Scalar step, const Scalar* rising_row,
                                         const Scalar* falling_row) {
    RunningMax<Scalar> highest;
    Pack<Scalar> lowest = Pack<Scalar>::Constant(kInfinity<Scalar>);
    Scalar* slopes = slope_.data();
    const Scalar* rise_block = rise_block_.data();
    const Scalar* fall_block = fall_block_.data();
    for (Index i = 0, end = padded_; i < end; i += kWidth<Scalar>) {
      const Pack<Scalar> slope =
          pack_at(slopes, i) - step * (pack_at(rising_row, i) - pack_at(falling_row, i));
      pack_at(slopes, i) = slope;
      highest.offer(slope - pack_at(rise_block, i));
      lowest = lowest.min(slope + pack_at(fall_block, i));
    }
    return {std::min(highest.position(), problem_.size() - 1), highest.value() - lowest.minCoeff()};
  }

  Subproblem<Scalar>& problem_;
  Team& team_;
  const Kernel<Scalar>& kernel_;
  RowCache<Scalar>& cache_;
  Index padded_;
  MatrixOf<Scalar> points_;  // an odd number of blocks, or its columns would share cache sets
  RowMatrixOf<Scalar> source_;
  VectorOf<Scalar> slope_;
  VectorOf<Scalar> rise_block_;  // infinite where a bound forbids the move, else zero
  VectorOf<Scalar> fall_block_;
  VectorOf<Scalar> diagonal_;
  Scalar least_curvature_;
};

}  // namespace

template <class Scalar>
Index take_pair_steps(Subproblem<Scalar>& problem, const Kernel<Scalar>& kernel,
                      RowCache<Scalar>& cache, double tolerance, Index max_steps, Team& team) {
  return PairStepper<Scalar>(problem, kernel, cache, team).run(tolerance, max_steps);
}

template Index take_pair_steps(Subproblem<float>&, const Kernel<float>&, RowCache<float>&, double,
                               Index, Team&);
template Index take_pair_steps(Subproblem<double>&, const Kernel<double>&, RowCache<double>&,
                               double, Index, Team&);

}  // namespace circlearn::smo
