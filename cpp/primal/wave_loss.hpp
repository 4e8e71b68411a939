// The hinge loss of f(x) = b + Σ aⱼ g(xⱼ - peakⱼ, ζⱼ) + v·linear, and its sub-gradient.
#pragma once

#include "primal/tiles.hpp"
#include "primal/wave_shape.hpp"

namespace circlearn::primal {

// Where things are in a vector of parameters: amplitudes, linear weights, peaks in turns,
// asymmetries, and last the intercept. The first two groups are the penalised ones.
struct WaveLayout {
  Index angles;
  Index linear;

  explicit WaveLayout(const Table& table)
      : angles(table.phases.cols()), linear(table.linear.cols()) {}

  [[nodiscard]] Index penalised() const { return angles + linear; }
  [[nodiscard]] Index peak(Index angle) const { return penalised() + angle; }
  [[nodiscard]] Index asymmetry(Index angle) const { return penalised() + angles + angle; }
  [[nodiscard]] Index intercept() const { return penalised() + 2 * angles; }
  [[nodiscard]] Index size() const { return intercept() + 1; }
};

class WaveLoss {
 public:
  WaveLoss(const Table& table, const BinaryProblem& problem, Wave wave, Team& team);

  // Returns the weighted mean loss, and writes its sub-gradient.
  double evaluate(const Vector& parameters, Vector& gradient);
  // The weighted mean over rows of the score's derivative by each parameter.
  Vector mean_derivatives(const Vector& parameters);
  // The typical size of each linear column.
  [[nodiscard]] Vector linear_sizes() const;
  [[nodiscard]] double total_weight() const {
    return tiles_.mean_weight() * static_cast<double>(tiles_.rows());
  }

 private:
  using Strip = Eigen::Array<float, 16, 1>;

  double sum_over_rows(const Vector& parameters, bool hinge, Vector& derivatives);
  void sum_chunk(Index chunk, const Vector& parameters, bool hinge);

  WaveLayout layout_;
  Wave wave_;
  Team& team_;
  Tiles tiles_;
  Index chunk_tiles_;
  Eigen::ArrayXf rounded_;
  std::vector<Sawtooth<float>> sawteeth_;
  Eigen::ArrayXf peak_cosines_, peak_sines_;
  std::vector<Lanes> waves_;   // for each chunk and angle: g and its two derivatives
  std::vector<Strip> strips_;  // for each chunk: running sums, as in sums_
  Matrix sums_;                // for each chunk: the derivatives, then the loss
};

}  // namespace circlearn::primal
