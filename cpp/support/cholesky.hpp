// Symmetric positive definite systems, in blocks that threads share and Ctrl-C can come between.
#pragma once

#include <functional>
#include <type_traits>

#include "support/team.hpp"

namespace circlearn {

template <class Scalar>
using ViewOf = std::type_identity_t<Eigen::Ref<const MatrixOf<Scalar>>>;
template <class Scalar>
using SpanOf = std::type_identity_t<Eigen::Ref<MatrixOf<Scalar>>>;

// Adds rowsᵀ · rows to the lower triangle of `sum`.
void add_column_products(const MatrixView& rows, Eigen::Ref<Matrix> sum);

// Adds factor · rows · rowsᵀ to the lower triangle of `sum`.
template <class Scalar = double>
void add_row_products(const ViewOf<Scalar>& rows, double factor, SpanOf<Scalar> sum, Team& team);

// leftᵀ · right
MatrixOf<float> cross_product(const ViewOf<float>& left, const ViewOf<float>& right, Team& team);

// `lower` is the lower triangle of a symmetric matrix.
template <class Scalar>
MatrixOf<Scalar> symmetric_product(const ViewOf<Scalar>& lower, const ViewOf<Scalar>& right);

// If rounding has made the matrix indefinite, its diagonal is raised by the least fraction that
// restores definiteness.
template <class Scalar>
class CholeskyOf {
 public:
  // Writes one column of the matrix, from its diagonal down.
  using WriteColumn = std::function<void(Index, Eigen::Ref<VectorOf<Scalar>>)>;

  CholeskyOf(Index size, const WriteColumn& write, Team& team);
  CholeskyOf(const ViewOf<Scalar>& lower, Team& team);

  [[nodiscard]] Index size() const { return factor_.rows(); }
  [[nodiscard]] double log_determinant() const {
    return 2 * factor_.diagonal().template cast<double>().array().log().sum();
  }

  // With L the factor: columns ← L⁻¹ columns; columns ← L⁻ᵀ columns; rows ← rows L⁻ᵀ.
  void solve_lower(SpanOf<Scalar> columns) const;
  void solve_upper(SpanOf<Scalar> columns) const;
  // NOLINTNEXTLINE(performance-unnecessary-value-param): Eigen writes through a const reference.
  void solve_rows(SpanOf<Scalar> rows) const;

  [[nodiscard]] MatrixOf<Scalar> solve_all(MatrixOf<Scalar> columns) const {
    solve_lower(columns);
    solve_upper(columns);
    return columns;
  }
  [[nodiscard]] VectorOf<Scalar> solve(VectorOf<Scalar> column) const {
    solve_lower(column);
    solve_upper(column);
    return column;
  }
  // The lower triangle.
  [[nodiscard]] MatrixOf<Scalar> inverse(Team& team) const;

 private:
  MatrixOf<Scalar> factor_;
};

using Cholesky = CholeskyOf<double>;

}  // namespace circlearn
