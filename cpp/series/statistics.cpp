#include "series/statistics.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace circlearn::series {
namespace {

// Single precision is ample for statistics that become ranks, and twice as fast. Signals are padded
// with zeros to whole packs, so that one pass takes many sums and has no remainder to finish.
constexpr Index kPack = 16;
using Pack = Eigen::Array<float, kPack, 1>;
using Signal = Eigen::ArrayXf;
using Codes = Eigen::ArrayXi;

constexpr Index kTaskValues = 1U << 13U;
constexpr Index kMostBands = 24, kMostWindows = 64;
// A value counts as positive above this share of the mean envelope, so that the sign of a value
// that should be 0 does not depend on rounding.
constexpr float kSignThreshold = 1e-3F;

float inverse_or_zero(float value) { return value > 1e-30F ? 1.0F / value : 0.0F; }

auto pack(const Signal& signal, Index first) { return signal.segment<kPack>(first); }

// result[t] = signal[t + lag], for the first `length` steps.
template <class Array>
void advance(const Array& signal, Index length, Index lag, bool circular, Array& result) {
  const auto* from = signal.data();
  auto* to = result.data();
  const Index beyond = std::min(std::abs(lag), length);
  if (circular) {
    std::rotate_copy(from, from + (lag % length + length) % length, from + length, to);
  } else if (lag > 0) {
    std::fill_n(std::copy(from + beyond, from + length, to), beyond, from[length - 1]);
  } else {
    std::copy_n(from, length - beyond, std::fill_n(to, beyond, from[0]));
  }
}

// One octave of a channel through a symmetric and an antisymmetric filter, which are a quarter of
// a cycle apart.
struct Octave {
  explicit Octave(Index size)
      : even(Signal::Zero(size)), odd(even), envelope(even), quadrant(Codes::Zero(size)) {}

  Signal even, odd, envelope;
  Codes quadrant;  // bit 0 is the sign of `even`, and bit 1 that of `odd`
  float envelope_sum = 0.0F, energy = 0.0F;
};

struct Channel {
  explicit Channel(Index size) : rest(Signal::Zero(size)), octave(size), lower(size) {}

  double unit = 0.0;  // the signals are in multiples of this, which keeps them in range
  Signal rest;        // what the octaves so far have left
  Octave octave, lower;
};

double* write_shape(const Signal& band, double unit, float per_step, double* out) {
  Pack high = Pack::Zero(), low = high, sizes = high;
  for (Index t = 0; t < band.size(); t += kPack) {
    high = high.max(pack(band, t));
    low = low.min(pack(band, t));
    sizes += pack(band, t).abs();
  }
  const float mean = sizes.sum() * per_step, inverse = inverse_or_zero(mean);
  Pack squares = Pack::Zero(), signs = squares, small = squares, clipped = squares, skew = squares;
  for (Index t = 0; t < band.size(); t += kPack) {
    const Pack relative = pack(band, t) * inverse;
    squares += relative.square();
    signs += (8.0F * relative).max(-1.0F).min(1.0F);
    small += relative.abs().min(0.25F);
    clipped += relative.max(-1.0F).min(1.0F);
    skew += relative * relative.abs();
  }
  *out++ = unit * high.maxCoeff();
  *out++ = unit * low.minCoeff();
  *out++ = unit * mean;
  *out++ = std::sqrt(squares.sum() * per_step);
  *out++ = signs.sum() * per_step;
  *out++ = small.sum() * per_step;
  *out++ = clipped.sum() * per_step;
  *out++ = skew.sum() * inverse_or_zero(squares.sum());
  return out;
}

double* write_histogram(const Codes& codes, const Signal& weights, double factor, double* out) {
  // Neighbours often share a code, and with one table each addition would wait for the last.
  constexpr Index kTables = 8, kCodes = 16;
  using Tables = Eigen::Array<float, kCodes, kTables>;
  Tables sums = Tables::Zero();
  const int* code = codes.data();
  const float* weight = weights.data();
  for (Index t = 0, size = codes.size(); t < size; t += kTables) {
    for (Index table = 0; table < kTables; ++table) {
      sums(code[t + table], table) += weight[t + table];
    }
  }
  const Pack total = sums.rowwise().sum();
  for (Index k = 0; k < kCodes; ++k) *out++ = factor * total[k];
  return out;
}

double* write_coupling(const Octave& own, const Octave& other, double* out) {
  const float inverse = inverse_or_zero(std::sqrt(own.energy) * std::sqrt(other.energy));
  *out++ = (own.even * other.even + own.odd * other.odd).sum() * inverse;
  *out++ = (own.odd * other.even - own.even * other.odd).sum() * inverse;
  *out++ = (own.envelope * other.envelope).sum() * inverse;
  return out;
}

// Overlapping triangles, each of sum 1.
std::vector<Signal> make_windows(Index length, Index count) {
  const auto last = static_cast<float>(length - 1);
  const Signal times =
      (Signal::LinSpaced(length, 0, last) + 0.5F) * (static_cast<float>(count) / (last + 1));
  std::vector<Signal> windows(count, Signal::Zero(ceil_div(length, kPack) * kPack));
  for (Index k = 0; k < count; ++k) {
    windows[k].head(length) = (1.0F - (times - static_cast<float>(k) - 0.5F).abs()).max(0.0F);
    windows[k] *= inverse_or_zero(windows[k].sum());
  }
  return windows;
}

// Measures one case after another, reusing its buffers.
class Analyzer {
 public:
  Analyzer(const Octaves& octaves, Index length, const std::vector<Signal>& windows, Team& team)
      : octaves_(octaves),
        windows_(windows),
        team_(team),
        length_(length),
        size_(ceil_div(length, kPack) * kPack),
        per_step_(1.0F / static_cast<float>(length)),
        channels_(octaves.channels, Channel(size_)),
        before_(Signal::Zero(size_)),
        after_(before_),
        codes_(Codes::Zero(size_)),
        moved_(codes_) {}

