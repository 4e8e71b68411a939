// A table as real features.
#pragma once

#include "support/table.hpp"
#include "support/team.hpp"

namespace circlearn::columns {

// The number of features: cos x, sin x, cos 2x, ... for each angle, then the linear columns.
Index embedded_width(const Table& table, Index harmonics);

// Fills a column-major array. An unknown angle gives zeros.
void embed(const Table& table, Index harmonics, double* features, Team& team);

}  // namespace circlearn::columns
