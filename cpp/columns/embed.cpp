#include "columns/embed.hpp"

#include "columns/source.hpp"
#include "kernels/circle.hpp"

namespace circlearn::columns {

Index embedded_width(const Table& table, Index harmonics) {
  require(harmonics >= 1 && harmonics <= INT32_MAX, "the number of harmonics is out of range");
  return 2 * harmonics * table.phases.cols() + table.linear.cols();
}

void embed(const Table& table, Index harmonics, double* features, Team& team) {
  const Index rows = table.rows();
  const Index width = embedded_width(table, harmonics);
  const Index waves = width - table.linear.cols();
  team.for_chunks(rows, rows_per_task(width), [&](Index first, Index count) {
    for (Index angle = 0; angle < table.phases.cols(); ++angle) {
      for (Index begin = first; begin < first + count; begin += kBlockRows) {
        write_harmonics(table.phases.col(angle).data() + begin,
                        Matrix::Map(features, rows, width)
                            .block(begin, 2 * harmonics * angle,
                                   std::min(kBlockRows, first + count - begin), 2 * harmonics));
      }
    }
    for (Index column = 0; column < table.linear.cols(); ++column) {
      std::copy_n(table.linear.col(column).data() + first, count,
                  features + (waves + column) * rows + first);
    }
  });
}

}  // namespace circlearn::columns
