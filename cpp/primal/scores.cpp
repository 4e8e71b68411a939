#include "primal/scores.hpp"

#include <array>
#include <cmath>
#include <cstring>

#include "kernels/circle.hpp"
#include "primal/half_waves.hpp"
#include "primal/wave_shape.hpp"

namespace circlearn::primal {
namespace {

constexpr Index kBlock = 256;
// Multiply-adds in one task for a thread.
constexpr Index kTaskWork = 131'072;

using Block = std::array<double, kBlock>;

// Consecutive rows of every pair's scores.
struct Window {
  Matrix& scores;
  Index begin;
  Index count;

  [[nodiscard]] double* of(Index pair) const { return &scores(begin, pair); }

  void add(Index pair, double weight, const double* __restrict values) const {
    double* __restrict out = of(pair);
    for (Index i = 0; i < count; ++i) out[i] += weight * values[i];
  }
};

// The linear part, to which add_angle(angle, phases, window) adds each periodic column.
template <class AddAngle>
Matrix sum_columns(const Table& table, const LinearPart& linear, Index work_per_angle, Team& team,
                   const AddAngle& add_angle) {
  const Index pairs = linear.intercepts.size();
  require(linear.weights.rows() == pairs && linear.weights.cols() == table.linear.cols(),
          "coef_ does not match intercept_ and the linear columns");
  Matrix scores(table.rows(), pairs);
  const Index work = 1 + pairs * (table.linear.cols() + table.phases.cols() * work_per_angle);
  const Index chunk =
      std::clamp<Index>(64 * kTaskWork / work, 1, kBlock) * ceil_div(kTaskWork, work * kBlock);
  team.for_chunks(table.rows(), chunk, [&](Index first, Index rows) {
    for (Index begin = first; begin < first + rows; begin += kBlock) {
      const Window window{scores, begin, std::min(kBlock, first + rows - begin)};
      for (Index pair = 0; pair < pairs; ++pair) {
        std::fill_n(window.of(pair), window.count, linear.intercepts[pair]);
        for (Index j = 0; j < table.linear.cols(); ++j) {
          window.add(pair, linear.weights(pair, j), table.linear.col(j).data() + begin);
        }
      }
      for (Index angle = 0; angle < table.phases.cols(); ++angle) {
        const double* phases = table.phases.col(angle).data() + begin;
        if (!all_unknown(phases, window.count)) add_angle(angle, phases, window);
      }
    }
  });
  return scores;
}

// Searches for all rows in step, so that their cache misses overlap.
void add_pieces(const double* pieces, Index stride, Index size, const double* phases, Index count,
                double* scores) {
  Block positions;
  std::array<Index, kBlock> found;
  for (Index i = 0; i < count; ++i) {
    positions[i] = FoldedAngle(phases[i]).position();
    found[i] = 0;
  }
  for (Index left = size; left > 1; left -= left / 2) {
    const Index jump = left / 2 * stride;
    for (Index i = 0; i < count; ++i) {
      found[i] += static_cast<Index>(pieces[found[i] + jump] <= positions[i]) * jump;
    }
  }
  for (Index i = 0; i < count; ++i) {
    Piece piece;
    std::memcpy(&piece, pieces + found[i], sizeof piece);
    if (!std::isnan(phases[i])) scores[i] += piece(FoldedAngle(phases[i]));
  }
}

}  // namespace

Matrix fourier_scores(const Table& table, const RowMatrixView& series, const LinearPart& linear,
                      Team& team) {
  const Index harmonics = series.cols() / std::max<Index>(2 * table.phases.cols(), 1);
  require(series.rows() == linear.intercepts.size() &&
              (harmonics > 0 || table.phases.cols() == 0) &&
              series.cols() == 2 * harmonics * table.phases.cols(),
          "the harmonics' weights do not match intercept_ and the periodic columns");
  const auto add_angle = [&](Index angle, const double* phases, const Window& window) {
    Matrix waves(window.count, 2 * harmonics);
    write_harmonics(phases, waves);
    for (Index pair = 0; pair < series.rows(); ++pair) {
      for (Index wave = 0; wave < waves.cols(); ++wave) {
        window.add(pair, series(pair, angle * waves.cols() + wave), waves.col(wave).data());
      }
    }
  };
  return sum_columns(table, linear, 4 * harmonics, team, add_angle);
}

Matrix wave_scores(const Table& table, const Waves& waves, const LinearPart& linear, Team& team) {
  const Index pairs = linear.intercepts.size(), angles = table.phases.cols();
  for (const RowMatrixView* values : {&waves.amplitudes, &waves.peaks, &waves.asymmetries}) {
    require(values->rows() == pairs && values->cols() == angles,
            "amplitudes_, peaks_ and asymmetries_ must be pairs by periodic columns");
  }
  if (waves.cosine) {
    RowMatrix series(pairs, 2 * angles);
    for (Index pair = 0; pair < pairs; ++pair) {
      for (Index angle = 0; angle < angles; ++angle) {
        const double radians = 2 * std::numbers::pi * waves.peaks(pair, angle);
        series(pair, 2 * angle) = waves.amplitudes(pair, angle) * std::cos(radians);
        series(pair, 2 * angle + 1) = waves.amplitudes(pair, angle) * std::sin(radians);
      }
    }
    return fourier_scores(table, series, linear, team);
  }
  const auto add_angle = [&](Index angle, const double* phases, const Window& window) {
    for (Index pair = 0; pair < pairs; ++pair) {
      const double peak = waves.peaks(pair, angle), amplitude = waves.amplitudes(pair, angle);
      const double asymmetry = waves.asymmetries(pair, angle);
      require(asymmetry > 0 && asymmetry < 1, "asymmetries_ must lie between 0 and 1");
      const Sawtooth<double> wave(peak - std::floor(peak), asymmetry);
      double* const out = window.of(pair);
      for (Index i = 0; i < window.count; ++i) out[i] += amplitude * wave(phases[i]).value;
    }
  };
  return sum_columns(table, linear, 4, team, add_angle);
}

Matrix piecewise_scores(const Table& table, const RowMatrixView& pieces, const Bounds& bounds,
                        const LinearPart& linear, Team& team) {
  const Index pairs = linear.intercepts.size(), angles = table.phases.cols();
  require(pieces.cols() == Piece::kSize && bounds.size() == pairs * angles + 1,
          "pieces_ does not match intercept_ and the periodic columns");
  const auto add_angle = [&](Index angle, const double* phases, const Window& window) {
    for (Index pair = 0; pair < pairs; ++pair) {
      const Index first = bounds[pair * angles + angle], end = bounds[pair * angles + angle + 1];
      require(0 <= first && first < end && end <= pieces.rows(), "piece_bounds_ is out of range");
      add_pieces(pieces.row(first).data(), pieces.outerStride(), end - first, phases, window.count,
                 window.of(pair));
    }
  };
  return sum_columns(table, linear, 64, team, add_angle);
}

}  // namespace circlearn::primal
