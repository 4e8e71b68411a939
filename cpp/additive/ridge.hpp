// A basis whose penalty is a multiple of the identity. `Base` is TermBasis or LookupBasis.
#pragma once

#include "additive/term.hpp"

namespace circlearn::additive {

template <class Base>
class Ridge : public Base {
 public:
  explicit Ridge(Index size, double strength = 1.0) : size_(size), strength_(strength) {}

  [[nodiscard]] Index size() const override { return size_; }
  [[nodiscard]] double strength() const { return strength_; }

  void add_penalty(const VectorView& weights, VectorSpan dual) const override {
    dual += strength_ * weights;
  }
  void add_penalty_matrix(MatrixSpan matrix) const override {
    matrix.diagonal().array() += strength_;
  }
  void invert_penalty(VectorSpan dual) const override { dual *= 1 / strength_; }
  [[nodiscard]] double square_norm(const VectorView& weights) const override {
    return weights.squaredNorm() * strength_;
  }
  [[nodiscard]] double dual_square_norm(const VectorView& dual) const override {
    return dual.squaredNorm() / strength_;
  }
  void add_interpolated(const TermBasis& /*source*/, const VectorView& source_weights,
                        VectorSpan weights) const override {
    weights += source_weights;
  }
  void restrict_dual(const VectorView& dual, const TermBasis& /*target*/,
                     VectorSpan target_dual) const override {
    target_dual = dual;
  }

 private:
  Index size_;
  double strength_;
};

}  // namespace circlearn::additive
