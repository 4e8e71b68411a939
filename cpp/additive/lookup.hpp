// Blocks in which each row reads one weight, such as the value at a knot or of a level.
#pragma once

#include <functional>

#include "additive/term.hpp"

namespace circlearn::additive {

// For each row, twice the number of its entry, plus 1 if the weight there is negated.
using Slots = std::vector<std::uint32_t>;

// An entry as a mix of two entries of a coarser basis.
struct Hat {
  std::int32_t left;
  std::int32_t right;
  double left_share;
  double right_share;
};

struct Coarsening {
  BasisPtr basis;
  std::vector<Hat> hats;  // one for each entry of the finer basis
};

// Replaces a dual vector by the weights that solve some system.
using Smoother = std::function<void(VectorSpan)>;

// Has count() entries for known values, and then one that rows with an unknown value point to.
class LookupBasis : public TermBasis {
 public:
  [[nodiscard]] Index count() const { return size() - 1; }

  [[nodiscard]] virtual std::shared_ptr<const LookupBasis> subset(const Rows& entries) const = 0;
  // What an unknown value scores. spread_unknown() is the transpose.
  [[nodiscard]] virtual double unknown_score(const VectorView& weights) const = 0;
  virtual void add_gram(const Slots& slots, Matrix& gram) const = 0;
  [[nodiscard]] virtual double kernel_scale() const = 0;

  // For preconditioning, where `totals` are the rows' curvatures summed by entry. A smoother
  // solves P + diag(totals), which is exactly the term's own Hessian if it is diagonal.
  [[nodiscard]] virtual Smoother smoother(Vector totals) const = 0;
  [[nodiscard]] virtual bool is_diagonal() const { return false; }
  // A basis of at most `allowance` entries, or none.
  [[nodiscard]] virtual Coarsening coarsen(const Vector& /*totals*/, Index /*allowance*/) const {
    return {};
  }
};

class LookupBlock final : public Block {
 public:
  LookupBlock(std::shared_ptr<const LookupBasis> basis, Slots slots, bool rounded = false);

  [[nodiscard]] BasisPtr basis() const override { return basis_; }
  [[nodiscard]] BlockPtr subset(const Rows& rows, Team& team) const override;
  void add_scores(const VectorView& weights, Vector& scores, Team& team) const override;
  void add_sums(const Vector& beta, VectorSpan sums, Team& team) const override;
  void add_gram(Matrix& gram, Team& team) const override;
  [[nodiscard]] double kernel_scale() const override { return basis_->kernel_scale(); }
  [[nodiscard]] const LookupBlock* lookup() const override { return this; }

  [[nodiscard]] const LookupBasis& entries() const { return *basis_; }
  [[nodiscard]] Index entry(Index row) const { return slots_[row] >> 1; }
  [[nodiscard]] double sign(Index row) const { return (slots_[row] & 1) != 0 ? -1.0 : 1.0; }
  [[nodiscard]] bool is_rounded() const { return rounded_; }

  // Entry 0 and the known entries that `rows` read, ascending.
  [[nodiscard]] Rows used_entries(const Rows& rows) const;
  // The sum of `row_weights` at each entry.
  [[nodiscard]] Vector totals(const Vector& row_weights) const;

 private:
  std::shared_ptr<const LookupBasis> basis_;
  Slots slots_;
  Rows unknown_;
  bool rounded_;
};

}  // namespace circlearn::additive
