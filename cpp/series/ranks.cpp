#include "series/ranks.hpp"

namespace circlearn::series {

void replace_by_ranks(Eigen::Ref<RowMatrix>& rows, const RowMatrixView& starts,
                      const RowMatrixView& slopes, Team& team) {
  constexpr Index kRankedValues = 1U << 16U;
  require(starts.size() > 0 && starts.cols() <= rows.cols() && slopes.cols() == starts.cols() &&
              slopes.rows() == starts.rows(),
          "the model's ranks do not match its features; fit it again");
  auto values = rows.rightCols(starts.cols());
  team.for_chunks(values.rows(), ceil_div(kRankedValues, values.cols()),
                  [&](Index begin, Index count) {
                    Eigen::Array<double, 1, Eigen::Dynamic> sum(values.cols());
                    for (Index row = begin; row < begin + count; ++row) {
                      sum.setZero();
                      for (Index ramp = 0; ramp < starts.rows(); ++ramp) {
                        const auto offset = (values.row(row) - starts.row(ramp)).array();
                        sum += (offset * slopes.row(ramp).array()).max(0.0).min(1.0);
                      }
                      values.row(row) = sum * (1.0 / static_cast<double>(starts.rows()));
                    }
                  });
}

}  // namespace circlearn::series
