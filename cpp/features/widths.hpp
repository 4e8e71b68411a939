// The Gaussian-process likelihood of a few rows, by whose gradient a kernel's widths are learned.
#pragma once

#include "features/metric.hpp"
#include "support/team.hpp"

namespace circlearn::features {

// The targets' covariance is signal · k + drift · exp(−|Δtime| / memory) + noise · I. The drift
// takes what neighbouring rows share, which the widths would otherwise learn to memorise.
struct Variances {
  double signal;
  double noise;
  double drift;
  double memory;
};

struct Evidence {
  double loss;      // the negative log-likelihood, less its constant
  Vector gradient;  // in the logarithms of the widths, and then of the Variances in order
};

Evidence evidence(const MetricSpec& spec, const Variances& variances,
                  const Coordinates<float>& table, const VectorView& times,
                  const MatrixView& targets, Team& team);

}  // namespace circlearn::features
