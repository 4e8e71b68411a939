#include "additive/dense.hpp"

#include "additive/collapsed.hpp"
#include "support/cholesky.hpp"
#include "support/product.hpp"

namespace circlearn::additive {
namespace {

// The features are stored when small, and otherwise made anew in chunks. Whitening them costs
// more than making them, so a block for a single pass whitens the weights instead.
class DenseBlock final : public Block {
 public:
  enum class Use : std::uint8_t { kRepeated, kOnePass };

  DenseBlock(const DenseTerm& term, const Table& table, Rows rows, Use use, Team& team)
      : term_(term), table_(table), count_(std::ssize(rows)), rows_(std::move(rows)) {
    const Index table_values = table.phases.size() + table.linear.size();
    if (count_ * term.size() > std::max(kStoredValues, table_values / 8)) return;
    const bool whiten = use == Use::kRepeated && whitening_ != nullptr;
    stored_ = every_row(whiten, team);
    rows_ = Rows();
    if (whiten) whitening_ = nullptr;
  }

  DenseBlock(const DenseBlock& parent, const Rows& rows, Team& team)
      : term_(parent.term_),
        table_(parent.table_),
        count_(std::ssize(rows)),
        whitening_(nullptr),
        stored_(count_, parent.stored_.cols()) {
    team.run_if(stored_.size() > 50'000, stored_.cols(),
                [&](Index column) { stored_.col(column) = parent.stored_.col(column)(rows); });
    if (parent.whitening_) stored_ = multiply_columns(stored_, *parent.whitening_);
  }

  [[nodiscard]] BasisPtr basis() const override { return term_.grid(0); }

  [[nodiscard]] BlockPtr subset(const Rows& rows, Team& team) const override {
    if (rows_.empty()) return std::make_shared<DenseBlock>(*this, rows, team);
    Rows chosen(rows.size());
    for (std::size_t i = 0; i < rows.size(); ++i) chosen[i] = rows_[rows[i]];
    return std::make_shared<DenseBlock>(term_, table_, std::move(chosen), Use::kRepeated, team);
  }

  void add_scores(const VectorView& weights, Vector& scores, Team& team) const override {
    const Vector used = whitening_ ? Vector(*whitening_ * weights) : Vector(weights);
    team.for_chunks(count_, chunk_, [&](Index begin, Index count) {
      if (rows_.empty()) {
        scores.segment(begin, count).noalias() += stored_.middleRows(begin, count) * used;
      } else {
        scores.segment(begin, count).noalias() += held_rows(begin, count) * used;
      }
    });
  }

  void add_sums(const Vector& beta, VectorSpan sums, Team& team) const override {
    const Index span = chunk_ * ceil_div(count_, 64 * chunk_);
    const Vector zero = Vector::Zero(held_size());
    const Vector held = team.sum_chunks(count_, span, zero, [&](Index first, Index length) {
      const auto own = beta.segment(first, length);
      if (rows_.empty()) return Vector(stored_.middleRows(first, length).transpose() * own);
      Vector sum = zero;
      Rows support = nonzero_rows(own);
      const Vector factors = own(support);
      for (std::int32_t& row : support) row = rows_[first + row];
      for (Index begin = 0; begin < factors.size(); begin += chunk_) {
        const Index count = std::min(chunk_, factors.size() - begin);
        sum.noalias() += term_.raw_features(table_, {begin, count, support.data()}).transpose() *
                         factors.segment(begin, count);
        team.poll();
      }
      return sum;
    });
    sums += whitening_ ? Vector(whitening_->transpose() * held) : held;
  }

  void add_gram(Matrix& gram, Team& team) const override {
    add_row_products(every_row(whitening_ != nullptr, team), 1.0, gram, team);
  }

  [[nodiscard]] double kernel_scale() const override {
    const Index sample = std::min<Index>(count_, 64);
    return dense_rows(0, sample).squaredNorm() / static_cast<double>(sample);
  }

  [[nodiscard]] Matrix dense_rows(Index begin, Index count) const override {
    return whitening_ ? multiply_columns(held_rows(begin, count), *whitening_)
                      : held_rows(begin, count);
  }
  [[nodiscard]] bool has_dear_rows() const override { return term_.whitening() != nullptr; }

 private:
  [[nodiscard]] Index held_size() const { return whitening_ ? whitening_->rows() : term_.size(); }

  [[nodiscard]] Matrix held_rows(Index begin, Index count) const {
    if (rows_.empty()) return stored_.middleRows(begin, count);
    return term_.raw_features(table_, {begin, count, rows_.data()});
  }

  [[nodiscard]] Matrix every_row(bool whiten, Team& team) const {
    Matrix result(count_, whiten ? term_.size() : held_size());
    team.for_chunks(count_, chunk_, [&](Index begin, Index count) {
      result.middleRows(begin, count) = whiten ? dense_rows(begin, count) : held_rows(begin, count);
    });
    return result;
  }

  const DenseTerm& term_;
  const Table& table_;
  Index count_;
  Index chunk_ = dense_chunk(term_.size());
  const MatrixView* whitening_ = term_.whitening();  // null once nothing is left to whiten
  Rows rows_;                                        // of the table; empty once they are stored
  Matrix stored_;
};

}  // namespace

BlockPtr DenseTerm::block(const Table& table, const Rows& rows, int /*max_bits*/,
                          Team& team) const {
  return std::make_shared<DenseBlock>(*this, table, rows, DenseBlock::Use::kRepeated, team);
}

BasisPtr DenseTerm::grid(int /*bits*/) const { return std::make_shared<Ridge<TermBasis>>(size()); }

BlockPtr DenseTerm::block_on_grid(const BasisPtr& /*grid*/, const Table& table, const Rows& rows,
                                  Team& team) const {
  return std::make_shared<DenseBlock>(*this, table, rows, DenseBlock::Use::kOnePass, team);
}

SavedTerm DenseTerm::save(const TermBasis& /*basis*/, const VectorView& weights,
                          const Rows* /*bends*/) const {
  SavedTerm saved;
  saved.weights = whitening_ ? Vector(*whitening_ * weights) : Vector(weights);
  return saved;
}

void DenseTerm::add_predictions(const SavedView& saved, const Table& table, Index begin,
                                MatrixSpan scores) const {
  scores += multiply_columns(raw_features(table, {begin, scores.rows()}),
                             saved.weights().topRows(raw_size_));
}

}  // namespace circlearn::additive
