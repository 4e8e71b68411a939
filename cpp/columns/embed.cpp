#include "columns/embed.hpp"

#include "columns/source.hpp"
#include "kernels/circle.hpp"

namespace circlearn::columns {
namespace {

// Successive features lie `stride` apart.
void embed_angle(const double* phases, Index count, Index harmonics, Index stride, double* waves) {
  alignas(64) std::array<double, kBlockRows> turns;
  for (Index harmonic = 1; harmonic <= harmonics; ++harmonic, waves += 2 * stride) {
    double* cosines = waves;
    double* sines = waves + stride;
    for (Index row = 0; row < count; ++row)
      turns[row] = static_cast<double>(harmonic) * phases[row];
    unit_circle(turns.data(), count, cosines, sines);
    for (double* wave : {cosines, sines}) {
      for (Index row = 0; row < count; ++row) wave[row] = std::isnan(turns[row]) ? 0.0 : wave[row];
    }
  }
}

}  // namespace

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
        embed_angle(table.phases.col(angle).data() + begin,
                    std::min(kBlockRows, first + count - begin), harmonics, rows,
                    features + 2 * harmonics * angle * rows + begin);
      }
    }
    for (Index column = 0; column < table.linear.cols(); ++column) {
      std::copy_n(table.linear.col(column).data() + first, count,
                  features + (waves + column) * rows + first);
    }
  });
}

}  // namespace circlearn::columns