  void measure(const double* values, double* result) {
    for (Channel& channel : channels_) {
      const auto series = Eigen::ArrayXd::Map(values, length_);
      // Unlike the mean, the middle of the range does not depend on the order of a sum.
      const double low = series.minCoeff(), high = series.maxCoeff();
      const auto centered = series - std::midpoint(low, high);
      channel.unit = std::max(high - low, 1e-300);
      channel.rest.head(length_) = (centered * (1.0 / channel.unit)).cast<float>();
      split(channel, 1);
      values += length_;
    }
    for (Index band = 0, spacing = 1; band < octaves_.bands; ++band, spacing *= 2) {
      for (Channel& channel : channels_) {
        std::swap(channel.octave, channel.lower);
        split(channel, 2 * spacing);
      }
      for (Index channel = 0; channel < octaves_.channels; ++channel) {
        describe(channel, spacing,
                 result + (channel * octaves_.bands + band) * octaves_.band_size());
      }
      if (length_ * octaves_.channels > kTaskValues) team_.poll();
    }
  }

 private:
  // Moves the highest octave of channel.rest into channel.lower.
  void split(Channel& channel, Index spacing) {
    Octave& octave = channel.lower;
    advance(channel.rest, length_, -spacing, octaves_.circular, before_);
    advance(channel.rest, length_, spacing, octaves_.circular, after_);
    Pack sum = Pack::Zero(), energy = sum;
    for (Index t = 0; t < size_; t += kPack) {
      const Pack rest = pack(channel.rest, t);
      const Pack rise = rest - pack(before_, t), fall = rest - pack(after_, t);
      const Pack even = 0.25F * (rise + fall);
      // At the top, a central difference would miss the highest frequency.
      const Pack odd = spacing == 1 ? Pack(-0.5F * fall) : Pack(0.25F * (rise - fall));
      const Pack power = even.square() + odd.square(), envelope = power.sqrt();
      channel.rest.segment<kPack>(t) = rest - even;
      octave.even.segment<kPack>(t) = even;
      octave.odd.segment<kPack>(t) = odd;
      octave.envelope.segment<kPack>(t) = envelope;
      sum += envelope;
      energy += power;
    }
    octave.envelope_sum = sum.sum();
    octave.energy = energy.sum();
    const float least = kSignThreshold * octave.envelope_sum * per_step_;
    const float *even = octave.even.data(), *odd = octave.odd.data();
    int* quadrant = octave.quadrant.data();
    for (Index t = 0, end = size_; t < end; ++t) {
      quadrant[t] = (even[t] > least ? 1 : 0) + (odd[t] > least ? 2 : 0);
    }
  }

