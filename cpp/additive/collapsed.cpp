#include "additive/collapsed.hpp"

#include "additive/terms.hpp"

namespace circlearn::additive {
namespace {

void check(Extent extent, const CollapsedView& model, const VectorView& intercepts) {
  const Index curves = extent.curves * intercepts.size();
  bool fits = model.feature_weights.rows() == extent.weights &&
              model.feature_weights.cols() == intercepts.size() &&
              model.offsets.size() == curves + 1 && model.curvatures.size() == curves &&
              model.offsets[0] == 0;
  for (Index number = 0; fits && number < curves; ++number) {
    fits = model.offsets[number + 1] >= model.offsets[number] + 2 &&
           model.offsets[number + 1] <= model.values.size();
  }
  require(fits && model.positions.size() == model.values.size() &&
              model.guide.size() == model.values.size(),
          "the model's arrays do not fit together");
}

}  // namespace

SavedModel save(const Terms& terms, const Basis& basis, const VectorView& weights, Team& team,
                const std::function<Rows(Index)>& bends) {
  SavedModel model{std::vector<SavedTerm>(terms.size()), Basis::intercept(weights)};
  model.intercept += basis.sum_over_terms(team, [&](Index term) {
    const bool thins = bends && terms[term]->extent().curves > 0;
    const Rows kept = thins ? bends(term) : Rows();
    model.terms[term] =
        terms[term]->save(*basis.term(term), basis.part(weights, term), thins ? &kept : nullptr);
    return model.terms[term].mean;
  });
  return model;
}

SavedModel collapse(const Terms& terms, const Table& table, const Rows& rows, const Vector& beta,
                    Team& team) {
  const Design design(terms, table, rows, Term::kExactBits, team);
  const Basis& basis = design.basis();
  return save(terms, basis, basis.invert_penalty(design.transposed(beta, team), team), team);
}

Collapsed flatten(const Terms& terms, std::vector<SavedModel> outputs, Team& team) {
  Collapsed model;
  model.feature_weights.resize(extent_of(terms).weights, std::ssize(outputs));
  std::vector<SavedTerm*> curves;
  for (Index output = 0; output < std::ssize(outputs); ++output) {
    Index row = 0;
    for (SavedTerm& term : outputs[output].terms) {
      const Vector weights = std::move(term.weights);
      model.feature_weights.col(output).segment(row, weights.size()) = weights;
      row += weights.size();
      if (term.values.size() > 0) curves.push_back(&term);
    }
  }
  const Index count = std::ssize(curves);
  model.offsets.setZero(count + 1);
  for (Index number = 0; number < count; ++number) {
    model.offsets[number + 1] = model.offsets[number] + curves[number]->values.size();
  }
  model.positions.resize(model.offsets[count]);
  model.values.resize(model.offsets[count]);
  model.guide.resize(model.offsets[count]);
  model.curvatures.resize(count);
  team.run_if(model.offsets[count] > 100'000, count, [&](Index number) {
    const SavedTerm curve = std::move(*curves[number]);
    model.positions.segment(model.offsets[number], curve.values.size()) = curve.positions;
    model.values.segment(model.offsets[number], curve.values.size()) = curve.values;
    model.guide.segment(model.offsets[number], curve.values.size()) = curve.guide;
    model.curvatures[number] = curve.curvature;
  });
  return model;
}

Matrix predict(const Terms& terms, const CollapsedView& model, const VectorView& intercepts,
               const Table& table, Team& team) {
  constexpr Index kChunk = Term::kPredictedRows;
  const Extent extent = extent_of(terms);
  check(extent, model, intercepts);
  Matrix scores(table.rows(), intercepts.size());
  // A level's weight costs nothing to rows of other levels.
  const Index features = std::max<Index>(extent.weights - table.levels.cast<Index>().sum(), 0);
  const Index row_cost = (features + 8 * std::ssize(terms) + 1) * scores.cols();
  const Index task_rows = kChunk * std::clamp<Index>(1000 / (row_cost + 1), 1, 16);
  team.run_if(table.rows() * row_cost > 400'000, ceil_div(table.rows(), task_rows),
              [&](Index task) {
                const Index end = std::min((task + 1) * task_rows, table.rows());
                for (Index begin = task * task_rows; begin < end; begin += kChunk) {
                  auto own = scores.middleRows(begin, std::min(kChunk, end - begin));
                  own.rowwise() = intercepts.transpose();
                  SavedView saved{model, {}, extent.curves};
                  for (const auto& term : terms) {
                    term->add_predictions(saved, table, begin, own);
                    saved.before += term->extent();
                  }
                }
              });
  return scores;
}

}  // namespace circlearn::additive
