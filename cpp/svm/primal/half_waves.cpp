#include "svm/primal/half_waves.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>

namespace circlearn::primal {
namespace {

double side(std::int32_t cell) { return 1 - 2 * (cell % 2); }

}  // namespace

HalfWaves::HalfWaves(const double* phases, const Rows& rows, const Rows& support)
    : positions_{0.0} {
  require(rows.size() < (1U << 30U) - 2, "a pair of classes holds at most a billion rows");
  std::vector<std::uint64_t> sorted;
  sorted.reserve(rows.size());
  for (std::size_t i = 0; i < rows.size(); ++i) {
    if (std::isnan(phases[rows[i]])) continue;
    sorted.push_back(std::uint64_t{FoldedAngle(phases[rows[i]]).bits()} << 32U | i);
  }
  std::ranges::sort(sorted);
  cells_.assign(rows.size(), -1);
  for (const std::uint64_t entry : sorted) {
    const FoldedAngle angle(static_cast<std::uint32_t>(entry >> 32U));
    if (angle.position() > positions_.back()) positions_.push_back(angle.position());
    cells_[static_cast<std::uint32_t>(entry)] =
        static_cast<std::int32_t>(2 * (positions_.size() - 1)) + angle.half();
  }
  std::ranges::replace(cells_, -1, static_cast<std::int32_t>(2 * positions_.size()));
  for (const std::int32_t i : support) support_cells_.push_back(cells_[i]);
}

void HalfWaves::deposit(const Rows& cells, const double* for_g, const double* for_h) {
  slots_.assign(positions_.size() + 1, {});
  for (std::size_t i = 0; i < cells.size(); ++i) {
    Slot& slot = slots_[cells[i] / 2];
    slot.g += side(cells[i]) * for_g[i];
    slot.h += for_h[i];
  }
  slots_.back() = {};
}

// Calls visit(slot, piece) in order of position, after it has read that slot for the last time.
template <class Visit>
void HalfWaves::sweep(const Visit& visit) {
  Piece piece{};
  for (std::size_t u = 0; u < positions_.size(); ++u) {  // the sums just before position 0
    piece.g += slots_[u].g * (1 - 4 * positions_[u]);
    piece.g_slope += 4 * slots_[u].g;
    piece.h += slots_[u].h * (4 * positions_[u] - 1);
    piece.h_slope -= 4 * slots_[u].h;
  }
  for (std::size_t u = 0; u < positions_.size(); ++u) {
    const double along = positions_[u] - piece.start;
    piece.start = positions_[u];
    piece.g += piece.g_slope * along;
    piece.g_slope -= 8 * slots_[u].g;
    piece.h_at_start = piece.h + (piece.h_slope * along + slots_[u].h);
    piece.h = piece.h_at_start + slots_[u].h;
    visit(slots_[u], piece);
  }
}

void HalfWaves::sum_in_place() {
  sweep([](Slot& slot, const Piece& piece) { slot = {piece.g, piece.h_at_start}; });
}

void HalfWaves::apply(const double* m, const double* d, double* out) {
  deposit(support_cells_, m, d);
  sum_in_place();
  for (const std::int32_t cell : cells_) {
    *out++ = side(cell) * slots_[cell / 2].g + slots_[cell / 2].h;
  }
}

void HalfWaves::apply_transposed(const double* values, double* by_m, double* by_d) {
  deposit(cells_, values, values);
  sum_in_place();
  for (const std::int32_t cell : support_cells_) {
    *by_m++ = side(cell) * slots_[cell / 2].g;
    *by_d++ = -slots_[cell / 2].h;  // h is odd
  }
}

RowMatrix HalfWaves::pieces(const double* m, const double* d) {
  deposit(support_cells_, m, d);
  std::vector<Piece> result;
  sweep([&result](const Slot& slot, const Piece& piece) {
    if (result.empty() || slot.g != 0 || slot.h != 0) result.push_back(piece);
  });
  RowMatrix table(std::ssize(result), Piece::kSize);
  std::memcpy(table.data(), result.data(), result.size() * sizeof(Piece));
  return table;
}

}  // namespace circlearn::primal
