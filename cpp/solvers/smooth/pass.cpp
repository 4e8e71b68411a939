#include "solvers/smooth/pass.hpp"

namespace circlearn::smooth {

// Some rows of one part, which one thread sums.
struct Share {
  Index part;
  Index begin;
  Index end;
};

namespace {

using features::kTileRows;
using features::load_lanes;

// Each share of the rows has a gradient of its own, and together they hold about this many values.
constexpr Index kMostShares = 64, kSharedValues = 4'000'000;
// Single-precision sums are moved to double precision after this many rows.
constexpr Index kFlushRows = 32 * kTileRows;

template <class Scalar, class Columns>
void load_tile(const Columns& columns, Index begin, Index end, Tile<Scalar>& tile) {
  for (Index column = 0; column < tile.cols(); ++column) {
    tile.col(column) = load_lanes<Scalar>(columns.col(column), begin, end);
  }
}

template <class Scalar>
Sums sum_share(const features::Design<Scalar>& design, const Loss& loss,
               const Examples<Scalar>& examples, const MatrixOf<Scalar>& raw_weights, Index models,
               const Share& share, Team& team) {
  const Index outputs = raw_weights.cols();
  const Index levels = design.size() - design.dense_size();
  Sums sums{Vector::Zero(models), Matrix::Zero(design.size(), outputs), Vector::Zero(levels)};
  typename features::Design<Scalar>::Cursor cursor(design);
  Tile<Scalar> scores(kTileRows, outputs);
  Tile<Scalar> targets(kTileRows, examples.targets.cols());
  Tile<Scalar> own(kTileRows, outputs / models);
  Lanes<Scalar> curvatures;
  MatrixOf<Scalar> dense(design.dense_size(), outputs);
  for (Index first = share.begin; first < share.end; first += kFlushRows) {
    dense.setZero();
    const Index end = std::min(first + kFlushRows, share.end);
    for (Index begin = first; begin < end; begin += kTileRows) {
      cursor.read({examples.table, begin, end});
      cursor.score(raw_weights, scores);
      load_tile(examples.targets, begin, end, targets);
      const Lanes<Scalar> weights = load_lanes<Scalar>(examples.weights, begin, end);
      for (Index model = models - 1; model >= 0; --model) {
        own = scores.middleCols(model * own.cols(), own.cols());
        sums.losses[model] += (weights * loss.differentiate(targets, own, curvatures)).sum();
        scores.middleCols(model * own.cols(), own.cols()) = own.colwise() * weights;
      }
      cursor.add_transposed(scores, dense, sums.gradient.bottomRows(levels));
      cursor.add_to_levels(weights * curvatures, sums.level_curvatures);
    }
    sums.gradient.topRows(dense.rows()) += dense.template cast<double>();
    team.poll();
  }
  return sums;
}

}  // namespace

template <class Scalar>
std::vector<Sums> sum_parts(const features::Design<Scalar>& design, const Loss& loss,
                            const Examples<Scalar>& examples, const MatrixView& weights,
                            Index models, Team& team) {
  const features::Bounds& bounds = examples.bounds;
  const Index rows = examples.table.rows();
  const Index parts = std::ssize(bounds) - 1;
  design.check(examples.table);
  features::check_bounds(bounds, rows);
  require(models > 0 && weights.cols() % models == 0 && examples.targets.rows() == rows &&
              examples.weights.size() == rows &&
              examples.targets.cols() == loss.target_columns(weights.cols() / models),
          "the targets or the weights do not fit the table");
  const MatrixOf<Scalar> raw = design.raw_weights(weights);
  const Index most =
      std::clamp<Index>(kSharedValues / std::max<Index>(raw.size(), 1), 1, kMostShares);
  const Index length =
      std::max(4 * design.task_rows(), kTileRows * ceil_div(rows, most * kTileRows));
  std::vector<Share> shares;
  for (Index part = 0; part < parts; ++part) {
    const Index end = bounds[part + 1];
    Index begin = bounds[part];
    do {
      shares.push_back({part, begin, std::min(begin + length, end)});
    } while ((begin += length) < end);
  }
  std::vector<Sums> found(shares.size());
  team.run(std::ssize(shares), [&](Index share) {
    found[share] = sum_share(design, loss, examples, raw, models, shares[share], team);
  });
  std::vector<Sums> result;
  for (std::size_t share = 0; share < shares.size(); ++share) {
    if (shares[share].part == std::ssize(result)) {
      result.push_back(std::move(found[share]));
      continue;
    }
    result.back().losses += found[share].losses;
    result.back().gradient += found[share].gradient;
    result.back().level_curvatures += found[share].level_curvatures;
  }
  team.run_if(raw.size() > 500, parts,
              [&](Index part) { design.whiten_gradients(result[part].gradient); });
  return result;
}

template std::vector<Sums> sum_parts(const features::Design<float>&, const Loss&,
                                     const Examples<float>&, const MatrixView&, Index, Team&);
template std::vector<Sums> sum_parts(const features::Design<double>&, const Loss&,
                                     const Examples<double>&, const MatrixView&, Index, Team&);

Derivatives differentiate(const Loss& loss, const MatrixView& scores, const MatrixView& targets,
                          Team& team) {
  const Index rows = scores.rows();
  require(scores.cols() > 0 && targets.rows() == rows &&
              targets.cols() == loss.target_columns(scores.cols()),
          "the targets do not fit the scores");
  Derivatives result{Vector(rows), Matrix(rows, scores.cols()), Vector(rows)};
  team.for_chunks(rows, 256 * kTileRows, [&](Index first, Index length) {
    Tile<double> slopes(kTileRows, scores.cols());
    Tile<double> wanted(kTileRows, targets.cols());
    Lanes<double> curvatures;
    for (Index begin = first; begin < first + length; begin += kTileRows) {
      const Index count = std::min(kTileRows, rows - begin);
      load_tile(scores, begin, rows, slopes);
      load_tile(targets, begin, rows, wanted);
      result.losses.segment(begin, count) =
          loss.differentiate(wanted, slopes, curvatures).head(count);
      result.slopes.middleRows(begin, count) = slopes.topRows(count);
      result.curvatures.segment(begin, count) = curvatures.head(count);
    }
  });
  return result;
}

}  // namespace circlearn::smooth
