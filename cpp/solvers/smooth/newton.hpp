// Minimises loss(w) + ½ Σ precision · w² by damped Newton steps with a fixed, approximate Hessian.
//
// The Hessian may come from a sample or from earlier weights, and all outputs share it. The steps'
// own secants correct it, as in L-BFGS. The caller makes the passes over the rows, so that they can
// be anywhere: it measures the loss at trial(), calls advance(), and repeats while that is true.
#pragma once

#include <deque>
#include <functional>

#include "support/arrays.hpp"

namespace circlearn::smooth {

class Newton {
 public:
  using Solve = std::function<Matrix(const Matrix&)>;

  // `solve` divides by the Hessian. The steps end when a full one promises less than `tolerance`.
  // With `rescales`, the last secant also sets the Hessian's size, for one that is far from right.
  // The promise is then the uncorrected Hessian's, so that `tolerance` keeps one meaning.
  Newton(Solve solve, Vector precisions, Matrix start, double tolerance, bool rescales);

  [[nodiscard]] const Matrix& trial() const { return trial_; }
  bool advance(double loss, const MatrixView& gradient);

  // Whether the last trial was kept, and whether the steps ended within the tolerance.
  [[nodiscard]] bool accepted() const { return accepted_; }
  [[nodiscard]] bool converged() const { return converged_; }

  // Divides by the Hessian as the secants have corrected it.
  [[nodiscard]] Matrix divide(Matrix gradient) const;

 private:
  struct Secant {
    Matrix step;
    Matrix change;  // of the gradient
    double curvature;
  };

  void accept(double objective, Matrix gradient);

  Solve solve_;
  Vector precisions_;
  double tolerance_;
  bool rescales_;
  double scale_ = 1.0;
  Matrix weights_, gradient_, direction_, trial_;
  std::deque<Secant> secants_;
  double objective_ = 0.0;
  double length_ = 1.0;
  bool accepted_ = false;
  bool converged_ = false;
};

}  // namespace circlearn::smooth
