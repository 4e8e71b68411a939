#include "primal/half_waves.hpp"

#include <cmath>
#include <cstring>

#include "support/distinct.hpp"

namespace circlearn::primal {
namespace {

// The sums just before position 0. With u and v the two cells of a position, (u - v) / 2 multiplies
// g there and (u + v) / 2 multiplies h.
[[gnu::flatten]] Piece first_piece(const std::vector<double>& positions, const double* cells) {
  // Separate sums for four positions at a time do not wait on each other.
  Eigen::Array<double, 2, 4> totals = decltype(totals)::Zero(), moments = totals;
  const auto add = [&](std::size_t at, int sum) {
    totals.col(sum) += Eigen::Array2d::Map(cells + 2 * at);
    moments.col(sum) += Eigen::Array2d::Map(cells + 2 * at) * positions[at];
  };
  std::size_t at = 0;
  for (; at + 4 <= positions.size(); at += 4) {
    for (const int sum : {0, 1, 2, 3}) add(at + sum, sum);
  }
  for (; at < positions.size(); ++at) add(at, 0);
  const Eigen::Array2d total = totals.rowwise().sum(), moment = moments.rowwise().sum();
  Piece piece{};
  piece.g = (total[0] - total[1]) / 2 - 2 * (moment[0] - moment[1]);
  piece.g_slope = 2 * (total[0] - total[1]);
  piece.h = 2 * moment.sum() - total.sum() / 2;
  piece.h_slope = -2 * total.sum();
  return piece;
}

}  // namespace

HalfWaves::HalfWaves(const double* phases, const Rows& rows, Index support)
    : support_(support), row_cells_(rows.size()) {
  for (std::size_t i = 0; i < rows.size(); ++i) {
    row_cells_[i] = std::isnan(phases[rows[i]]) ? 0 : FoldedAngle(phases[rows[i]]).bits() & ~1U;
  }
  for (const std::uint32_t bits : rank_by_sorting(row_cells_)) {
    positions_.push_back(FoldedAngle(bits).position());
  }
  for (std::size_t i = 0; i < rows.size(); ++i) {
    const double phase = phases[rows[i]];
    row_cells_[i] =
        std::isnan(phase) ? 2 * positions_.size() : 2 * row_cells_[i] + FoldedAngle(phase).half();
  }
}

void HalfWaves::clear(Cells& cells) const { cells.assign(2 * positions_.size() + 2, 0.0); }

void HalfWaves::deposit(const double* alphas, Cells& cells) const {
  clear(cells);
  double* __restrict out = cells.data();
  for (Index n = 0; n < support_; ++n) {
    out[row_cells_[n]] += alphas[n];
    out[row_cells_[n] ^ 1U] -= alphas[support_ + n];
  }
}

// Calls visit(the two cells, piece) in order of position, once it has read those cells.
template <class Visit>
void HalfWaves::sweep(Cells& cells, const Visit& visit) const {
  Piece piece = first_piece(positions_, cells.data());
  const double first_h = piece.h;
  double passed = 0.0;
  double* both = cells.data();
  for (const double position : positions_) {
    const double jump = both[0] + both[1];
    piece.g += piece.g_slope * (position - piece.start);
    piece.start = position;
    piece.g_slope -= 4 * (both[0] - both[1]);
    passed += jump;
    piece.h = first_h + piece.h_slope * position + passed;
    piece.h_at_start = piece.h - jump / 2;
    visit(both, piece);
    both += 2;
  }
}

void HalfWaves::sum_in_place(Cells& cells) const {
  sweep(cells, [](double* both, const Piece& piece) {
    both[0] = piece.h_at_start + piece.g;
    both[1] = piece.h_at_start - piece.g;
  });
  std::fill(cells.end() - 2, cells.end(), 0.0);
}

void HalfWaves::add_product(const double* alphas, double* __restrict sums, Cells& cells) const {
  deposit(alphas, cells);
  sum_in_place(cells);
  for (std::size_t i = 0; i < row_cells_.size(); ++i) sums[i] += cells[row_cells_[i]];
}

void HalfWaves::add_transposed_product(const double* values, double* __restrict by_alphas,
                                       Cells& cells) const {
  clear(cells);
  for (std::size_t i = 0; i < row_cells_.size(); ++i) cells[row_cells_[i]] += values[i];
  sum_in_place(cells);
  for (Index n = 0; n < support_; ++n) {  // h is odd, so the halves change places
    by_alphas[n] -= cells[row_cells_[n] ^ 1U];
    by_alphas[support_ + n] += cells[row_cells_[n]];
  }
}

RowMatrix HalfWaves::pieces(const double* alphas) const {
  Cells cells;
  deposit(alphas, cells);
  std::vector<Piece> result;
  sweep(cells, [&result](const double* both, const Piece& piece) {
    if (result.empty() || both[0] != 0 || both[1] != 0) result.push_back(piece);
  });
  RowMatrix table(std::ssize(result), Piece::kSize);
  std::memcpy(table.data(), result.data(), result.size() * sizeof(Piece));
  return table;
}

}  // namespace circlearn::primal
