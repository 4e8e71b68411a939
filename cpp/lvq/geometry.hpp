// The prototypes and the metric at one point of training, ready for measuring distances.
#pragma once

#include "lvq/problem.hpp"
#include "lvq/product.hpp"

namespace circlearn::lvq {

// Derivatives by the members of a Geometry.
struct Derivatives {
  RowMatrix projection;
  RowMatrix images;

  void clear() {
    projection.setZero();
    images.setZero();
  }
};

class Geometry {
 public:
  explicit Geometry(const Layout& layout);

  void set(const Vector& parameters);
  [[nodiscard]] Derivatives make_derivatives() const;

  // result = rows Omega^T, with the given matrix.
  void project(const RowMatrixView& rows, Index matrix, RowMatrixSpan result) const;
  // Adds the derivative by that matrix, given the one by the result of project().
  void add_projection_derivative(const RowMatrixView& rows, const RowMatrixView& by_result,
                                 Index matrix, Derivatives& sums) const;
  // The chain rule through set(), but for the normalisation of Omega. Spoils `sums`.
  void to_gradient(const Vector& parameters, Derivatives& sums, Vector& gradient);

  // Each prototype under its own matrix.
  [[nodiscard]] const RowMatrix& images() const { return images_; }
  // With one shared matrix, |y - image|^2 = |y|^2 + y . slopes + offset. Call after set().
  void prepare_search();
  [[nodiscard]] const RowMatrix& slopes() const { return slopes_; }
  [[nodiscard]] const Eigen::RowVectorXd& offsets() const { return offsets_; }
  [[nodiscard]] double norm(Index matrix) const { return norms_[matrix]; }

 private:
  [[nodiscard]] Index sharing() const {
    return layout_.metric == Metric::local ? 1 : images_.rows();
  }

  const Layout& layout_;
  RowMatrix projection_;  // the real forms of the unit-norm matrices, stacked; one row if diagonal
  RowMatrix images_, slopes_;
  Eigen::RowVectorXd offsets_;
  Vector norms_;
  RowMatrix by_images_, by_prototypes_;  // transposed derivatives
};

}  // namespace circlearn::lvq
