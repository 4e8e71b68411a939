#include "partitioned/row_sums.hpp"

namespace circlearn::partitioned {
namespace {

void add_sums(const Design& design, const Vector& beta, additive::VectorSpan sums, Team& team) {
  for (Index term = 0; term < design.basis().terms(); ++term) {
    design.block(term).add_sums(beta, design.basis().part(sums, term), team);
  }
  Basis::intercept(sums) += beta.sum();
}

// As many as can have their dense features stored.
Index rows_at_once(const GridModel& model, const Table& table, Team& team) {
  const Index dense = Design(model.terms, model.grid, table, {}, team).dense_size();
  return std::clamp<Index>(additive::kStoredValues / (dense + 1), 1, 1 << 16);
}

}  // namespace

ScoredRows sum_rows(const GridModel& model, const GridModel& step, const VectorView& ties,
                    const Table& table, const OneVsOne& classes, const VectorView& costs,
                    Eigen::Ref<Matrix> sums, Team& team) {
  const bool summing = sums.cols() > 0;
  model.check(model.weights, classes.pairs());
  step.check(step.weights, classes.pairs());
  if (summing) model.check(sums, classes.pairs());
  require(ties.size() == classes.pairs(), "the ties do not fit the classes");
  require(classes.rows() == table.rows(), "the labels and the table differ in length");
  const Index rivals = classes.classes() - 1;
  const MatrixOf<std::int32_t> pairs = pairs_by_rival(classes.classes());
  ScoredRows result{Matrix::Zero(table.rows(), rivals), Matrix::Zero(table.rows(), rivals),
                    Vector::Zero(classes.pairs()), Vector::Zero(classes.pairs())};

  const auto add_rows = [&](Index label, const Rows& rows) {
    const Design design(model.terms, model.grid, table, rows, team);
    const Design step_design(step.terms, step.grid, table, rows, team, &design);
    const Vector row_costs = costs(rows);
    for (Index rival = 0; rival < rivals; ++rival) {
      const double sign = rival < label ? 1.0 : -1.0;
      const Index pair = pairs(label, rival);
      const Vector own_costs = classes.balance(pair, sign) * row_costs;
      const Vector residuals = 1 - sign * design.scores(model.weights.col(pair), team).array();
      const Vector beta = (residuals.array() > ties[pair]).select(sign * own_costs, 0.0);
      result.residuals.col(rival)(rows) = residuals;
      result.moves.col(rival)(rows) = sign * step_design.scores(step.weights.col(pair), team);
      const Vector losses = own_costs.cwiseProduct(residuals.cwiseMax(0.0));
      result.losses[pair] += losses.sum();
      result.tied_losses[pair] += (beta.array() == 0).select(losses, 0.0).sum();
      if (summing) add_sums(design, beta, sums.col(pair), team);
    }
  };
  const Index chunk = rows_at_once(model, table, team);
  for (Index label = 0; label < classes.classes(); ++label) {
    const Rows& members = classes.members(label);
    for (Index begin = 0; begin < std::ssize(members); begin += chunk) {
      add_rows(label, {members.begin() + begin,
                       members.begin() + std::min(begin + chunk, std::ssize(members))});
    }
  }
  return result;
}

}  // namespace circlearn::partitioned
