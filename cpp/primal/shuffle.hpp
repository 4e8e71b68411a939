// Random orders that are the same with every standard library, unlike std::shuffle's.
#pragma once

#include <cstdint>
#include <utility>

#include "support/arrays.hpp"

namespace circlearn::primal {

class Shuffler {
 public:
  explicit Shuffler(std::uint64_t seed) : state_(seed) {}

  void shuffle(Rows& rows) {
    for (std::size_t left = rows.size(); left > 1; --left) {
      std::swap(rows[left - 1], rows[((next() >> 32U) * left) >> 32U]);
    }
  }

 private:
  // SplitMix64.
  std::uint64_t next() {
    std::uint64_t bits = state_ += 0x9E3779B97F4A7C15U;
    bits = (bits ^ (bits >> 30U)) * 0xBF58476D1CE4E5B9U;
    return (bits ^ (bits >> 27U)) * 0x94D049BB133111EBU;
  }

  std::uint64_t state_;
};

}  // namespace circlearn::primal
