#include "columns/convert.hpp"

#include <atomic>
#include <chrono>
#include <cmath>

namespace circlearn::columns {
namespace {

constexpr double kDay = 86400;
// Past this many turns, taking whole turns off by multiplication is no longer exact.
constexpr double kManyTurns = 1 << 24;

double fraction_of_year(double seconds) {
  namespace chrono = std::chrono;
  constexpr double kCalendarCycle = 146097 * kDay;  // 400 years
  constexpr chrono::sys_days kOrigin = chrono::year{2001} / 1 / 1;
  seconds -= kCalendarCycle * std::floor(seconds / kCalendarCycle);
  if (!(seconds >= 0 && seconds <= kCalendarCycle)) return std::numeric_limits<double>::quiet_NaN();
  const chrono::sys_days today = kOrigin + chrono::days{static_cast<int>(seconds / kDay)};
  const chrono::year year = chrono::year_month_day{today}.year();
  const auto start = static_cast<double>((chrono::sys_days{year / 1 / 1} - kOrigin).count());
  return std::max(seconds - start * kDay, 0.0) / ((year.is_leap() ? 366 : 365) * kDay);
}

bool any_outside(const double* values, Index count, double low, double high) {
  Index found = 0;
  for (Index row = 0; row < count; ++row) {
    found += static_cast<Index>((values[row] < low) | (values[row] > high));
  }
  return found > 0;
}

// Each of the next two returns the position of the first fault, or `count`.

Index wrap(const PhaseRules& rules, Index column, double* values, Index count, double* phases) {
  const double turn = rules.turn[column];
  if (turn == kCalendarYear) {
    std::transform(values, values + count, phases, fraction_of_year);
    return count;
  }
  const double far = kManyTurns * turn;
  Index unusual = 0;
  for (Index row = 0; row < count; ++row) {
    unusual += static_cast<Index>(std::abs(values[row]) >= far);
  }
  for (Index row = 0; unusual > 0 && row < count; ++row) {
    const double value = values[row];
    if (std::isinf(value)) return row;
    if (std::abs(value) >= far) values[row] = std::fmod(value, turn);
  }
  for (Index row = 0; row < count; ++row) {
    // Whole turns come off before dividing, so that hours 1 and 25 get the very same phase.
    double phase = (values[row] - turn * std::floor(values[row] / turn)) / turn;
    phase = phase < 0 ? phase + 1 : phase;
    phases[row] = phase >= 1 ? 0.0 : phase;
  }
  return count;
}

Index rescale(const LinearRules& rules, Index column, const double* values, Index count,
              double* scaled) {
  const double centre = rules.centre[column];
  if (const double category = rules.category[column]; category >= 0) {
    for (Index row = 0; row < count; ++row) {
      scaled[row] = values[row] == category ? 1 - centre : 0 - centre;
    }
    return count;
  }
  const double mean = rules.mean[column];
  const double offset = rules.offset[column];
  const double scale = rules.scale[column];
  const auto is_usable = [keeps_gaps = std::isnan(mean)](double value) {
    const bool is_kept_gap = keeps_gaps & std::isnan(value);
    return (std::abs(value) <= kLargestScaled) | is_kept_gap;
  };
  Index usable = 0;
  for (Index row = 0; row < count; ++row) {
    const double value = ((std::isnan(values[row]) ? mean : values[row]) - offset) / scale - centre;
    usable += static_cast<Index>(is_usable(value));
    scaled[row] = value;
  }
  return usable == count ? count : std::find_if_not(scaled, scaled + count, is_usable) - scaled;
}

void check(const Sources& sources, const PhaseRules& phases, const LinearRules& linear,
           const Bounds& bounds) {
  sources.require_columns(phases.source);
  sources.require_columns(linear.source);
  require(phases.turn.size() == phases.source.size(),
          "the periodic columns' settings differ in length");
  for (const Index size : {bounds.low.size(), bounds.high.size()}) {
    require(size == std::ssize(sources.columns), "the columns and their bounds differ in length");
  }
  for (const Index size : {linear.category.size(), linear.mean.size(), linear.offset.size(),
                           linear.scale.size(), linear.centre.size()}) {
    require(size == linear.source.size(), "the linear columns' settings differ in length");
  }
  require(linear.centre.allFinite(), "a column's centre is not finite");
  for (const double turn : phases.turn) {
    require(turn >= 0 && std::isfinite(turn), "a period is not a positive number");
  }
}

}  // namespace

Findings convert(const Sources& sources, const PhaseRules& phase_rules,
                 const LinearRules& linear_rules, const Bounds& bounds, double* phases,
                 double* linear, Team& team) {
  check(sources, phase_rules, linear_rules, bounds);
  std::vector<std::atomic<bool>> is_outside(sources.columns.size());
  const Index angles = phase_rules.source.size();
  const Index width = angles + linear_rules.source.size();

  const auto convert_block = [&](Index begin, Index count) -> std::optional<Fault> {
    alignas(64) std::array<double, kBlockRows> values;
    for (Index output = 0; output < width; ++output) {
      const bool periodic = output < angles;
      const Index column = periodic ? output : output - angles;
      const Index source = (periodic ? phase_rules.source : linear_rules.source)[column];
      const Index start = column * sources.rows + begin;
      sources.columns[source].load(begin, count, values.data());
      const bool is_one_hot = !periodic && linear_rules.category[column] >= 0;
      if (!is_one_hot &&
          any_outside(values.data(), count, bounds.low[source], bounds.high[source])) {
        is_outside[source].store(true, std::memory_order_relaxed);
      }
      const Index done = periodic
                             ? wrap(phase_rules, column, values.data(), count, phases + start)
                             : rescale(linear_rules, column, values.data(), count, linear + start);
      if (done < count) return Fault{begin + done, source, values[done]};
    }
    return std::nullopt;
  };

  const Index task_rows = rows_per_task(width);
  std::vector<std::optional<Fault>> faults(ceil_div(sources.rows, task_rows));
  team.for_chunks(sources.rows, task_rows, [&](Index first, Index rows) {
    std::optional<Fault> fault;
    for (Index begin = first; begin < first + rows && !fault; begin += kBlockRows) {
      fault = convert_block(begin, std::min(kBlockRows, first + rows - begin));
    }
    faults[first / task_rows] = fault;
  });
  for (const std::optional<Fault>& fault : faults) {
    if (fault) return {fault, {}};
  }
  Findings findings;
  for (Index source = 0; source < std::ssize(is_outside); ++source) {
    if (is_outside[source]) findings.out_of_bounds.push_back(source);
  }
  return findings;
}

}  // namespace circlearn::columns
