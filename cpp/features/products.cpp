#include "features/products.hpp"

namespace circlearn::features {
namespace {

// Each harmonic is the one before, rotated. Without `sines`, only the cosines are kept.
template <class Scalar>
void write_waves(const Lanes<Scalar>& turns, bool sines, TileSpan<Scalar> waves) {
  const auto [cosine, sine] = on_circle(turns);
  Lanes<Scalar> real = cosine;
  Lanes<Scalar> imaginary = sine;
  for (Index wave = 0; wave < waves.cols(); ++wave) {
    waves.col(wave) = real;
    if (sines) waves.col(++wave) = imaginary;
    const Lanes<Scalar> next = real * cosine - imaginary * sine;
    imaginary = imaginary * cosine + real * sine;
    real = next;
  }
}

template <class Scalar>
void write_factor(Factor kind, const Lanes<Scalar>& values, TileSpan<Scalar> basis) {
  switch (kind) {
    case Factor::kHarmonics:
      return write_waves<Scalar>(values, true, basis);
    case Factor::kCosines:
      return write_waves<Scalar>(values / 2, false, basis);
    case Factor::kLevels:
      for (Index level = 0; level < basis.cols(); ++level) {
        basis.col(level) = (values == static_cast<Scalar>(level)).select(Lanes<Scalar>::Ones(), 0);
      }
      return;
    case Factor::kValue:
      basis.col(0) = known_or<Scalar>(values, 0);
      return;
    case Factor::kGap:
      basis.col(0) = values.isNaN().select(Lanes<Scalar>::Ones(), 0);
  }
}

}  // namespace

template <class Scalar>
Products<Scalar>::Products(IntMatrix factors, const VectorView& centres, IntMatrix pairs,
                           Index columns)
    : factors_(std::move(factors)), centres_(centres.cast<Scalar>()), pairs_(std::move(pairs)) {
  require(factors_.cols() == 3 && pairs_.cols() == 2, "the products' arrays have the wrong shape");
  Index total = 1;
  for (const auto factor : factors_.rowwise()) {
    const auto kind = static_cast<Factor>(factor[1]);
    require(factor[0] >= 0 && factor[0] < columns && factor[1] >= 0 &&
                factor[1] <= static_cast<int>(Factor::kGap) && factor[2] > 0 &&
                (kind != Factor::kHarmonics || factor[2] % 2 == 0) &&
                (kind < Factor::kValue || factor[2] == 1),
            "a factor is out of range");
    total += factor[2];
  }
  require(centres_.size() == total, "the centres do not fit the factors");
  require((pairs_.array() >= 0 && pairs_.array() < total).all(), "a product is out of range");
}

template <class Scalar>
void Products<Scalar>::write(const TileRows<Scalar>& rows, TileSpan<Scalar> raw,
                             Tile<Scalar>& scratch) const {
  if (scratch.cols() < centres_.size()) scratch.resize(kTileRows, centres_.size());
  scratch.col(0).setOnes();
  Index first = 1;
  for (const auto factor : factors_.rowwise()) {
    const auto kind = static_cast<Factor>(factor[1]);
    const Lanes<Scalar> values = rows.column(factor[0]);
    write_factor<Scalar>(kind, values, columns_of(scratch, first, factor[2]));
    Lanes<Scalar> known = Lanes<Scalar>::Ones();
    if (kind != Factor::kGap) known = values.isNaN().select(0, known);
    for (const Index end = first + factor[2]; first < end; ++first) {
      scratch.col(first) -= centres_[first] * known;
    }
  }
  for (Index feature = 0; feature < size(); ++feature) {
    raw.col(feature) = scratch.col(pairs_(feature, 0)) * scratch.col(pairs_(feature, 1));
  }
}

template class Products<float>;
template class Products<double>;

}  // namespace circlearn::features
