// Omega over the real or the complex numbers, as a real matrix that acts on interleaved parts.
// Real products run at twice the rate of complex ones, for the same number of operations.
#pragma once

#include <complex>

#include "lvq/problem.hpp"
#include "support/product.hpp"

namespace circlearn::lvq {

template <class Scalar>
struct Relevance {
  static constexpr Index kParts = Eigen::NumTraits<Scalar>::IsComplex ? 2 : 1;

  // Writes the real matrix that maps the row x to factor * Omega x. A feature's real part
  // contributes its column of Omega, and its imaginary part i times that column.
  static void expand(const double* omega, double factor, RowMatrixSpan projection) {
    const Index image = projection.cols();
    for (Index row = 0; row < projection.rows(); row += kParts, omega += image) {
      projection.row(row) = factor * Eigen::RowVectorXd::Map(omega, image);
      if constexpr (kParts == 2) {
        double* turned = projection.row(row + 1).data();
        for (Index k = 0; k < image; k += 2) {
          turned[k] = -factor * omega[k + 1];
          turned[k + 1] = factor * omega[k];
        }
      }
    }
  }

  // The adjoint of expand(): from the real matrix's gradient to 2 dE/dOmega*, the Wirtinger
  // gradient, whose real and imaginary parts are the derivatives by those of Omega.
  static void fold(const RowMatrixView& projection_gradient, double* gradient) {
    const Index image = projection_gradient.cols();
    for (Index row = 0; row < projection_gradient.rows(); row += kParts, gradient += image) {
      Eigen::RowVectorXd::Map(gradient, image) = projection_gradient.row(row);
      if constexpr (kParts == 2) {
        const double* turned = projection_gradient.row(row + 1).data();
        for (Index k = 0; k < image; k += 2) {
          gradient[k] += turned[k + 1];
          gradient[k + 1] -= turned[k];
        }
      }
    }
  }

  // A diagonal Omega is real, and weighs both parts of a feature alike.
  static void expand_diagonal(const double* omega, double factor, RowMatrixSpan projection) {
    for (Index k = 0; k < projection.cols(); ++k) projection(0, k) = factor * omega[k / kParts];
  }

  static void fold_diagonal(const RowMatrixView& projection_gradient, double* gradient) {
    for (Index k = 0; k < projection_gradient.cols() / kParts; ++k) {
      gradient[k] = projection_gradient.row(0).template segment<kParts>(k * kParts).sum();
    }
  }
};

// Calls action(Relevance<Scalar>{}, first feature, first double, doubles) for the complex features
// of a sample and then for its real ones.
template <class Action>
void for_each_field(const Layout& layout, const Action& action) {
  const Index split = 2 * layout.pairs;
  action(Relevance<std::complex<double>>{}, 0, 0, split);
  action(Relevance<double>{}, layout.pairs, split, layout.width - split);
}

}  // namespace circlearn::lvq
