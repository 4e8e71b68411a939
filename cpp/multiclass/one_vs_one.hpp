// Many classes as one binary problem for each pair.
#pragma once

#include <optional>
#include <type_traits>
#include <utility>
#include <vector>

#include "multiclass/pairs.hpp"
#include "solvers/problem.hpp"
#include "support/team.hpp"

namespace circlearn {

// Entry (a, b) multiplies the weights of class a's rows in its pair with class b.
using Balance = std::optional<RowMatrix>;

class OneVsOne {
 public:
  OneVsOne(const IntVectorView& labels, const VectorView& weights, Index classes,
           Balance balance = {});

  [[nodiscard]] Index rows() const { return labels_.size(); }
  [[nodiscard]] Index pairs() const { return std::ssize(pairs_); }
  [[nodiscard]] Index classes() const { return std::ssize(members_); }
  [[nodiscard]] const Rows& members(Index label) const { return members_[label]; }
  [[nodiscard]] std::pair<int, int> classes_of(Index pair) const { return pairs_[pair]; }
  // For a row of `pair` with this sign, the number of the pair's other class among its rivals.
  [[nodiscard]] Index rival(Index pair, double sign) const {
    const auto [first, second] = pairs_[pair];
    return sign > 0 ? rival_index(second, first) : rival_index(first, second);
  }
  [[nodiscard]] double balance(Index pair, double sign) const {
    const auto [first, second] = pairs_[pair];
    if (!balance_) return 1.0;
    return sign > 0 ? (*balance_)(second, first) : (*balance_)(first, second);
  }
  [[nodiscard]] BinaryProblem problem(Index pair) const;

  // Returns solve(problem, progress) for every pair. Pairs run side by side, and a solver may use
  // the team as well.
  template <class Solve>
  auto solve_all(Team& team, const Solve& solve) const {
    std::vector<std::invoke_result_t<Solve, const BinaryProblem&, Progress&>> results(pairs());
    team.run_if(rows() * pairs() > kSmallJob, pairs(), [&](Index pair) {
      Progress progress(team.monitor(), 1.0 / static_cast<double>(pairs()));
      results[pair] = solve(problem(pair), progress);
      progress.reach(1.0);
    });
    return results;
  }

 private:
  static constexpr Index kSmallJob = 1000;

  IntVectorView labels_;
  VectorView weights_;
  Balance balance_;
  std::vector<Rows> members_;
  std::vector<std::pair<int, int>> pairs_;
};

// Each class's votes plus its summed confidence squashed into (-1/3, 1/3), which breaks ties.
RowMatrix vote(const MatrixView& pair_scores, Index classes, Team& team);

}  // namespace circlearn
