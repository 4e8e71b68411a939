// What a kind of term provides. A model is an intercept plus a sum of terms, f = b + Σ Φⱼ wⱼ, and
// its penalty is ½ Σ wⱼᵀ Pⱼ wⱼ. A dual vector pairs with weights, as a gradient or Φᵀβ does.
//
// A new kind derives from DenseTerm, or from Term with a LookupBasis, and joins make_terms().
#pragma once

#include <memory>
#include <numeric>

#include "support/table.hpp"
#include "support/team.hpp"

namespace circlearn::additive {

using VectorSpan = Eigen::Ref<Vector>;
using MatrixSpan = Eigen::Ref<Matrix>;

// The functions that one term can be, with their penalty P.
class TermBasis {
 public:
  virtual ~TermBasis() = default;

  [[nodiscard]] virtual Index size() const = 0;

  // dual += P weights; matrix += P; dual ← P⁻¹ dual; weightsᵀ P weights; dualᵀ P⁻¹ dual.
  virtual void add_penalty(const VectorView& weights, VectorSpan dual) const = 0;
  virtual void add_penalty_matrix(MatrixSpan matrix) const = 0;
  virtual void invert_penalty(VectorSpan dual) const = 0;
  [[nodiscard]] virtual double square_norm(const VectorView& weights) const = 0;
  [[nodiscard]] virtual double dual_square_norm(const VectorView& dual) const = 0;

  // weights += the function that `source_weights` describe in another basis of the same term;
  // and the transpose of that.
  virtual void add_interpolated(const TermBasis& source, const VectorView& source_weights,
                                VectorSpan weights) const = 0;
  virtual void restrict_dual(const VectorView& dual, const TermBasis& target,
                             VectorSpan target_dual) const = 0;

  // Turns the sums of Block::add_sums() into Φᵀβ.
  // NOLINTNEXTLINE(performance-unnecessary-value-param): overrides write through it.
  virtual void spread_unknown(VectorSpan /*sums*/) const {}
};
using BasisPtr = std::shared_ptr<const TermBasis>;

class Block;
class LookupBlock;
using BlockPtr = std::shared_ptr<const Block>;

// One term's columns Φ of the design matrix, on some rows.
class Block {
 public:
  virtual ~Block() = default;

  [[nodiscard]] virtual BasisPtr basis() const = 0;
  // Some of the rows, in the smallest basis that scores them.
  [[nodiscard]] virtual BlockPtr subset(const Rows& rows, Team& team) const = 0;

  // scores += Φ weights
  virtual void add_scores(const VectorView& weights, Vector& scores, Team& team) const = 0;
  // sums += Φᵀβ, except that unknown values may be left in an entry of their own.
  virtual void add_sums(const Vector& beta, VectorSpan sums, Team& team) const = 0;
  // The lower triangle of gram += Φ P⁻¹ Φᵀ; and about the mean of its diagonal.
  virtual void add_gram(Matrix& gram, Team& team) const = 0;
  [[nodiscard]] virtual double kernel_scale() const = 0;

  // Φ has one of two forms: each row looks up one weight, or else it has dense rows.
  [[nodiscard]] virtual const LookupBlock* lookup() const { return nullptr; }
  [[nodiscard]] virtual Matrix dense_rows(Index /*begin*/, Index count) const { return {count, 0}; }
  // Whether a row costs so much to make that a Hessian should come from a sample.
  [[nodiscard]] virtual bool has_dear_rows() const { return false; }
};

// A point of a curve's domain [0, 1), in steps of 2⁻³².
using Position = std::uint32_t;

// How much of a saved model a term takes: weights that every output has alike, and curves.
struct Extent {
  Index weights = 0;
  Index curves = 0;

  void operator+=(Extent other) {
    weights += other.weights;
    curves += other.curves;
  }
};

// One output's term as it is saved. The arrays are described in collapsed.hpp.
struct SavedTerm {
  Vector weights;
  VectorOf<Position> positions;
  Vector values;
  IntVector guide;
  double curvature = 0.0;
  double mean = 0.0;  // was taken out, and belongs to the intercept
};

struct SavedView;

// Consecutive rows of a table, or of `picks` if that is given.
struct RowRange {
  Index begin;
  Index count;
  const std::int32_t* picks = nullptr;
};

inline Rows all_rows(Index count) {
  Rows rows(count);
  std::iota(rows.begin(), rows.end(), 0);
  return rows;
}

// Dense features of up to this many values, 32 MB, are stored. More may be made anew when needed.
inline constexpr Index kStoredValues = 4'000'000;

class Term {
 public:
  static constexpr int kExactBits = 32;
  static constexpr Index kPredictedRows = 256;

  virtual ~Term() = default;

  // The block in the smallest basis that scores `rows`. A column with over 2^`max_bits` distinct
  // values may be rounded to that many.
  [[nodiscard]] virtual BlockPtr block(const Table& table, const Rows& rows, int max_bits,
                                       Team& team) const = 0;

  // A basis that does not depend on the rows, with 2^`bits` knots if it has any; and a block in it.
  [[nodiscard]] virtual BasisPtr grid(int bits) const = 0;
  [[nodiscard]] virtual BlockPtr block_on_grid(const BasisPtr& grid, const Table& table,
                                               const Rows& rows, Team& team) const = 0;

  [[nodiscard]] virtual Extent extent() const = 0;
  // Unless `bends` is null, a curve keeps only those knots, which begin with knot 0.
  [[nodiscard]] virtual SavedTerm save(const TermBasis& basis, const VectorView& weights,
                                       const Rows* bends) const = 0;
  // Adds to each output's column the scores of up to kPredictedRows consecutive rows.
  virtual void add_predictions(const SavedView& saved, const Table& table, Index begin,
                               MatrixSpan scores) const = 0;
};

using Terms = std::vector<std::unique_ptr<const Term>>;

}  // namespace circlearn::additive
