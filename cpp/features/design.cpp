#include "features/design.hpp"

#include "support/cholesky.hpp"

namespace circlearn::features {
namespace {

constexpr Index kGramRows = 512;
constexpr float kRoundings = 32;

}  // namespace

template <class Scalar>
Design<Scalar>::Design(std::vector<std::unique_ptr<const Term<Scalar>>> terms, IntMatrix lookups,
                       Index columns)
    : terms_(std::move(terms)), lookups_(std::move(lookups)), columns_(columns) {
  require(lookups_.cols() == 2 && (lookups_.array() >= 0).all() &&
              (lookups_.col(0).array() < columns).all(),
          "a lookup is out of range");
  for (const auto& term : terms_) dense_size_ += term->size();
  size_ = dense_size_ + lookups_.col(1).template cast<Index>().sum();
}

template <class Scalar>
template <class Visit>
void Design<Scalar>::for_each_term(const Visit& visit) const {
  Index first = 0;
  for (const auto& term : terms_) {
    visit(*term, first, term->size());
    first += term->size();
  }
}

template <class Scalar>
void Design<Scalar>::Cursor::read(const TileRows<Scalar>& rows) {
  design_.for_each_term([&](const Term<Scalar>& term, Index first, Index size) {
    term.write(rows, columns_of(raw_, first, size), scratch_);
  });
  Index first = 0;
  for (Index lookup = 0; lookup < slots_.cols(); ++lookup) {
    const Lanes<Scalar> levels = rows.column(design_.lookups_(lookup, 0));
    const Index count = design_.lookups_(lookup, 1);
    for (Index i = 0; i < kTileRows; ++i) {
      const bool known =
          levels[i] >= 0 && static_cast<double>(levels[i]) < static_cast<double>(count);
      slots_(i, lookup) = known ? first + static_cast<Index>(levels[i]) : -1;
    }
    first += count;
  }
}

template <class Scalar>
void Design<Scalar>::Cursor::score(const MatrixOf<Scalar>& weights, Tile<Scalar>& scores) const {
  scores.matrix().noalias() = raw_.matrix() * weights.topRows(raw_.cols());
  for (Index entry = 0; entry < slots_.size(); ++entry) {
    if (slots_(entry) < 0) continue;
    scores.row(entry % kTileRows) += weights.row(raw_.cols() + slots_(entry)).array();
  }
}

template <class Scalar>
void Design<Scalar>::Cursor::add_transposed(const Tile<Scalar>& slopes,
                                            Eigen::Ref<MatrixOf<Scalar>> dense,
                                            Eigen::Ref<Matrix> looked_up) const {
  dense.noalias() += raw_.matrix().transpose() * slopes.matrix();
  for (Index output = 0; output < slopes.cols(); ++output) {
    add_to_levels(slopes.col(output), looked_up.col(output));
  }
}

template <class Scalar>
void Design<Scalar>::Cursor::add_to_levels(const Lanes<Scalar>& values,
                                           Eigen::Ref<Vector> looked_up) const {
  for (Index entry = 0; entry < slots_.size(); ++entry) {
    if (slots_(entry) >= 0) looked_up[slots_(entry)] += values[entry % kTileRows];
  }
}

template <class Scalar>
MatrixOf<Scalar> Design<Scalar>::raw_weights(const MatrixView& weights) const {
  require(weights.rows() == size_ && weights.cols() > 0, "the weights do not fit the terms");
  MatrixOf<Scalar> raw = weights.cast<Scalar>();
  for_each_term([&](const Term<Scalar>& term, Index first, Index size) {
    term.to_raw_weights(raw.middleRows(first, size));
  });
  return raw;
}

template <class Scalar>
void Design<Scalar>::whiten_gradients(Eigen::Ref<Matrix> gradients) const {
  MatrixOf<Scalar> dense = gradients.topRows(dense_size_).template cast<Scalar>();
  for_each_term([&](const Term<Scalar>& term, Index first, Index size) {
    term.whiten_gradients(dense.middleRows(first, size));
  });
  gradients.topRows(dense_size_) = dense.template cast<double>();
}

template <class Scalar>
Matrix Design<Scalar>::scores(const Coordinates<Scalar>& table, const MatrixView& weights,
                              Team& team) const {
  check(table);
  const MatrixOf<Scalar> raw = raw_weights(weights);
  Matrix result(table.rows(), raw.cols());
  team.for_chunks(table.rows(), 4 * task_rows(), [&](Index first, Index count) {
    Cursor cursor(*this);
    Tile<Scalar> tile(kTileRows, raw.cols());
    for (Index begin = first; begin < first + count; begin += kTileRows) {
      const TileRows<Scalar> rows{table, begin, first + count};
      cursor.read(rows);
      cursor.score(raw, tile);
      result.middleRows(begin, rows.count()) = tile.topRows(rows.count()).template cast<double>();
    }
  });
  return result;
}

template <class Scalar>
MatrixOf<Scalar> Design<Scalar>::features(const Coordinates<Scalar>& table, Team& team) const {
  check(table);
  MatrixOf<Scalar> result(table.rows(), dense_size_);
  team.for_chunks(table.rows(), std::max<Index>(task_rows(), 512), [&](Index first, Index count) {
    Cursor cursor(*this);
    for (Index begin = first; begin < first + count; begin += kTileRows) {
      const TileRows<Scalar> rows{table, begin, first + count};
      cursor.read(rows);
      result.middleRows(begin, rows.count()) = cursor.raw().topRows(rows.count());
    }
    for_each_term([&](const Term<Scalar>& term, Index column, Index size) {
      term.whiten_features(result.block(first, column, count, size));
    });
  });
  return result;
}

template <class Scalar>
std::vector<MatrixOf<Scalar>> Design<Scalar>::grams(const Coordinates<Scalar>& table,
                                                    const VectorView& curvatures,
                                                    const Bounds& bounds, Team& team) const {
  require(curvatures.size() == table.rows(), "each row needs a curvature");
  check_bounds(bounds, table.rows());
  std::vector<MatrixOf<Scalar>> sums(bounds.size() - 1);
  team.run_if(table.rows() * dense_size_ > 20'000, std::ssize(sums), [&](Index part) {
    sums[part].setZero(dense_size_, dense_size_);
    for (Index begin = bounds[part]; begin < bounds[part + 1]; begin += kGramRows) {
      const Index count = std::min(kGramRows, bounds[part + 1] - begin);
      const VectorOf<Scalar> roots = curvatures.segment(begin, count).cwiseSqrt().cast<Scalar>();
      const MatrixOf<Scalar> scaled =
          (roots.asDiagonal() * features(table.middleRows(begin, count), team)).transpose();
      add_row_products<Scalar>(scaled, 1, sums[part], team);
    }
    // Rounding in the sums must not make them indefinite.
    sums[part].diagonal() *= 1 + kRoundings * std::numeric_limits<Scalar>::epsilon();
  });
  return sums;
}

template class Design<float>;
template class Design<double>;

}  // namespace circlearn::features
