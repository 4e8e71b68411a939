#include "features/forest.hpp"

namespace circlearn::features {
namespace {

constexpr float kFirstCode = 4, kCodes = 244, kLastCode = 247, kLevelStep = 4;
// Round phases, such as whole hours, stay clear of the edges between codes.
constexpr float kEdgeOffset = 0.37F;

}  // namespace

void check_inputs(const TreeInputs& inputs, Index columns) {
  require(inputs.cols() == 3 && (inputs.col(0).array() >= 0).all() &&
              (inputs.col(0).array() < columns).all(),
          "a tree's input is out of range");
}

Lanes<Code> encode(const TileRows<float>& rows, const std::int32_t* input) {
  Lanes<float> values = rows.column(input[0]) - static_cast<float>(input[2]) * 0x1p-24F;
  if (input[2] != 0) values = (values < 0).select(values + 1, values);
  const float scale = input[1] != 0 ? kLevelStep : kCodes;
  const Lanes<float> codes = (kFirstCode + kEdgeOffset + scale * values).max(0).min(kLastCode);
  return values.isNaN().select(float{kGapCode}, codes).cast<int>().cast<Code>();
}

RowMatrixOf<float> score_forest(const TreeInputs& inputs, const Questions& questions, int depth,
                                const Eigen::Ref<const RowMatrixOf<float>>& values,
                                const Coordinates<float>& table, Team& team) {
  check_inputs(inputs, table.cols());
  require(depth > 0 && depth <= kMostDepth && questions.cols() == 4 &&
              (questions.col(0).array() >= 0).all() &&
              (questions.col(0).array() < inputs.rows()).all(),
          "a tree's question is out of range");
  const Index trees = questions.rows() / depth;
  require(values.rows() == trees << depth, "the leaves do not fit the trees");
  const Index outputs = values.cols();
  RowMatrixOf<float> sums = RowMatrixOf<float>::Zero(table.rows(), outputs);
  team.for_chunks(table.rows(), 32 * kTileRows, [&](Index first, Index count) {
    Tile<Code> codes(kTileRows, inputs.rows());
    for (Index begin = first; begin < first + count; begin += kTileRows) {
      const TileRows<float> rows{table, begin, first + count};
      for (Index input = 0; input < inputs.rows(); ++input) {
        codes.col(input) = encode(rows, inputs.row(input).data());
      }
      auto own = sums.middleRows(begin, rows.count());
      for (Index tree = 0; tree < trees; ++tree) {
        Lanes<Code> leaves = Lanes<Code>::Zero();
        for (Index level = 0; level < depth; ++level) {
          const auto question = questions.row(tree * depth + level);
          ask(question.data(), codes.col(question[0]).data(), kTileRows, leaves.data());
        }
        const auto found = values.middleRows(tree << depth, Index{1} << depth);
        if (outputs == 1) {
          for (Index row = 0; row < own.rows(); ++row) own.data()[row] += found(leaves[row], 0);
        } else {
          for (Index row = 0; row < own.rows(); ++row) own.row(row) += found.row(leaves[row]);
        }
      }
    }
  });
  return sums;
}

}  // namespace circlearn::features
