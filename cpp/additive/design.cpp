#include "additive/design.hpp"

#include "additive/lookup.hpp"

namespace circlearn::additive {

template <class MakeBlock>
void Design::make_blocks(Index count, Team& team, const MakeBlock& make) {
  blocks_.resize(count);
  for_each_block(team, [&](Index term) { blocks_[term] = make(term); });
  std::vector<BasisPtr> bases(count);
  std::ranges::transform(blocks_, bases.begin(), &Block::basis);
  basis_ = Basis(std::move(bases));
  lookups_ = std::ranges::count_if(blocks_, &Block::lookup);
}

Design::Design(const Terms& terms, const Table& table, const Rows& rows, int max_bits, Team& team)
    : rows_(std::ssize(rows)) {
  make_blocks(std::ssize(terms), team,
              [&](Index term) { return terms[term]->block(table, rows, max_bits, team); });
}

Design::Design(const Terms& terms, const Basis& grid, const Table& table, const Rows& rows,
               Team& team, const Design* sibling)
    : rows_(std::ssize(rows)) {
  make_blocks(grid.terms(), team, [&](Index term) {
    if (sibling && sibling->basis_.size(term) == grid.size(term)) return sibling->blocks_[term];
    return terms[term]->block_on_grid(grid.term(term), table, rows, team);
  });
}

Design::Design(const Design& parent, const Rows& rows, Team& team) : rows_(std::ssize(rows)) {
  make_blocks(parent.basis_.terms(), team,
              [&](Index term) { return parent.blocks_[term]->subset(rows, team); });
}

bool Design::is_rounded() const {
  return std::ranges::any_of(
      blocks_, [](const BlockPtr& own) { return own->lookup() && own->lookup()->is_rounded(); });
}

bool Design::has_dear_rows() const { return std::ranges::any_of(blocks_, &Block::has_dear_rows); }

// Many blocks are shared out in groups, so that a block's weights stay with one thread.
template <class AddTerm>
Vector Design::sum_of_terms(double start, Team& team, const AddTerm& add) const {
  const Index terms = basis_.terms(), groups = std::clamp<Index>(terms / 16 * 2, 1, 8);
  std::vector<Vector> sums(groups);
  team.run_if(rows_ * terms > 15'000, groups, [&](Index group) {
    sums[group].resize(rows_);
    // Fresh pages are dear to touch, so threads share even this.
    team.for_chunks(rows_, 1 << 18, [&](Index begin, Index count) {
      sums[group].segment(begin, count).setConstant(group == 0 ? start : 0.0);
    });
    for (Index term = group; term < terms; term += groups) add(term, sums[group]);
  });
  for (Index group = 1; group < groups; ++group) sums[0] += sums[group];
  return std::move(sums[0]);
}

Vector Design::scores(const VectorView& weights, Team& team) const {
  return sum_of_terms(Basis::intercept(weights), team, [&](Index term, Vector& sum) {
    blocks_[term]->add_scores(basis_.part(weights, term), sum, team);
  });
}

Vector Design::kernel_product(const Vector& beta, Team& team) const {
  return sum_of_terms(0.0, team, [&](Index term, Vector& sum) {
    Vector weights(basis_.size(term));
    set_transposed(term, beta, weights, team);
    basis_.term(term)->invert_penalty(weights);
    blocks_[term]->add_scores(weights, sum, team);
  });
}

void Design::set_transposed(Index term, const Vector& beta, VectorSpan dual, Team& team) const {
  dual.setZero();
  blocks_[term]->add_sums(beta, dual, team);
  basis_.term(term)->spread_unknown(dual);
}

Vector Design::transposed(const Vector& beta, Team& team) const {
  Vector result(basis_.size());
  for_each_block(team,
                 [&](Index term) { set_transposed(term, beta, basis_.part(result, term), team); });
  Basis::intercept(result) = beta.sum();
  return result;
}

Matrix Design::gram(Team& team) const {
  Matrix result = Matrix::Zero(rows_, rows_);
  for (const BlockPtr& block : blocks_) block->add_gram(result, team);
  return result;
}

double Design::kernel_scale() const {
  double scale = 1.0;
  for (const BlockPtr& block : blocks_) scale += block->kernel_scale();
  return scale;
}

}  // namespace circlearn::additive
