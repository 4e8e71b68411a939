#include "solvers/smooth/questions.hpp"

namespace circlearn::smooth {
namespace {

using features::kTileRows;
using features::Lanes;

// A histogram's bins fill a tile's lanes. Origins vary, so that the trees can still cut anywhere.
constexpr int kBins = kTileRows, kCodesPerBin = 256 / kBins;

// Two columns of derivatives travel together. A histogram has a cell for each bin of each leaf.
using Pairs = Eigen::Array<float, 2, Eigen::Dynamic>;
using Bins = Eigen::Array<float, 2, kBins>;

void accumulate(const Pairs& rows, const std::vector<std::uint16_t>& cells, Pairs& histogram) {
  const float* values = rows.data();
  float* sums = histogram.data();
  for (const std::size_t cell : cells) {
    const float first = sums[2 * cell] + values[0];
    const float second = sums[2 * cell + 1] + values[1];
    sums[2 * cell] = first;
    sums[2 * cell + 1] = second;
    values += 2;
  }
}

// For a leaf: the two columns' sums up to and including each bin.
std::array<Lanes<float>, 2> cumulate(const Pairs& histogram, Index leaf) {
  const float* cells = histogram.col(leaf * kBins).data();
  Bins sums;
  float first = 0;
  float second = 0;
  for (Index bin = 0; bin < kBins; ++bin) {
    sums(0, bin) = first += cells[2 * bin];
    sums(1, bin) = second += cells[2 * bin + 1];
  }
  return {sums.row(0), sums.row(1)};
}

// Of cutting after each bin.
Lanes<float> sum_gains(const std::vector<Pairs>& histograms, const Rows& leaves, float ridge) {
  Lanes<float> gains = Lanes<float>::Zero();
  for (const Index leaf : leaves) {
    Lanes<float> inside = Lanes<float>::Zero();
    Lanes<float> outside = Lanes<float>::Zero();
    const auto add_slopes = [&](const Lanes<float>& sums) {
      inside += sums.square();
      outside += (sums[kBins - 1] - sums).square();
    };
    for (const Pairs& histogram : histograms) {
      const auto [slopes, next] = cumulate(histogram, leaf);
      add_slopes(slopes);
      if (&histogram != &histograms.back()) {
        add_slopes(next);
        continue;
      }
      gains += inside / (next + ridge) + outside / (next[kBins - 1] - next + ridge);
    }
  }
  return gains;
}

}  // namespace

features::IntMatrix choose_questions(const TreeSample& sample, int depth, float ridge) {
  require(sample.derivatives.cols() % 2 == 0, "the sketches must be odd in number");
  const Index rows = sample.codes.rows();
  std::vector<Pairs> derivatives;
  for (Index column = 0; column < sample.derivatives.cols(); column += 2) {
    derivatives.emplace_back(sample.derivatives.middleCols<2>(column).transpose());
  }
  std::vector<Pairs> histograms(derivatives.size());
  std::vector<std::uint16_t> cells(rows);
  std::vector<Code> leaves(rows);
  features::IntMatrix questions = features::IntMatrix::Zero(depth, 4);
  for (Index level = 0; level < depth; ++level) {
    std::vector<char> has_rows(Index{1} << level);
    for (const Code leaf : leaves) has_rows[leaf] = 1;
    const Rows used =
        rows_where(0, std::ssize(has_rows), [&](Index leaf) { return has_rows[leaf] != 0; });
    float best = 0;
    for (int candidate = 0; candidate < sample.codes.cols(); ++candidate) {
      const auto origin = static_cast<Code>(sample.origins[candidate]);
      const Code* codes = sample.codes.col(candidate).data();
      std::transform(leaves.begin(), leaves.end(), codes, cells.begin(), [=](Code leaf, Code code) {
        return leaf * kBins + static_cast<Code>(code - origin) / kCodesPerBin;
      });
      for (std::size_t pair = 0; pair < histograms.size(); ++pair) {
        histograms[pair].setZero(2, kBins << level);
        accumulate(derivatives[pair], cells, histograms[pair]);
      }
      const Lanes<float> gains = sum_gains(histograms, used, ridge);
      int bin = 0;
      if (const float gain = gains.head<kBins - 1>().maxCoeff(&bin); gain > best) {
        // Empty bins tie, and the cut goes midway between the rows on either side.
        int last = bin;
        while (last + 2 < kBins && gains[last + 1] == gain) ++last;
        best = gain;
        questions.row(level) << candidate, origin, kCodesPerBin * (bin + last + 2) / 2,
            features::kGapCode;
      }
    }
    features::ask(questions.row(level).data(), sample.codes.col(questions(level, 0)).data(), rows,
                  leaves.data());
  }
  return questions;
}

}  // namespace circlearn::smooth
