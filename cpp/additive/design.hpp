// The design matrix Φ of some rows: a block for each term, and a column of ones for the intercept.
#pragma once

#include "additive/basis.hpp"

namespace circlearn::additive {

class Design {
 public:
  // As Term::block().
  Design(const Terms& terms, const Table& table, const Rows& rows, int max_bits, Team& team);
  // As Term::block_on_grid(). Blocks that do not depend on the grid come from `sibling`, a design
  // of the same rows, if that is given.
  Design(const Terms& terms, const Basis& grid, const Table& table, const Rows& rows, Team& team,
         const Design* sibling = nullptr);
  // As Block::subset().
  Design(const Design& parent, const Rows& rows, Team& team);

  [[nodiscard]] Index rows() const { return rows_; }
  [[nodiscard]] const Basis& basis() const { return basis_; }
  [[nodiscard]] const Block& block(Index term) const { return *blocks_[term]; }
  // How many of the blocks, which are the first ones, are lookups.
  [[nodiscard]] Index lookups() const { return lookups_; }
  [[nodiscard]] Index dense_size() const { return basis_.size() - 1 - basis_.offset(lookups_); }
  [[nodiscard]] bool is_rounded() const;
  [[nodiscard]] bool has_dear_rows() const;

  // Φ weights; Φᵀβ; and one term's part of Φᵀβ.
  [[nodiscard]] Vector scores(const VectorView& weights, Team& team) const;
  [[nodiscard]] Vector transposed(const Vector& beta, Team& team) const;
  void set_transposed(Index term, const Vector& beta, VectorSpan dual, Team& team) const;

  // K β and the lower triangle of K, where K = Φ P⁻¹ Φᵀ without the intercept.
  [[nodiscard]] Vector kernel_product(const Vector& beta, Team& team) const;
  [[nodiscard]] Matrix gram(Team& team) const;
  // Roughly the mean of that matrix's diagonal, plus 1.
  [[nodiscard]] double kernel_scale() const;

  template <class Body>
  void for_each_block(Team& team, const Body& body) const {
    const Index blocks = std::ssize(blocks_);
    team.run_if(rows_ * blocks > 15'000 || basis_.size() > 15'000, blocks, body);
  }

 private:
  template <class AddTerm>
  Vector sum_of_terms(double start, Team& team, const AddTerm& add) const;
  template <class MakeBlock>
  void make_blocks(Index count, Team& team, const MakeBlock& make);

  Index rows_;
  Index lookups_ = 0;
  std::vector<BlockPtr> blocks_;
  Basis basis_;
};

}  // namespace circlearn::additive
