// The joint term's kernel: its values against some landmarks, as in the Nyström method.
#pragma once

#include <optional>

#include "features/metric.hpp"
#include "features/term.hpp"
#include "support/cholesky.hpp"

namespace circlearn::features {

template <class Scalar>
class Joint final : public Term<Scalar> {
 public:
  // `landmarks` are embedded. Only a term that is to be trained needs `whitened` features.
  Joint(MetricSpec spec, RowMatrixOf<Scalar> landmarks, Index columns, bool whitened, Team& team);

  [[nodiscard]] Index size() const override { return landmarks_.rows(); }
  void write(const TileRows<Scalar>& rows, TileSpan<Scalar> raw,
             Tile<Scalar>& scratch) const override;
  void whiten_features(Eigen::Ref<MatrixOf<Scalar>> raw) const override;
  void to_raw_weights(Eigen::Ref<MatrixOf<Scalar>> weights) const override;
  void whiten_gradients(Eigen::Ref<MatrixOf<Scalar>> gradients) const override;

 private:
  Metric<Scalar> metric_;
  RowMatrixOf<Scalar> landmarks_;
  std::optional<CholeskyOf<Scalar>> whitening_;
};

// Embedded rows, one for each of `draws` unless they run out, by k-means++ seeding: a row's chance
// is its importance times its distance from those before. `draws` are uniform in [0, 1).
RowMatrixOf<float> spread_landmarks(const MetricSpec& spec, const Coordinates<float>& table,
                                    const VectorView& importances, const VectorView& draws,
                                    Team& team);

}  // namespace circlearn::features
