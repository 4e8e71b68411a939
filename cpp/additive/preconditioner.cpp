#include "additive/preconditioner.hpp"

namespace circlearn::additive {
namespace {

// The most entries that each term may keep: terms with few leave their share to the others.
Index allowance_of(const Design& design, Index eliminated, Index budget) {
  std::vector<Index> counts;
  for (Index term = 0; term < design.lookups(); ++term) {
    if (term != eliminated) counts.push_back(design.basis().size(term) - 1);
  }
  std::ranges::sort(counts);
  Index left = std::ssize(counts);
  for (const Index count : counts) {
    if (count * left > budget) return budget / left;
    budget -= count;
    --left;
  }
  return std::numeric_limits<Index>::max();
}

}  // namespace

Preconditioner::Preconditioner(const Design& design, const Vector& curvatures, Index eliminated,
                               Index budget, Team& team)
    : design_(design),
      curvatures_(curvatures),
      eliminated_(eliminated),
      smoothers_(design.basis().terms()),
      with_intercept_(smoothers_.size()),
      coarse_(prepare_terms(budget, team)),
      factor_(coarse_hessian(design, curvatures, coarse_, eliminated, inverse_diagonal_, team),
              team) {
  coarse_.hats.clear();
}

CoarseBasis Preconditioner::prepare_terms(Index budget, Team& team) {
  const Basis& basis = design_.basis();
  const Index allowance = allowance_of(design_, eliminated_, budget);
  const double total = curvatures_.sum();
  std::vector<BasisPtr> terms(basis.terms());
  std::vector<std::vector<Hat>> hats(basis.terms());
  design_.for_each_block(team, [&](Index term) {
    const LookupBlock* block = design_.block(term).lookup();
    if (!block || (term != eliminated_ && block->entries().count() <= allowance)) {
      terms[term] = basis.term(term);
      return;
    }
    Vector totals = block->totals(curvatures_);
    if (term == eliminated_) {
      inverse_diagonal_.setOnes(totals.size());
      return block->entries().smoother(std::move(totals))(inverse_diagonal_);
    }
    Coarsening coarse = allowance > 1 ? block->entries().coarsen(totals, allowance) : Coarsening();
    terms[term] = std::move(coarse.basis);
    hats[term] = std::move(coarse.hats);
    smoothers_[term] = block->entries().smoother(std::move(totals));
    if (terms[term]) return;
    auto& [means, response, gain] = with_intercept_[term];
    means.resize(basis.size(term));
    design_.set_transposed(term, curvatures_, means, team);
    response = means /= total;
    smoothers_[term](response);
    gain = total / std::max(1 - total * means.dot(response), 1e-12);
  });
  return {Basis(std::move(terms)), std::move(hats)};
}

Vector Preconditioner::two_level(const Vector& dual, bool smooth, Team& team) const {
  const Basis& basis = design_.basis();
  Vector weights(basis.size());
  Basis::intercept(weights) = -basis.sum_over_terms(team, [&](Index term) {
    auto own = basis.part(weights, term);
    const auto& [means, response, gain] = with_intercept_[term];
    if (!smooth || !smoothers_[term]) {
      own.setZero();
    } else if (means.size() == 0) {
      smoothers_[term](own = basis.part(dual, term));
    } else {
      smoothers_[term](own = basis.part(dual, term) - Basis::intercept(dual) * means);
      own += gain * means.dot(own) * response;
      return means.dot(own);
    }
    return 0.0;
  });
  const Vector coarse_weights = factor_.solve(basis.restrict_dual(dual, coarse_.basis, team));
  basis.add_interpolated(coarse_.basis, coarse_weights, weights, team);
  return weights;
}

// Block Gaussian elimination, with two_level() for the inverse of the Schur complement.
Vector Preconditioner::apply(const Vector& dual, Team& team, bool smooth) const {
  if (eliminated_ == kNoTerm) return two_level(dual, smooth, team);
  const Basis& basis = design_.basis();
  const Vector alone = inverse_diagonal_.cwiseProduct(basis.part(dual, eliminated_));
  Vector scores = Vector::Zero(design_.rows());
  design_.block(eliminated_).add_scores(alone, scores, team);
  Vector weights =
      two_level(dual - design_.transposed(scores.cwiseProduct(curvatures_), team), smooth, team);
  scores = design_.scores(weights, team).cwiseProduct(curvatures_);
  auto own = basis.part(weights, eliminated_);
  design_.set_transposed(eliminated_, scores, own, team);
  own = alone - inverse_diagonal_.cwiseProduct(own);
  return weights;
}

}  // namespace circlearn::additive
