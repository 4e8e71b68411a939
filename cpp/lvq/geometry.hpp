// The prototypes and the metric at one point of training, ready for measuring distances.
#pragma once

#include "lvq/problem.hpp"
#include "lvq/relevance.hpp"
#include "support/product.hpp"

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

inline Geometry::Geometry(const Layout& layout)
    : layout_(layout),
      projection_(layout.matrices() * (layout.dense() ? layout.width : 1), layout.image),
      images_(layout.prototypes(), layout.image),
      norms_(layout.matrices()),
      by_images_(layout.image, sharing()),
      by_prototypes_(layout.width, sharing()) {}

inline Derivatives Geometry::make_derivatives() const {
  return {RowMatrix(projection_.rows(), layout_.image), RowMatrix(images_.rows(), layout_.image)};
}

inline void Geometry::set(const Vector& parameters) {
  for (Index matrix = 0; matrix < layout_.matrices(); ++matrix) {
    const auto omega = parameters.segment(layout_.matrix_begin(matrix), layout_.matrix_size());
    norms_[matrix] = omega.norm();
    const double factor = 1.0 / norms_[matrix];
    for_each_field(layout_, [&](auto field, Index feature, Index begin, Index count) {
      if (layout_.dense()) {
        field.expand(omega.data() + feature * layout_.image, factor,
                     projection_.middleRows(matrix * layout_.width + begin, count));
      } else {
        field.expand_diagonal(omega.data() + feature, factor, projection_.middleCols(begin, count));
      }
    });
  }
  const auto prototypes = layout_.prototypes_in(parameters);
  for (Index first = 0; first < images_.rows(); first += sharing()) {
    project(prototypes.middleRows(first, sharing()), first, images_.middleRows(first, sharing()));
  }
}

inline void Geometry::prepare_search() {
  slopes_ = -2.0 * images_.transpose();
  offsets_ = images_.rowwise().squaredNorm().transpose();
}

inline void Geometry::project(const RowMatrixView& rows, Index matrix, RowMatrixSpan result) const {
  if (layout_.dense()) {
    multiply(rows, projection_.middleRows(matrix * layout_.width, layout_.width), result);
  } else if (layout_.metric == Metric::diagonal) {
    for (Index row = 0; row < rows.rows(); ++row) {
      result.row(row) = rows.row(row).cwiseProduct(projection_.row(0));
    }
  } else {
    result = rows;
  }
}

inline void Geometry::add_projection_derivative(const RowMatrixView& rows,
                                                const RowMatrixView& by_result, Index matrix,
                                                Derivatives& sums) const {
  if (layout_.dense()) {
    add_transposed_product(rows, by_result,
                           sums.projection.middleRows(matrix * layout_.width, layout_.width));
  } else if (layout_.metric == Metric::diagonal) {
    for (Index row = 0; row < rows.rows(); ++row) {
      sums.projection.row(0) += rows.row(row).cwiseProduct(by_result.row(row));
    }
  }
}

inline void Geometry::to_gradient(const Vector& parameters, Derivatives& sums, Vector& gradient) {
  const auto prototypes = layout_.prototypes_in(parameters);
  auto by_prototypes = layout_.prototypes_in(gradient);
  for (Index first = 0; first < images_.rows(); first += sharing()) {
    const auto by_images = sums.images.middleRows(first, sharing());
    add_projection_derivative(prototypes.middleRows(first, sharing()), by_images, first, sums);
    if (layout_.dense()) {
      by_images_ = by_images.transpose();
      multiply(projection_.middleRows(first * layout_.width, layout_.width), by_images_,
               by_prototypes_);
      by_prototypes.middleRows(first, sharing()) = by_prototypes_.transpose();
    } else {
      project(by_images, 0, by_prototypes);
    }
  }
  for (Index matrix = 0; matrix < layout_.matrices(); ++matrix) {
    double* const by_omega = gradient.data() + layout_.matrix_begin(matrix);
    for_each_field(layout_, [&](auto field, Index feature, Index begin, Index count) {
      if (layout_.dense()) {
        field.fold(sums.projection.middleRows(matrix * layout_.width + begin, count),
                   by_omega + feature * layout_.image);
      } else {
        field.fold_diagonal(sums.projection.middleCols(begin, count), by_omega + feature);
      }
    });
  }
}

}  // namespace circlearn::lvq
