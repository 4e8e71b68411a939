// A categorical column: one weight for each level, and 0 for an unknown one. It is the model of
// one-hot columns, whose kernel is `level_weight` where two rows share a level.
#include "additive/collapsed.hpp"
#include "additive/lookup.hpp"
#include "additive/ridge.hpp"
#include "additive/terms.hpp"

namespace circlearn::additive {
namespace {

// Some of a category's levels. The entry for unknown values keeps the weight 0.
class Levels final : public Ridge<LookupBasis> {
 public:
  Levels(IntVector codes, double strength)
      : Ridge(codes.size() + 1, strength), codes_(std::move(codes)) {}

  void add_interpolated(const TermBasis& source, const VectorView& source_weights,
                        VectorSpan weights) const override {
    for_each_shared(source, [&](Index own, Index other) { weights[own] += source_weights[other]; });
  }
  void restrict_dual(const VectorView& dual, const TermBasis& target,
                     VectorSpan target_dual) const override {
    target_dual.setZero();
    for_each_shared(target, [&](Index own, Index other) { target_dual[other] = dual[own]; });
  }
  void spread_unknown(VectorSpan sums) const override { sums[count()] = 0.0; }
  [[nodiscard]] double unknown_score(const VectorView& /*weights*/) const override { return 0.0; }

  [[nodiscard]] std::shared_ptr<const LookupBasis> subset(const Rows& entries) const override {
    return std::make_shared<Levels>(codes_(entries), strength());
  }

  void add_gram(const Slots& slots, Matrix& gram) const override {
    for (Index j = 0; j < gram.rows(); ++j) {
      const double shared = slots[j] / 2 < count() ? kernel_scale() : 0.0;
      for (Index i = j; i < gram.rows(); ++i) gram(i, j) += slots[i] == slots[j] ? shared : 0.0;
    }
  }
  [[nodiscard]] double kernel_scale() const override { return 1 / strength(); }

  [[nodiscard]] bool is_diagonal() const override { return true; }
  [[nodiscard]] Smoother smoother(Vector totals) const override {
    totals[count()] = 0.0;
    totals = (totals.array() + strength()).inverse();
    return [inverses = std::move(totals)](VectorSpan dual) { dual.array() *= inverses.array(); };
  }

 private:
  // Calls visit(own entry, other entry) for the levels that both have, and for the unknown entry.
  template <class Visit>
  void for_each_shared(const TermBasis& other, const Visit& visit) const {
    const IntVector& others = static_cast<const Levels&>(other).codes_;
    for (Index i = 0, j = 0; i < codes_.size() && j < others.size();) {
      const std::int32_t own_code = codes_[i], other_code = others[j];
      if (own_code == other_code) visit(i, j);
      i += own_code <= other_code ? 1 : 0;
      j += other_code <= own_code ? 1 : 0;
    }
    visit(codes_.size(), others.size());
  }

  IntVector codes_;  // ascending
};

class Category final : public Term {
 public:
  Category(Index column, std::int32_t levels, double level_weight)
      : column_(column), levels_(levels), strength_(1 / level_weight) {}

  [[nodiscard]] BlockPtr block(const Table& table, const Rows& rows, int /*max_bits*/,
                               Team& team) const override {
    return block_on_grid(grid(0), table, rows, team)->subset(all_rows(std::ssize(rows)), team);
  }

  [[nodiscard]] BasisPtr grid(int /*bits*/) const override {
    IntVector codes(levels_);
    std::iota(codes.begin(), codes.end(), 0);
    return std::make_shared<Levels>(std::move(codes), strength_);
  }

  [[nodiscard]] BlockPtr block_on_grid(const BasisPtr& grid, const Table& table, const Rows& rows,
                                       Team& /*team*/) const override {
    Slots slots(rows.size());
    for (std::size_t i = 0; i < rows.size(); ++i) {
      const std::int32_t code = table.codes(rows[i], column_);
      slots[i] = 2 * (code == kUnknownLevel ? levels_ : code);
    }
    return std::make_shared<LookupBlock>(std::static_pointer_cast<const Levels>(grid),
                                         std::move(slots));
  }

  [[nodiscard]] Extent extent() const override { return {.weights = levels_}; }

  [[nodiscard]] SavedTerm save(const TermBasis& basis, const VectorView& weights,
                               const Rows* /*bends*/) const override {
    SavedTerm saved;
    saved.weights.setZero(levels_ + 1);
    grid(0)->add_interpolated(basis, weights, saved.weights);
    saved.weights.conservativeResize(levels_);
    return saved;
  }

  void add_predictions(const SavedView& saved, const Table& table, Index begin,
                       MatrixSpan scores) const override {
    const std::int32_t* codes = table.codes.col(column_).data() + begin;
    for (Index output = 0; output < scores.cols(); ++output) {
      const double* weights = saved.weights().col(output).data();
      for (Index i = 0; i < scores.rows(); ++i) {
        scores(i, output) += codes[i] == kUnknownLevel ? 0.0 : weights[codes[i]];
      }
    }
  }

 private:
  Index column_;
  std::int32_t levels_;
  double strength_;
};

}  // namespace

void add_categories(const KernelSpec& spec, const IntVectorView& levels, Terms& terms) {
  for (Index column = 0; column < levels.size(); ++column) {
    if (levels[column] == 0) continue;
    terms.push_back(std::make_unique<Category>(column, levels[column], spec.level_weight()));
  }
}

}  // namespace circlearn::additive