  void describe(Index number, Index spacing, double* out) {
    const Channel& channel = channels_[number];
    const Octave& octave = channel.octave;
    out = write_shape(octave.even, channel.unit, per_step_, out);
    out = write_shape(octave.odd, channel.unit, per_step_, out);
    out = write_patterns(channel, spacing, out);
    out = write_modulation(channel, spacing, out);
    out = write_position(octave.even, channel.unit, out);
    out = write_position(octave.odd, channel.unit, out);
    for (Index partner = 1; partner <= octaves_.partners; ++partner) {
      out = write_coupling(octave, channels_[(number + partner) % octaves_.channels].octave, out);
    }
  }

  double* write_patterns(const Channel& channel, Index spacing, double* out) {
    const Octave& octave = channel.octave;
    codes_ = octave.quadrant + 4 * channel.lower.quadrant;
    out = write_histogram(codes_, octave.envelope, channel.unit * per_step_, out);
    codes_.setZero();
    for (const Index step : {-3, -1, 1, 3}) {
      advance(octave.quadrant, length_, step * spacing, octaves_.circular, moved_);
      int* code = codes_.data();
      const int* quadrant = moved_.data();
      for (Index t = 0, end = size_; t < end; ++t) code[t] = 2 * code[t] + quadrant[t] / 2;
    }
    return write_histogram(codes_, octave.envelope, channel.unit * per_step_, out);
  }

  double* write_modulation(const Channel& channel, Index spacing, double* out) {
    const Signal& envelope = channel.octave.envelope;
    *out++ = channel.unit * per_step_ * channel.octave.envelope_sum;
    for (const Index step : {1, 3, 9}) {
      advance(envelope, length_, step * spacing, octaves_.circular, after_);
      *out++ = channel.unit * per_step_ * (after_ - envelope).abs().sum();
    }
    return out;
  }

  double* write_position(const Signal& band, double unit, double* out) const {
    for (const Signal& window : windows_) {
      Pack above = Pack::Zero(), below = above;
      for (Index t = 0; t < size_; t += kPack) {
        above += pack(window, t) * pack(band, t).max(0.0F);
        below -= pack(window, t) * pack(band, t).min(0.0F);
      }
      *out++ = unit * above.sum();
      *out++ = unit * below.sum();
    }
    return out;
  }

  const Octaves& octaves_;
  const std::vector<Signal>& windows_;
  Team& team_;
  Index length_, size_;
  float per_step_;
  std::vector<Channel> channels_;
  Signal before_, after_;
  Codes codes_, moved_;
};

}  // namespace

RowMatrix band_statistics(const RowMatrixView& cases, const Octaves& octaves, Team& team) {
  require(octaves.channels > 0 && cases.cols() > 0 && cases.cols() % octaves.channels == 0 &&
              octaves.bands > 0 && octaves.bands <= kMostBands && octaves.partners >= 0 &&
              octaves.partners < octaves.channels && octaves.windows >= 0 &&
              octaves.windows <= kMostWindows,
          "the model's bands do not fit the series; fit it again");
  const Index length = cases.cols() / octaves.channels;
  const std::vector<Signal> windows = make_windows(length, octaves.windows);
  RowMatrix result(cases.rows(), octaves.channels * octaves.bands * octaves.band_size());
  team.for_chunks(cases.rows(), ceil_div(kTaskValues, cases.cols()), [&](Index begin, Index count) {
    Analyzer analyzer(octaves, length, windows, team);
    for (Index row = begin; row < begin + count; ++row) {
      analyzer.measure(cases.row(row).data(), result.row(row).data());
    }
  });
  return result;
}

}  // namespace circlearn::series
