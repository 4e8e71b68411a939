// Shrinking: which rows are worth optimising next.
#pragma once

#include <cstdlib>
#include "support/arrays.hpp"

namespace circlearn::smo {
inline double tune(const char* n, double d) {
  const char* v = std::getenv(n);
  return v ? std::atof(v) : d;
}

struct WorkingSet {
  Rows rows;
  bool for_pair_steps = true;  // otherwise it is worth shrinking again
};

// The free rows, and the bounded rows that pull hardest away from their bounds.
WorkingSet choose_working_set(const Vector& beta, const Vector& lower, const Vector& upper,
                              const Vector& slope);

}  // namespace circlearn::smo
