#include "primal/wave_loss.hpp"

#include <cmath>
#include <numbers>

namespace circlearn::primal {
namespace {

constexpr double kTurn = 2 * std::numbers::pi;
constexpr Index kMostChunks = 256;
// Hundreds of passes share the threads, so smaller tasks pay.
constexpr Index kFinerChunks = 4;

// Equal tasks, and an even number of them, so that no thread waits for a straggler.
Index equal_chunk(const Tiles& tiles) {
  const Index tasks = std::min(ceil_div(tiles.count() * kFinerChunks, tiles.chunk()), kMostChunks);
  return ceil_div(tiles.count(), tasks > 1 ? tasks - tasks % 2 : 1);
}

void trace_sawtooth(const Sawtooth<float> wave, const float* __restrict phases,
                    float* __restrict values, float* __restrict by_peak,
                    float* __restrict by_asymmetry) {
  for (Index lane = 0; lane < kLanes; ++lane) {
    const auto point = wave(phases[lane]);
    values[lane] = point.value;
    by_peak[lane] = point.by_peak;
    by_asymmetry[lane] = point.by_asymmetry;
  }
}

}  // namespace

WaveLoss::WaveLoss(const Table& table, const BinaryProblem& problem, Wave wave, Team& team)
    : layout_(table),
      wave_(wave),
      team_(team),
      tiles_(table, problem, {}, wave == Wave::kCosine ? 1 : 0, team),
      chunk_tiles_(equal_chunk(tiles_)),
      rounded_(layout_.size()),
      sawteeth_(layout_.angles, {0.0, 0.5}),
      peak_cosines_(layout_.angles),
      peak_sines_(layout_.angles),
      waves_(3 * layout_.angles * ceil_div(tiles_.count(), chunk_tiles_)),
      strips_((layout_.size() + 1) * ceil_div(tiles_.count(), chunk_tiles_)),
      sums_(layout_.size() + 1, ceil_div(tiles_.count(), chunk_tiles_)) {}

double WaveLoss::evaluate(const Vector& parameters, Vector& gradient) {
  return sum_over_rows(parameters, true, gradient);
}

Vector WaveLoss::mean_derivatives(const Vector& parameters) {
  Vector means(layout_.size());
  sum_over_rows(parameters, false, means);
  return means;
}

Vector WaveLoss::linear_sizes() const {
  const Deviations deviations = tiles_.deviations(tiles_.means(team_), team_);
  Vector sizes(layout_.linear);
  for (Index j = 0, feature = tiles_.features() - layout_.linear; j < layout_.linear; ++j) {
    sizes[j] = typical_size(deviations.absolute[feature + j], deviations.squared[feature + j]);
  }
  return sizes;
}

double WaveLoss::sum_over_rows(const Vector& parameters, bool hinge, Vector& derivatives) {
  rounded_ = parameters.array().cast<float>();
  for (Index angle = 0; angle < layout_.angles; ++angle) {
    const double peak = parameters[layout_.peak(angle)];
    if (wave_ == Wave::kCosine) {
      peak_cosines_[angle] = static_cast<float>(std::cos(kTurn * peak));
      peak_sines_[angle] = static_cast<float>(std::sin(kTurn * peak));
    } else {
      sawteeth_[angle] = {peak - std::floor(peak), parameters[layout_.asymmetry(angle)]};
    }
  }
  team_.run(sums_.cols(), [&](Index chunk) { sum_chunk(chunk, parameters, hinge); });
  for (Index chunk = 1; chunk < sums_.cols(); ++chunk) sums_.col(0) += sums_.col(chunk);
  const auto rows = static_cast<double>(tiles_.rows());
  derivatives = sums_.col(0).head(layout_.size()) / (hinge ? -rows : rows);
  return sums_(layout_.size(), 0) / rows;
}

void WaveLoss::sum_chunk(Index chunk, const Vector& parameters, bool hinge) {
  const auto [angles, linear] = layout_;
  Lanes* const values = waves_.data() + 3 * angles * chunk;
  Lanes* const by_peak = values + angles;
  Lanes* const by_asymmetry = by_peak + angles;
  const Index shapes = wave_ == Wave::kAsymmetric ? 2 * angles : angles;
  // Adding across a vector is slow, so that waits until the chunk is done.
  Strip* const strips = strips_.data() + (layout_.size() + 1) * chunk;
  std::fill_n(strips, layout_.size() + 1, Strip::Zero());
  const auto add = [strips](Index sum, const auto& terms) {
    strips[sum] += (terms.template segment<16>(0) + terms.template segment<16>(16)) +
                   (terms.template segment<16>(32) + terms.template segment<16>(48));
  };

  const Index end = std::min((chunk + 1) * chunk_tiles_, tiles_.count());
  for (Index tile = chunk * chunk_tiles_; tile < end; ++tile) {
    const Lanes* features = tiles_.features(tile);
    for (Index j = 0; j < angles; ++j) {
      if (wave_ == Wave::kCosine) {
        values[j] = features[0] * peak_cosines_[j] + features[1] * peak_sines_[j];
        by_peak[j] = (features[1] * peak_cosines_[j] - features[0] * peak_sines_[j]) *
                     static_cast<float>(kTurn);
        features += 2;
      } else {
        trace_sawtooth(sawteeth_[j], features->data(), values[j].data(), by_peak[j].data(),
                       by_asymmetry[j].data());
        features += 1;
      }
    }
    const Lanes waves =
        combine(Lanes::Constant(rounded_[layout_.intercept()]), values, rounded_.data(), angles);
    const Lanes scores = combine(waves, features, rounded_.data() + angles, linear);
    const Lanes& signed_weights = tiles_.signed_weights(tile);
    const Lanes pull = hinge ? hinge_pull(signed_weights, scores) : Lanes(signed_weights.abs());
    for (Index j = 0; j < angles; ++j) add(j, pull * values[j]);
    for (Index j = 0; j < linear; ++j) add(angles + j, pull * features[j]);
    for (Index j = 0; j < shapes; ++j) add(layout_.peak(j), pull * by_peak[j]);
    add(layout_.intercept(), pull);
    add(layout_.size(), pull.abs() - pull * scores);
  }
  double* const sums = &sums_(0, chunk);
  for (Index j = 0; j <= layout_.size(); ++j) sums[j] = strips[j].sum();
  for (Index j = 0; j < angles; ++j) {
    sums[layout_.peak(j)] *= parameters[j];
    sums[layout_.asymmetry(j)] *= parameters[j];
  }
}

}  // namespace circlearn::primal
