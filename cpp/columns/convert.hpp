// The one pass from the user's numbers to phases and scaled linear columns.
#pragma once

#include <optional>
#include <vector>

#include "columns/source.hpp"
#include "support/team.hpp"

namespace circlearn::columns {

// Squares of scaled values, summed over any table, stay finite.
inline constexpr double kLargestScaled = 1e100;
// In place of a period: the values are seconds since 2001, and a turn is a calendar year.
inline constexpr double kCalendarYear = 0;

struct PhaseRules {
  IntVectorView source;
  VectorView turn;
};

// Gives (value - offset) / scale - centre, with `mean` in place of a gap.
struct LinearRules {
  IntVectorView source;
  IntVectorView category;  // where not negative, the value is 1 if the source equals it, else 0
  VectorView mean, offset, scale, centre;
};

// For each source, the range of values that need no closer look.
struct Bounds {
  VectorView low, high;
};

// An infinity, or a value too large after scaling.
struct Fault {
  Index row;
  Index source;
  double value;
};

struct Findings {
  std::optional<Fault> fault;
  std::vector<Index> out_of_bounds;  // sources; complete only if there is no fault
};

// Fills two column-major arrays. The fault returned does not depend on the number of threads.
Findings convert(const Sources& sources, const PhaseRules& phase_rules,
                 const LinearRules& linear_rules, const Bounds& bounds, double* phases,
                 double* linear, Team& team);

}  // namespace circlearn::columns
