// Many classes as pairs (0, 1), (0, 2), ..., (1, 2), ... A pair's second class is its positive one.
#pragma once

#include <type_traits>
#include <utility>
#include <vector>

#include "support/arrays.hpp"
#include "support/team.hpp"

namespace circlearn {

struct BinaryProblem {
  Index pair = 0;
  Rows rows;       // ascending, and only those with a positive weight
  Vector signs;    // -1 or +1 for each of `rows`
  Vector weights;  // for each of `rows`
};

constexpr Index pair_count(Index classes) { return classes * (classes - 1) / 2; }

constexpr Index pair_index(Index first, Index second, Index classes) {
  return pair_count(classes) - pair_count(classes - first) + second - first - 1;
}

// `rival` counts the classes other than `own`.
constexpr Index pair_with_rival(Index own, Index rival, Index classes) {
  return rival < own ? pair_index(rival, own, classes) : pair_index(own, rival + 1, classes);
}

class OneVsOne {
 public:
  OneVsOne(const IntVectorView& labels, const VectorView& weights, Index classes);

  [[nodiscard]] Index rows() const { return labels_.size(); }
  [[nodiscard]] Index pairs() const { return std::ssize(pairs_); }
  [[nodiscard]] Index classes() const { return std::ssize(members_); }
  [[nodiscard]] const Rows& members(Index label) const { return members_[label]; }
  [[nodiscard]] std::pair<int, int> classes_of(Index pair) const { return pairs_[pair]; }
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
  std::vector<Rows> members_;
  std::vector<std::pair<int, int>> pairs_;
};

// Each class's votes plus its summed confidence squashed into (-1/3, 1/3), which breaks ties.
RowMatrix vote(const MatrixView& pair_scores, Index classes, Team& team);

}  // namespace circlearn
