// Oblivious trees: each asks every row the same few questions, and the answers number its leaves.
//
// A row's input becomes a code of one byte, and a question is whether that code lies on an arc of
// the 256. So a range of angles may pass zero, and a gap may join either end of a number's range.
#pragma once

#include "features/tile.hpp"
#include "support/team.hpp"

namespace circlearn::features {

using Code = std::uint8_t;
inline constexpr Code kGapCode = 252;
inline constexpr int kMostDepth = 8;

// A row (column, whether it holds levels, its zero in 2⁻²⁴ turns) for each input.
using TreeInputs = Eigen::Ref<const IntMatrix>;
// A row (input, the arc's first code, its length, the code that a gap counts as) for each question.
using Questions = Eigen::Ref<const IntMatrix>;

void check_inputs(const TreeInputs& inputs, Index columns);

// Phases and ranks take the codes 4 to 247, and the commonest levels every fourth code.
Lanes<Code> encode(const TileRows<float>& rows, const std::int32_t* input);

// Adds the answers to one more question to the numbers of some rows' leaves.
inline void ask(const std::int32_t* question, const Code* __restrict codes, Index count,
                Code* __restrict leaves) {
  const auto first = static_cast<Code>(question[1]);
  const auto length = static_cast<Code>(question[2]);
  const auto gap = static_cast<Code>(question[3]);
  for (Index row = 0; row < count; ++row) {
    const Code code = codes[row] == kGapCode ? gap : codes[row];
    leaves[row] = 2 * leaves[row] + (static_cast<Code>(code - first) < length ? 1 : 0);
  }
}

// The sum of the trees, as rows by outputs. `values` has a row for each leaf of each tree.
RowMatrixOf<float> score_forest(const TreeInputs& inputs, const Questions& questions, int depth,
                                const Eigen::Ref<const RowMatrixOf<float>>& values,
                                const Coordinates<float>& table, Team& team);

}  // namespace circlearn::features
