#include "support/distinct.hpp"

#include <algorithm>
#include <numeric>

namespace circlearn {
namespace {

// An open-addressed set. An empty cell holds 0, which therefore needs no cell of its own.
class KeySet {
 public:
  explicit KeySet(Index limit)
      : bits_(std::bit_width(static_cast<std::uint64_t>(limit)) + 2),
        keys_(std::size_t{1} << bits_) {}

  [[nodiscard]] std::size_t cells() const { return keys_.size(); }

  [[nodiscard]] std::size_t find(std::uint32_t key) const {
    std::size_t cell = (key * 0x9E3779B97F4A7C15ULL) >> (64 - bits_);
    while (keys_[cell] != key && (keys_[cell] != 0 || cell == 0)) cell = (cell + 1) & (cells() - 1);
    return cell;
  }

  bool insert(std::uint32_t key) {
    std::uint32_t& held = keys_[find(key)];
    return held != key && (held = key, true);
  }

 private:
  int bits_;
  std::vector<std::uint32_t> keys_;
};

constexpr std::uint32_t kSmallPiece = 24;

// Orders (value << 32 | row) keys by their top bits, until only small pieces are left unsorted.
void partition_by_radix(std::uint64_t* keys, Index count, int bits_left) {
  if (bits_left == 0 || count <= kSmallPiece) return;
  // A long run is cut into pieces that fit the cache, and those into about one key each.
  const int wanted = std::bit_width(static_cast<std::uint64_t>(count));
  const int bits = std::min(bits_left, wanted > 16 ? 8 : wanted);
  const int shift = 32 + bits_left - bits;
  const std::uint64_t mask = (std::uint64_t{1} << bits) - 1;
  std::vector<std::uint32_t> ends(mask + 1);
  for (Index i = 0; i < count; ++i) ++ends[(keys[i] >> shift) & mask];
  const std::uint32_t largest = std::ranges::max(ends);
  std::exclusive_scan(ends.begin(), ends.end(), ends.begin(), 0U);
  for (const std::uint64_t key :
       VectorOf<std::uint64_t>(VectorOf<std::uint64_t>::Map(keys, count))) {
    keys[ends[(key >> shift) & mask]++] = key;
  }
  if (largest <= kSmallPiece) return;
  for (std::uint32_t begin = 0, piece = 0; piece <= mask; begin = ends[piece++]) {
    partition_by_radix(keys + begin, ends[piece] - begin, bits_left - bits);
  }
}

void finish_by_insertion(VectorOf<std::uint64_t>& keys) {
  for (Index i = 1; i < keys.size(); ++i) {
    const std::uint64_t key = keys[i];
    Index hole = i;
    for (; hole > 0 && keys[hole - 1] > key; --hole) keys[hole] = keys[hole - 1];
    keys[hole] = key;
  }
}

}  // namespace

std::optional<std::vector<std::uint32_t>> rank_few(std::vector<std::uint32_t>& values,
                                                   Index limit) {
  KeySet seen(limit);
  std::vector<std::uint32_t> distinct{0};
  for (const std::uint32_t value : values) {
    if (!seen.insert(value)) continue;
    distinct.push_back(value);
    if (std::ssize(distinct) > limit) return std::nullopt;
  }
  std::ranges::sort(distinct);
  std::vector<std::uint32_t> ranks(seen.cells());
  for (std::uint32_t rank = 0; rank < distinct.size(); ++rank)
    ranks[seen.find(distinct[rank])] = rank;
  for (std::uint32_t& value : values) value = ranks[seen.find(value)];
  return distinct;
}

std::vector<std::uint32_t> rank_on_grid(std::vector<std::uint32_t>& values, int bits) {
  const int shift = 32 - bits;
  std::vector<std::uint32_t> ranks(std::size_t{1} << bits), distinct;
  ranks[0] = 1;
  for (const std::uint32_t value : values) ranks[value >> shift] = 1;
  for (std::uint32_t cell = 0; cell < ranks.size(); ++cell) {
    if (std::exchange(ranks[cell], distinct.size()) != 0) distinct.push_back(cell << shift);
  }
  for (std::uint32_t& value : values) value = ranks[value >> shift];
  return distinct;
}

std::vector<std::uint32_t> rank_by_sorting(std::vector<std::uint32_t>& values) {
  const Index count = std::ssize(values);
  VectorOf<std::uint64_t> keys(count);
  for (Index row = 0; row < count; ++row) keys[row] = std::uint64_t{values[row]} << 32 | row;
  partition_by_radix(keys.data(), count, 32);
  finish_by_insertion(keys);
  std::vector<std::uint32_t> distinct(count + 1);
  std::uint32_t rank = 0;
  for (const std::uint64_t key : keys) {
    const auto value = static_cast<std::uint32_t>(key >> 32);
    rank += value != distinct[rank] ? 1 : 0;
    distinct[rank] = value;
    values[static_cast<std::uint32_t>(key)] = rank;
  }
  distinct.resize(rank + 1);
  distinct.shrink_to_fit();
  return distinct;
}

}  // namespace circlearn
