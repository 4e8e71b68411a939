// Shrinking: which rows are worth optimising next.
#pragma once

#include "support/arrays.hpp"

namespace circlearn::smo {

struct WorkingSet {
  Rows rows;
  bool for_pair_steps = true;  // otherwise it is worth shrinking again
};

// The free rows, and the bounded rows that pull hardest away from their bounds.
// `width` is the number of coordinates of a point. `most_free` can raise the number of free rows
// that are all taken; beyond it they compete for a place.
WorkingSet choose_working_set(const Vector& beta, const Vector& lower, const Vector& upper,
                              const Vector& slope, Index width, Index most_free);

}  // namespace circlearn::smo
