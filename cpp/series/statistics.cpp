#include "series/statistics.hpp"

#include <algorithm>
#include <cmath>

namespace circlearn::series {
namespace {

using Signal = Eigen::ArrayXd;
using Codes = Eigen::ArrayXi;

constexpr Index kTaskValues = 1U << 13U;
constexpr Index kMostBands = 24;
// A value counts as positive above this share of the mean envelope, so that the sign of a value
// that should be 0 does not depend on rounding.
constexpr double kSignThreshold = 1e-4;

double inverse_or_zero(double value) { return value > 1e-280 ? 1.0 / value : 0.0; }

// result[t] = signal[t + lag]
template <class Array>
void advance(const Array& signal, Index lag, bool circular, Array& result) {
  const Index size = signal.size();
  if (circular) {
    const Index turn = (lag % size + size) % size;
    result.head(size - turn) = signal.tail(size - turn);
    result.tail(turn) = signal.head(turn);
    return;
  }
  const Index beyond = std::min(std::abs(lag), size);
  if (lag > 0) {
    result.head(size - beyond) = signal.tail(size - beyond);
    result.tail(beyond).setConstant(signal[size - 1]);
  } else {
    result.tail(size - beyond) = signal.head(size - beyond);
    result.head(beyond).setConstant(signal[0]);
  }
}

// One octave of a channel through a symmetric and an antisymmetric filter, which are a quarter of
// a cycle apart.
struct Octave {
  explicit Octave(Index length) : even(length), odd(length), envelope(length), quadrant(length) {}

  Signal even, odd, envelope;
  Codes quadrant;  // bit 0 is the sign of `even`, and bit 1 that of `odd`
  double power = 0.0;
};

struct Channel {
  explicit Channel(Index length) : rest(length), octave(length), lower(length) {}

  Signal rest;  // what the octaves so far have left
  Octave octave, lower;
};

double* write_shape(const Signal& band, double* out) {
  const double mean = band.abs().mean(), unit = inverse_or_zero(mean);
  const auto relative = band * unit;
  const double square = relative.square().mean();
  *out++ = band.maxCoeff();
  *out++ = band.minCoeff();
  *out++ = mean;
  *out++ = std::sqrt(square);
  *out++ = (8.0 * relative).max(-1.0).min(1.0).mean();
  *out++ = relative.abs().min(0.25).mean();
  *out++ = relative.max(-1.0).min(1.0).mean();
  *out++ = (relative * relative.abs()).mean() * inverse_or_zero(square);
  return out;
}

double* write_histogram(const Codes& codes, const Signal& weights, double* out) {
  // Neighbours often share a code, and with one table each addition would wait for the last.
  constexpr Index kTables = 4, kCodes = 16;
  Eigen::Array<double, kCodes, kTables> sums = Eigen::Array<double, kCodes, kTables>::Zero();
  const Index length = codes.size();
  Index t = 0;
  for (; t + kTables <= length; t += kTables) {
    for (Index table = 0; table < kTables; ++table) {
      sums(codes[t + table], table) += weights[t + table];
    }
  }
  for (; t < length; ++t) sums(codes[t], 0) += weights[t];
  Signal::Map(out, kCodes) = sums.rowwise().sum() / static_cast<double>(length);
  return out + kCodes;
}

double* write_coupling(const Octave& own, const Octave& other, double* out) {
  const double unit = inverse_or_zero(std::sqrt(own.power) * std::sqrt(other.power));
  *out++ = (own.even * other.even + own.odd * other.odd).mean() * unit;
  *out++ = (own.odd * other.even - own.even * other.odd).mean() * unit;
  *out++ = (own.envelope * other.envelope).mean() * unit;
  return out;
}

// Overlapping triangles, each of sum 1.
Eigen::ArrayXXd make_windows(Index length, Index count) {
  const auto size = static_cast<double>(length), width = static_cast<double>(count);
  const Signal times = (Signal::LinSpaced(length, 0, size - 1) + 0.5) * (width / size);
  Eigen::ArrayXXd windows(length, count);
  for (Index k = 0; k < count; ++k) {
    windows.col(k) = (1.0 - (times - static_cast<double>(k) - 0.5).abs()).max(0.0);
    windows.col(k) *= inverse_or_zero(windows.col(k).sum());
  }
  return windows;
}

// Measures one case after another, reusing its buffers.
class Analyzer {
 public:
  Analyzer(const Octaves& octaves, const Eigen::ArrayXXd& windows, Team& team)
      : octaves_(octaves),
        windows_(windows),
        team_(team),
        length_(windows.rows()),
        channels_(octaves.channels, Channel(length_)),
        before_(length_),
        after_(length_),
        codes_(length_),
        moved_(length_) {}

