#include "additive/feature_term.hpp"

#include <span>

#include "support/cholesky.hpp"
#include "support/product.hpp"

namespace circlearn::newton {
namespace {

constexpr Index kAlwaysStored = 4'000'000;  // values, so 32 MB

Matrix gather(const MatrixView& columns, std::span<const std::int32_t> rows) {
  Matrix result(std::ssize(rows), columns.cols());
  for (Index column = 0; column < columns.cols(); ++column) {
    const double* values = columns.col(column).data();
    for (Index i = 0; i < result.rows(); ++i) result(i, column) = values[rows[i]];
  }
  return result;
}

}  // namespace

FeatureTerm::FeatureTerm(const FeatureMap& map, const Table& table, Rows rows, Team& team)
    : map_(&map), table_(&table), count_(std::ssize(rows)), rows_(std::move(rows)) {
  store_if_small(team);
}

FeatureTerm::FeatureTerm(const FeatureTerm& parent, const Rows& rows, Team& team)
    : map_(parent.map_), table_(parent.table_), count_(std::ssize(rows)) {
  if (parent.rows_.empty()) {
    stored_.resize(count_, size());
    team.run_if(stored_.size() > 50'000, size(),
                [&](Index column) { stored_.col(column) = parent.stored_.col(column)(rows); });
    return;
  }
  rows_.reserve(count_);
  for (const Index row : rows) rows_.push_back(parent.rows_[row]);
  store_if_small(team);
}

void FeatureTerm::store_if_small(Team& team) {
  const Index table_values = table_->phases.size() + table_->linear.size();
  if (count_ * size() > std::max(kAlwaysStored, table_values / 8)) return;
  stored_ = all_features(team);
  rows_ = Rows();
}

Matrix FeatureTerm::all_features(Team& team) const {
  Matrix result(count_, size());
  team.for_chunks(size() > 0 ? count_ : 0, chunk_rows(), [&](Index begin, Index count) {
    result.middleRows(begin, count) = features(begin, count);
  });
  return result;
}

Index FeatureTerm::chunk_rows() const {
  return std::clamp<Index>(1024 / (size() + 1), 4, 128) * 64;
}

Matrix FeatureTerm::raw_features(std::span<const std::int32_t> rows) const {
  return map_->raw_features(map_->reads_phases() ? gather(table_->phases, rows) : Matrix(),
                            map_->reads_linear() ? gather(table_->linear, rows) : Matrix());
}

Matrix FeatureTerm::features(Index begin, Index count) const {
  if (rows_.empty()) return stored_.middleRows(begin, count);
  Matrix raw = raw_features(std::span(rows_).subspan(begin, count));
  return map_->whitening() != nullptr ? multiply_columns(raw, *map_->whitening()) : std::move(raw);
}

void FeatureTerm::add_scores(const VectorView& weights, Vector& scores, Team& team) const {
  if (size() == 0) return;
  const bool whiten = !rows_.empty() && map_->whitening() != nullptr;
  const Vector used = whiten ? Vector(*map_->whitening() * weights) : Vector(weights);
  team.for_chunks(count_, chunk_rows(), [&](Index begin, Index count) {
    auto sums = scores.segment(begin, count);
    if (rows_.empty()) {
      sums.noalias() += stored_.middleRows(begin, count) * used;
    } else {
      sums.noalias() += raw_features(std::span(rows_).subspan(begin, count)) * used;
    }
  });
}

void FeatureTerm::set_load(const Vector& beta, Eigen::Ref<Vector> load, Team& team) const {
  if (size() == 0) return;
  if (rows_.empty()) {
    load = team.sum_chunks(
        count_, chunk_rows(), Vector(Vector::Zero(size())), [&](Index begin, Index count) {
          return Vector(stored_.middleRows(begin, count).transpose() * beta.segment(begin, count));
        });
    return;
  }
  const Index span = chunk_rows() * ceil_div(count_, 64 * chunk_rows());
  const Vector zero = Vector::Zero(map_->raw_size());
  const Vector raw = team.sum_chunks(count_, span, zero, [&](Index first, Index length) {
    Vector sum = zero;
    Rows support = nonzero_rows(beta.segment(first, length));
    const Vector loads = beta.segment(first, length)(support);
    for (std::int32_t& row : support) row = rows_[first + row];
    for (Index begin = 0; begin < loads.size(); begin += chunk_rows()) {
      const Index count = std::min(chunk_rows(), loads.size() - begin);
      sum.noalias() += raw_features(std::span(support).subspan(begin, count)).transpose() *
                       loads.segment(begin, count);
      team.poll();
    }
    return sum;
  });
  load = map_->whitening() != nullptr ? Vector(map_->whitening()->transpose() * raw) : raw;
}

void FeatureTerm::add_gram(Matrix& gram, Team& team) const {
  add_row_products(all_features(team), 1.0, gram, team);
}

}  // namespace circlearn::newton
