#include "lvq/cost.hpp"

#include <bit>

namespace circlearn::lvq {
namespace {

constexpr Index kBlockRows = 96;
// Multiply-adds: few enough between polls for Ctrl-C, and enough in a share to repay a thread.
constexpr Index kBlockWork = 1U << 29U;
constexpr Index kShareWork = 1U << 19U;
constexpr Index kMaxShares = 32;
constexpr Index kMaxSharedDoubles = 1U << 25U;

Index work_per_row(const Layout& layout) {
  return layout.size() - layout.prototype_size() + (layout.prototypes() + 16) * (layout.image + 16);
}

// Each share clears and adds a whole gradient, so beyond two, a share must have many rows.
Index count_shares(const Layout& layout, Index rows) {
  const Index by_rows = std::max(rows / 384, std::min<Index>(rows / 48, 2));
  const Index shares = std::min({by_rows, rows * work_per_row(layout) / kShareWork, kMaxShares,
                                 kMaxSharedDoubles / layout.size()});
  return static_cast<Index>(std::bit_floor(static_cast<std::size_t>(std::max<Index>(shares, 1))));
}

}  // namespace

Cost::Cost(const Layout& layout, const Samples& samples, const Objective& objective,
           const Vector& start, Team& team)
    : layout_(layout),
      samples_(samples),
      objective_(objective),
      start_(start),
      team_(team),
      geometry_(layout),
      block_rows_(std::clamp<Index>(kBlockWork / work_per_row(layout), 1, kBlockRows)) {
  samples.check(layout.width, layout.classes());
  require(start.size() == layout.size(), "the start has the wrong size");
  const Index rows = samples.size(), shares = count_shares(layout, rows);
  shares_.reserve(shares);
  for (Index share = 0; share < shares; ++share) {
    shares_.push_back({share * rows / shares, (share + 1) * rows / shares,
                       Block(layout, geometry_, objective.activation, std::min(rows, block_rows_)),
                       geometry_.make_derivatives(), Score{}});
  }
}

Score Cost::evaluate(const Vector& parameters, Vector* gradient) {
  geometry_.set(parameters);
  geometry_.prepare_search();
  team_.run(std::ssize(shares_),
            [&](Index share) { evaluate_share(shares_[share], gradient != nullptr); });
  Score score{penalty(parameters), 0.0};
  for (const Share& share : shares_) score += share.score;
  if (gradient == nullptr) return score;
  Derivatives& total = shares_.front().sums;
  for (Index share = 1; share < std::ssize(shares_); ++share) {
    total.projection += shares_[share].sums.projection;
    total.images += shares_[share].sums.images;
  }
  finish_gradient(parameters, *gradient);
  return score;
}

void Cost::example_gradient(const Vector& parameters, Index row, Vector& gradient) {
  static constexpr double kWhole = 1.0;
  geometry_.set(parameters);
  Share& share = shares_.front();
  share.sums.clear();
  share.block.evaluate(
      {samples_.rows.middleRows(row, 1), samples_.labels.segment(row, 1), Vector::Map(&kWhole, 1)},
      &share.sums);
  finish_gradient(parameters, gradient);
}

void Cost::evaluate_share(Share& share, bool differentiate) {
  Score score;
  if (differentiate) share.sums.clear();
  for (Index row = share.begin; row < share.end; row += block_rows_) {
    const Index count = std::min(block_rows_, share.end - row);
    score += share.block.evaluate(
        {samples_.rows.middleRows(row, count), samples_.labels.segment(row, count),
         samples_.weights.segment(row, count)},
        differentiate ? &share.sums : nullptr);
    team_.poll();
  }
  share.score = score;
}

double Cost::penalty(const Vector& parameters) const {
  if (objective_.prototype_penalty == 0 && objective_.omega_penalty == 0) return 0.0;
  const Index size = layout_.matrix_size();
  double total = objective_.prototype_penalty *
                 (parameters - start_).head(layout_.prototype_size()).squaredNorm();
  for (Index matrix = 0; matrix < layout_.matrices(); ++matrix) {
    const Index begin = layout_.matrix_begin(matrix);
    const auto unit = parameters.segment(begin, size) * (1.0 / geometry_.norm(matrix));
    total += objective_.omega_penalty * (unit - start_.segment(begin, size)).squaredNorm();
  }
  return total;
}

void Cost::finish_gradient(const Vector& parameters, Vector& gradient) {
  gradient.resize(layout_.size());
  geometry_.to_gradient(parameters, shares_.front().sums, gradient);
  gradient.head(layout_.prototype_size()) +=
      2.0 * objective_.prototype_penalty * (parameters - start_).head(layout_.prototype_size());
  const Index size = layout_.matrix_size();
  for (Index matrix = 0; matrix < layout_.matrices(); ++matrix) {
    // Omega enters through its direction alone, so the part along Omega drops out.
    const Index begin = layout_.matrix_begin(matrix);
    const auto omega = parameters.segment(begin, size);
    const auto by_unit = gradient.segment(begin, size) -
                         2.0 * objective_.omega_penalty * start_.segment(begin, size);
    const double inverse = 1.0 / geometry_.norm(matrix);
    const double along = by_unit.dot(omega) * inverse * inverse;
    gradient.segment(begin, size) = (by_unit - along * omega) * inverse;
  }
}

}  // namespace circlearn::lvq
