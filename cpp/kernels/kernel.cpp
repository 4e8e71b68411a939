#include "kernels/kernel.hpp"

#include "kernels/circle.hpp"
#include "kernels/formulas.hpp"

namespace circlearn {
namespace {

// `targets` holds at least one block. A ragged end is covered by a block that overlaps the last.
template <class Scalar, class Formula>
[[gnu::flatten, gnu::noinline]] void fill_blocks(const Formula formula,
                                                 const typename Kernel<Scalar>::Targets& targets,
                                                 const typename Kernel<Scalar>::Sources& sources,
                                                 typename Kernel<Scalar>::Tile tile) {
  using Block = typename Formula::Block;
  for (Index next = 0; next < targets.rows(); next += Block::SizeAtCompileTime) {
    const Index first = std::min<Index>(next, targets.rows() - Block::SizeAtCompileTime);
    for (Index j = 0; j < sources.rows(); ++j) {
      const Cursor<Block> cursor{targets.data() + first, targets.outerStride(),
                                 sources.data() + j * sources.outerStride()};
      Eigen::Map<Block>(&tile(first, j)) = formula(cursor);
    }
  }
  for (Index j = 0; j < sources.rows(); ++j) formula.finish(&tile(0, j), targets.rows());
}

}  // namespace

Matrix embed(const KernelSpec& spec, const MatrixView& phases, const MatrixView& linear,
             const CodesView& codes) {
  require(phases.cols() == spec.angles, "the table does not have the kernel's angles");
  require(codes.cols() == spec.categories, "the table does not have the kernel's categories");
  Matrix points(phases.rows(), spec.angle_coordinates() + linear.cols() + codes.cols());
  if (spec.wave == Wave::kCosine) {
    for (Index column = 0; column < spec.angles; ++column) {
      unit_circle(phases.col(column).data(), phases.rows(), points.col(2 * column).data(),
                  points.col(2 * column + 1).data());
    }
  } else {
    points.leftCols(spec.angles) = phases;
  }
  points.middleCols(spec.angle_coordinates(), linear.cols()) = linear * (spec.ranked ? 0.5 : 1.0);
  if (spec.widths) {
    require(spec.widths->shares.size() == spec.angles + linear.cols() + codes.cols(),
            "the kernel's widths do not fit the table");
    for (Index column = 0; column < linear.cols(); ++column) {
      const double share = spec.widths->shares[spec.angles + column];
      points.col(spec.angle_coordinates() + column) *=
          spec.wave == Wave::kCosine ? std::sqrt(share) : share;
    }
  }
  if (codes.cols() > 0) points.rightCols(codes.cols()) = codes.cast<double>();
  return points;
}

Vector kernel_origin(const KernelSpec& spec, const MatrixView& points) {
  const Index movable =
      spec.uses_dot_product() ? spec.angle_coordinates() : points.cols() - spec.categories;
  Vector origin = Vector::Zero(points.cols());
  for (Index column = 0; column < movable; ++column) {
    const auto values = points.col(column).array();
    const Index known = std::max<Index>((!values.isNaN()).count(), 1);
    origin[column] = values.isNaN().select(0.0, values).sum() / static_cast<double>(known);
  }
  return origin;
}

template <class Scalar>
void Kernel<Scalar>::fill(const Targets& targets, const Sources& sources, Tile tile) const {
  if (targets.rows() < kLanes<Scalar> && sources.rows() >= kLanes<Scalar>) {
    MatrixOf<Scalar> transposed(sources.rows(), targets.rows());
    fill(sources, targets, transposed);
    tile = transposed.transpose();
    return;
  }
  if (targets.rows() < kLanes<Scalar>) {
    MatrixOf<Scalar> padded = MatrixOf<Scalar>::Zero(kLanes<Scalar>, targets.cols());
    MatrixOf<Scalar> values(kLanes<Scalar>, sources.rows());
    padded.topRows(targets.rows()) = targets;
    fill(padded, sources, values);
    tile = values.topRows(targets.rows());
    return;
  }
  const auto apply = [&]<class W>(W /*wave*/) {
    const Index linear = targets.cols() - spec_->angle_coordinates() - spec_->categories;
    if (spec_->widths) {
      fill_blocks<Scalar>(WidthsFormula<Scalar, W>(*spec_, *spec_->widths, linear, gaps_), targets,
                          sources, tile);
    } else if (spec_->profile == Profile::kJoint) {
      fill_blocks<Scalar>(JointFormula<Scalar, W>(*spec_, linear, gaps_), targets, sources, tile);
    } else {
      fill_blocks<Scalar>(SummedFormula<Scalar, W>(*spec_, linear, gaps_), targets, sources, tile);
    }
  };
  spec_->wave == Wave::kCosine ? apply(CosineWave{}) : apply(TriangleWave{});
}

template <class Scalar>
VectorOf<Scalar> Kernel<Scalar>::diagonal(const Targets& points) const {
  // A point's angles are all at distance zero from themselves, so only their gaps matter.
  const Index first_code = points.cols() - spec_->categories;
  MatrixOf<Scalar> gaps = points * Scalar(0);
  if (spec_->profile != Profile::kJoint) {  // an unknown level does not match even itself
    gaps.rightCols(spec_->categories) = points.rightCols(spec_->categories).cwiseMin(Scalar(0));
  }
  VectorOf<Scalar> result(points.rows());
  fill(gaps, RowMatrixOf<Scalar>::Zero(1, points.cols()), result);
  if (!spec_->uses_dot_product()) return result;
  for (Index column = spec_->angle_coordinates(); column < first_code; ++column) {
    result += points.col(column).cwiseAbs2();
  }
  return result;
}

template <class Scalar>
void Kernel<Scalar>::add_products(const Targets& targets, const Sources& sources,
                                  const VectorOf<Scalar>& weights, Eigen::Ref<Vector> sums,
                                  Team& team) const {
  const Index work = targets.size() * sources.rows();
  const Index chunk = kTileRows * std::clamp<Index>(1024 / (sources.rows() + 1), 1, 8);
  team.run_if(work > 1'000'000, ceil_div(targets.rows(), chunk), [&](Index task) {
    // A copy is aligned and free of the cache conflicts that a long column stride brings.
    MatrixOf<Scalar> block = MatrixOf<Scalar>::Zero(kTileRows, targets.cols());
    Eigen::Matrix<Scalar, kTileRows, kTileColumns> tile;
    const Index end = std::min((task + 1) * chunk, targets.rows());
    for (Index first = task * chunk; first < end; first += kTileRows) {
      const Index rows = std::min(kTileRows, end - first);
      block.topRows(rows) = targets.middleRows(first, rows);
      for (Index begin = 0; begin < sources.rows(); begin += kTileColumns) {
        const Index count = std::min(kTileColumns, sources.rows() - begin);
        fill(block, sources.middleRows(begin, count), tile.leftCols(count));
        Eigen::Matrix<Scalar, kTileRows, 1> part = tile.col(0) * weights[begin];
        for (Index j = 1; j < count; ++j) part += tile.col(j) * weights[begin + j];
        sums.segment(first, rows) += part.head(rows).template cast<double>();
        if (begin % 1024 == 1024 - kTileColumns) team.poll();
      }
    }
  });
}

template class Kernel<float>;
template class Kernel<double>;

RowMatrix kernel_matrix(const KernelSpec& spec, const Table& rows, const Table& columns,
                        Team& team) {
  require(rows.linear.cols() == columns.linear.cols(), "the tables have different columns");
  RowMatrix result(rows.rows(), columns.rows());
  const RowMatrix sources = embed(spec, rows.phases, rows.linear, rows.codes);
  const Matrix targets = embed(spec, columns.phases, columns.linear, columns.codes);
  const Kernel<double> kernel(spec, sources.hasNaN() || targets.hasNaN());
  const Index chunk = std::clamp<Index>(200'000 / (targets.size() + 1), 32, 4096);
  team.for_chunks(rows.rows(), chunk, [&](Index begin, Index count) {
    Eigen::Map<Matrix> tile(result.row(begin).data(), result.cols(), count);
    kernel.fill(targets, sources.middleRows(begin, count), tile);
    require_finite(tile.data(), tile.size());
  });
  return result;
}

}  // namespace circlearn
