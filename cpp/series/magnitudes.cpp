#include "series/magnitudes.hpp"

#include <algorithm>
#include <cmath>

#include "support/product.hpp"

namespace circlearn::series {
namespace {

constexpr Index kMagnitudeRows = 24;

Index count_features(const FilterBank& bank, Index bins) {
  require(bank.starts.size() == bank.ends.size(), "each run of bins needs a start and an end");
  Index features = bank.starts.size();
  for (Index run = 0; run < features; ++run) {
    require(0 <= bank.starts[run] && bank.starts[run] < bank.ends[run] && bank.ends[run] <= bins,
            "a run of bins lies outside the spectrum");
  }
  for (const Band& band : bank.bands) {
    require(band.first >= 0 && 2 * band.first + band.synthesis.rows() <= 2 * bins &&
                band.synthesis.size() > 0 && band.pooling.size() > 0 &&
                band.synthesis.cols() == 2 * band.pooling.rows(),
            "a band does not fit the spectrum");
    features += band.pooling.cols();
  }
  return features;
}

void take_roots(double* values, Index count) {
  for (Index k = 0; k < count; ++k) values[k] = std::sqrt(values[k]);
}

void measure_runs(const double* spectrum, const FilterBank& bank, double* magnitudes) {
  for (Index run = 0; run < bank.starts.size(); ++run) {
    const Index start = bank.starts[run], bins = bank.ends[run] - start;
    const double* bin = spectrum + 2 * start;
    magnitudes[run] = bins == 1
                          ? bin[0] * bin[0] + bin[1] * bin[1]
                          : Vector::Map(bin, 2 * bins).squaredNorm() / static_cast<double>(bins);
  }
  take_roots(magnitudes, bank.starts.size());
}

void measure_band(const RowMatrixView& spectra, const Band& band, RowMatrix& scratch,
                  const RowMatrixSpan& pooled) {
  const Index points = band.pooling.rows();
  auto signal = scratch.topLeftCorner(spectra.rows(), 2 * points);
  multiply(spectra.middleCols(2 * band.first, band.synthesis.rows()), band.synthesis, signal);
  for (Index row = 0; row < signal.rows(); ++row) {
    double* part = signal.row(row).data();
    for (Index t = 0; t < points; ++t) {
      part[t] = std::sqrt(part[t] * part[t] + part[points + t] * part[points + t]);
    }
  }
  multiply(signal.leftCols(points), band.pooling, pooled);
}

}  // namespace

RowMatrix root_magnitudes(const RowMatrixView& spectra, const FilterBank& bank) {
  RowMatrix features(spectra.rows(), count_features(bank, spectra.cols() / 2));
  Index widest = 0;
  for (const Band& band : bank.bands) widest = std::max(widest, band.synthesis.cols());
  RowMatrix scratch(std::min(kMagnitudeRows, spectra.rows()), widest);
  for (Index first = 0; first < spectra.rows(); first += kMagnitudeRows) {
    const Index count = std::min(kMagnitudeRows, spectra.rows() - first);
    for (Index row = first; row < first + count; ++row) {
      measure_runs(spectra.row(row).data(), bank, features.row(row).data());
    }
    Index column = bank.starts.size();
    for (const Band& band : bank.bands) {
      measure_band(spectra.middleRows(first, count), band, scratch,
                   features.block(first, column, count, band.pooling.cols()));
      column += band.pooling.cols();
    }
    take_roots(features.row(first).data(), count * features.cols());
  }
  return features;
}

}  // namespace circlearn::series
