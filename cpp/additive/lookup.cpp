#include "additive/lookup.hpp"

#include <bit>

#include "support/hints.hpp"

namespace circlearn::additive {
namespace {

// With more entries than this, each is fetched some rows before it is needed.
constexpr Index kCachedEntries = 500'000, kAhead = 96;

double negate_if_odd(double value, std::uint32_t slot) {
  return std::bit_cast<double>(std::bit_cast<std::uint64_t>(value) ^ (std::uint64_t{slot} << 63));
}

Slots slots_of(const Slots& slots, const Rows& rows) {
  Slots result(rows.size());
  for (std::size_t i = 0; i < rows.size(); ++i) result[i] = slots[rows[i]];
  return result;
}

// Renumbers entries with a bitmap and running counts, which stay in cache where an array would not.
class UsedEntries {
 public:
  UsedEntries(const Slots& slots, Index count) : bits_(count / 64 + 1), before_(bits_.size()) {
    bits_[0] = 1;
    for (const std::uint32_t slot : slots) bits_[slot / 128] |= bit(slot / 2);
    bits_.back() &= ~bit(count);
    list.reserve(std::min(count, std::ssize(slots) + 1));
    for (std::size_t word = 0; word < bits_.size(); ++word) {
      before_[word] = list.size();
      for (std::uint64_t bits = bits_[word]; bits != 0; bits &= bits - 1) {
        list.push_back(64 * word + std::countr_zero(bits));
      }
    }
  }

  [[nodiscard]] std::uint32_t rank(std::uint32_t entry) const {
    return before_[entry / 64] + std::popcount(bits_[entry / 64] & (bit(entry) - 1));
  }

  Rows list;

 private:
  static std::uint64_t bit(std::uint64_t entry) { return std::uint64_t{1} << (entry % 64); }

  std::vector<std::uint64_t> bits_;
  std::vector<std::uint32_t> before_;
};

}  // namespace

LookupBlock::LookupBlock(std::shared_ptr<const LookupBasis> basis, Slots slots, bool rounded)
    : basis_(std::move(basis)), slots_(std::move(slots)), rounded_(rounded) {
  const auto unknown = static_cast<std::uint32_t>(2 * basis_->count());
  if (!slots_.empty() &&
      VectorOf<std::uint32_t>::Map(slots_.data(), std::ssize(slots_)).maxCoeff() == unknown) {
    unknown_ = rows_where(0, std::ssize(slots_), [&](Index row) { return slots_[row] == unknown; });
  }
}

BlockPtr LookupBlock::subset(const Rows& rows, Team& /*team*/) const {
  Slots slots = slots_of(slots_, rows);
  const UsedEntries used(slots, basis_->count());
  if (std::ssize(used.list) == basis_->count()) {
    return std::make_shared<LookupBlock>(basis_, std::move(slots));
  }
  for (std::uint32_t& slot : slots) slot = 2 * used.rank(slot >> 1) + (slot & 1);
  return std::make_shared<LookupBlock>(basis_->subset(used.list), std::move(slots));
}

Rows LookupBlock::used_entries(const Rows& rows) const {
  return UsedEntries(slots_of(slots_, rows), basis_->count()).list;
}

void LookupBlock::add_scores(const VectorView& weights, Vector& scores, Team& team) const {
  team.for_chunks(std::ssize(slots_), 8192, [&](Index begin, Index count) {
    const double* values = weights.data();
    const std::uint32_t* slots = slots_.data() + begin;
    double* __restrict sums = scores.data() + begin;
    Index i = 0;
    for (; weights.size() > kCachedEntries && i + kAhead < count; ++i) {
      prefetch(values + (slots[i + kAhead] >> 1));
      sums[i] += negate_if_odd(values[slots[i] >> 1], slots[i]);
    }
    for (; i < count; ++i) sums[i] += negate_if_odd(values[slots[i] >> 1], slots[i]);
  });
  if (unknown_.empty()) return;
  const double correction = basis_->unknown_score(weights) - weights[basis_->count()];
  for (const Index i : unknown_) scores[i] += correction;
}

void LookupBlock::add_sums(const Vector& beta, VectorSpan sums, Team& /*team*/) const {
  double* __restrict into = sums.data();
  const std::uint32_t* slots = slots_.data();
  Index i = 0;
  for (; sums.size() > kCachedEntries && i + kAhead < beta.size(); ++i) {
    // Most rows have β = 0. Their zero goes to one of the first entries, which are in cache.
    const auto entry_of = [&](Index row) {
      return (slots[row] >> 1) & (63U | (0U - std::uint32_t{beta[row] != 0}));
    };
    prefetch(into + entry_of(i + kAhead));
    into[entry_of(i)] += negate_if_odd(beta[i], slots[i]);
  }
  for (; i < beta.size(); ++i) into[slots[i] >> 1] += negate_if_odd(beta[i], slots[i]);
}

void LookupBlock::add_gram(Matrix& gram, Team& team) const {
  basis_->add_gram(slots_, gram);
  team.poll();
}

Vector LookupBlock::totals(const Vector& row_weights) const {
  Vector result = Vector::Zero(basis_->size());
  for (Index i = 0; i < row_weights.size(); ++i) result[entry(i)] += row_weights[i];
  return result;
}

}  // namespace circlearn::additive