  void measure(const double* values, double* result) {
    for (Channel& channel : channels_) {
      channel.rest = Signal::Map(values, length_);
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
    Signal& rest = channel.rest;
    Octave& octave = channel.lower;
    advance(rest, -spacing, octaves_.circular, before_);
    advance(rest, spacing, octaves_.circular, after_);
    octave.even = 0.25 * ((rest - before_) + (rest - after_));
    if (spacing == 1) {
      octave.odd = 0.5 * (after_ - rest);  // a central difference would miss the top frequency
    } else {
      octave.odd = 0.25 * (after_ - before_);
    }
    rest -= octave.even;
    octave.envelope = (octave.even.square() + octave.odd.square()).sqrt();
    octave.power = octave.envelope.square().mean();
    const double least = kSignThreshold * octave.envelope.mean();
    const double *even = octave.even.data(), *odd = octave.odd.data();
    int* quadrant = octave.quadrant.data();
    for (Index t = 0, end = length_; t < end; ++t) {
      quadrant[t] = (even[t] > least ? 1 : 0) + (odd[t] > least ? 2 : 0);
    }
  }

  void describe(Index channel, Index spacing, double* out) {
    const Octave& octave = channels_[channel].octave;
    out = write_shape(octave.odd, write_shape(octave.even, out));
    out = write_patterns(channels_[channel], spacing, out);
    out = write_modulation(octave.envelope, spacing, out);
    out = write_position(octave.odd, write_position(octave.even, out));
    for (Index partner = 1; partner <= octaves_.partners; ++partner) {
      out = write_coupling(octave, channels_[(channel + partner) % octaves_.channels].octave, out);
    }
  }

  double* write_patterns(const Channel& channel, Index spacing, double* out) {
    const Octave& octave = channel.octave;
    codes_ = octave.quadrant + 4 * channel.lower.quadrant;
    out = write_histogram(codes_, octave.envelope, out);
    codes_.setZero();
    for (const Index step : {-3, -1, 1, 3}) {
      advance(octave.quadrant, step * spacing, octaves_.circular, moved_);
      codes_ = 2 * codes_ + moved_ / 2;
    }
    return write_histogram(codes_, octave.envelope, out);
  }

  double* write_modulation(const Signal& envelope, Index spacing, double* out) {
    *out++ = envelope.mean();
    for (const Index step : {1, 3, 9}) {
      advance(envelope, step * spacing, octaves_.circular, after_);
      *out++ = (after_ - envelope).abs().mean();
    }
    return out;
  }

  double* write_position(const Signal& band, double* out) const {
    for (Index k = 0; k < windows_.cols(); ++k) {
      *out++ = (windows_.col(k) * band.max(0.0)).sum();
      *out++ = -(windows_.col(k) * band.min(0.0)).sum();
    }
    return out;
  }

  const Octaves& octaves_;
  const Eigen::ArrayXXd& windows_;
  Team& team_;
  Index length_;
  std::vector<Channel> channels_;
  Signal before_, after_;
  Codes codes_, moved_;
};

}  // namespace

RowMatrix band_statistics(const RowMatrixView& cases, const Octaves& octaves, Team& team) {
  require(octaves.channels > 0 && cases.cols() > 0 && cases.cols() % octaves.channels == 0 &&
              octaves.bands > 0 && octaves.bands <= kMostBands && octaves.partners >= 0 &&
              octaves.partners < octaves.channels && octaves.windows >= 0,
          "the model's bands do not fit the series; fit it again");
  const Eigen::ArrayXXd windows = make_windows(cases.cols() / octaves.channels, octaves.windows);
  RowMatrix result(cases.rows(), octaves.channels * octaves.bands * octaves.band_size());
  team.for_chunks(cases.rows(), ceil_div(kTaskValues, cases.cols()), [&](Index begin, Index count) {
    Analyzer analyzer(octaves, windows, team);
    for (Index row = begin; row < begin + count; ++row) {
      analyzer.measure(cases.row(row).data(), result.row(row).data());
    }
  });
  return result;
}

}  // namespace circlearn::series
