// An approximate Hessian of loss(w) + ½ Σ precision · w², which all outputs share: dense at the
// terms' features, and diagonal at the looked-up levels.
#pragma once

#include <vector>

#include "support/cholesky.hpp"

namespace circlearn::smooth {

template <class Scalar>
class Hessian {
 public:
  // The loss's dense part is Σ share · gram, from lower triangles of one size.
  Hessian(const std::vector<ViewOf<Scalar>>& grams, const VectorView& shares,
          const VectorView& level_curvatures, const VectorView& precisions, Team& team)
      : factor_(
            checked_size(grams, shares, precisions.size() - level_curvatures.size()),
            [&](Index column, Eigen::Ref<VectorOf<Scalar>> lower) {
              lower.setZero();
              lower[0] = static_cast<Scalar>(precisions[column]);
              for (Index part = 0; part < shares.size(); ++part) {
                const auto share = static_cast<Scalar>(shares[part]);
                if (share != 0) lower += share * grams[part].col(column).tail(lower.size());
              }
            },
            team),
        diagonal_(level_curvatures + precisions.tail(level_curvatures.size())) {}

  [[nodiscard]] Index size() const { return factor_.size() + diagonal_.size(); }

  [[nodiscard]] Matrix solve(const MatrixView& gradient) const {
    require(gradient.rows() == size(), "the gradient does not fit the Hessian");
    Matrix result(gradient.rows(), gradient.cols());
    result.topRows(factor_.size()) =
        factor_.solve_all(gradient.topRows(factor_.size()).template cast<Scalar>())
            .template cast<double>();
    result.bottomRows(diagonal_.size()) =
        diagonal_.cwiseInverse().asDiagonal() * gradient.bottomRows(diagonal_.size());
    return result;
  }

 private:
  static Index checked_size(const std::vector<ViewOf<Scalar>>& grams, const VectorView& shares,
                            Index size) {
    require(size >= 0 && std::ssize(grams) == shares.size(), "each part needs a share");
    for (const auto& gram : grams) {
      require(gram.rows() == size && gram.cols() == size, "a part does not fit the precisions");
    }
    return size;
  }

  CholeskyOf<Scalar> factor_;
  Vector diagonal_;
};

}  // namespace circlearn::smooth
