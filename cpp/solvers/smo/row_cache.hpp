// Kernel rows within a memory budget; the least recently used makes way.
#pragma once

#include <algorithm>
#include <vector>

#include "support/arrays.hpp"

namespace circlearn::smo {

template <class Scalar>
class RowCache {
 public:
  using Row = Eigen::Map<VectorOf<Scalar>, Eigen::AlignedMax>;

  explicit RowCache(double bytes) : capacity_(bytes / sizeof(Scalar)) {}

  // Forgets every row, but keeps the memory: fresh pages cost more than the kernel values in them.
  // `length` must keep rows aligned.
  void reset(Index rows, Index length) {
    length_ = length;
    const double affordable = capacity_ / static_cast<double>(length);
    slots_ =
        std::max<Index>(static_cast<Index>(std::min(affordable, static_cast<double>(rows))), 2);
    if (storage_.size() < slots_ * length) storage_.resize(slots_ * length);
    slot_of_.assign(rows, -1);
    row_in_.clear();
    last_use_.resize(slots_);
  }

  // Calls compute(row) to fill a row that is absent. The two latest rows stay valid.
  template <class Compute>
  Scalar* fetch(Index row, const Compute& compute) {
    if (slot_of_[row] < 0) {
      slot_of_[row] = claim_slot(row);
      compute(Row(&storage_[slot_of_[row] * length_], length_));
    }
    last_use_[slot_of_[row]] = ++clock_;
    return &storage_[slot_of_[row] * length_];
  }

 private:
  Index claim_slot(Index row) {
    if (std::ssize(row_in_) < slots_) {
      row_in_.push_back(row);
      return std::ssize(row_in_) - 1;
    }
    const Index slot = std::ranges::min_element(last_use_) - last_use_.begin();
    slot_of_[std::exchange(row_in_[slot], row)] = -1;
    return slot;
  }

  double capacity_;
  Index length_ = 0;
  Index slots_ = 0;
  Index clock_ = 0;
  VectorOf<Scalar> storage_;
  std::vector<Index> slot_of_;
  std::vector<Index> row_in_;
  std::vector<Index> last_use_;
};

}  // namespace circlearn::smo
