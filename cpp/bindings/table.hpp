// A table from its arrays, of which the categories' are optional.
#pragma once

#include <optional>

#include "bindings/call.hpp"
#include "support/table.hpp"

namespace circlearn {

using OptionalCodes = std::optional<CodesView>;
using OptionalLevels = std::optional<IntVectorView>;

inline Table read_table(const MatrixView& phases, const MatrixView& linear,
                        const OptionalCodes& codes, const OptionalLevels& levels) {
  require(codes.has_value() == levels.has_value(), "codes and levels must be given together");
  return codes && levels ? Table(phases, linear, *codes, *levels) : Table(phases, linear);
}

}  // namespace circlearn
