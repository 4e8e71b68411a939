#include "multiclass/one_vs_one.hpp"

#include <algorithm>

#include "support/hints.hpp"

namespace circlearn {

OneVsOne::OneVsOne(const IntVectorView& labels, const VectorView& weights, Index classes,
                   Balance balance)
    : labels_(labels), weights_(weights), balance_(std::move(balance)) {
  require(labels.size() == weights.size(), "labels and weights differ in length");
  require(classes >= 2 && classes <= 10'000, "the number of classes is out of range");
  require(!balance_ || (balance_->rows() == classes && balance_->cols() == classes &&
                        (balance_->array() > 0).all()),
          "the balance needs a positive factor for every two classes");
  members_.resize(classes);
  for (std::int32_t row = 0; row < labels.size(); ++row) {
    if (!(weights[row] > 0)) continue;
    require(labels[row] >= 0 && labels[row] < classes, "a label is out of range");
    members_[labels[row]].push_back(row);
  }
  for_each_pair(classes,
                [&](Index, Index first, Index second) { pairs_.emplace_back(first, second); });
}

BinaryProblem OneVsOne::problem(Index pair) const {
  const auto [negative, positive] = pairs_[pair];
  const Index size = std::ssize(members_[negative]) + std::ssize(members_[positive]);
  BinaryProblem result{pair, Rows(size), Vector(size), Vector(size)};
  std::ranges::merge(members_[negative], members_[positive], result.rows.begin());
  const double low = balance(pair, -1.0), high = balance(pair, 1.0);
  for (Index i = 0; i < size; ++i) {
    result.signs[i] = labels_[result.rows[i]] == positive ? 1.0 : -1.0;
    result.weights[i] = weights_[result.rows[i]] * (result.signs[i] > 0 ? high : low);
  }
  return result;
}

RowMatrix vote(const MatrixView& pair_scores, Index classes, Team& team) {
  require(classes >= 2 && pair_scores.cols() == pair_count(classes),
          "the scores do not match the number of classes");
  RowMatrix result(pair_scores.rows(), classes);
  const Index chunk = std::max<Index>(16'384 / pair_scores.cols() / 8 * 8, 256);
  team.for_chunks(pair_scores.rows(), chunk, [&](Index begin, Index count) {
    Eigen::ArrayXXd lead = Eigen::ArrayXXd::Zero(count, classes);  // wins less losses
    Eigen::ArrayXXd confidence = lead;
    for_each_pair(classes, [&](Index pair, Index first, Index second) {
      const double* scores = pair_scores.col(pair).data() + begin;
      double *first_lead = &lead(0, first), *first_confidence = &confidence(0, first);
      double *second_lead = &lead(0, second), *second_confidence = &confidence(0, second);
      CIRCLEARN_INDEPENDENT
      for (Index i = 0; i < count; ++i) {
        const double sign = (scores[i] > 0 ? 1.0 : 0.0) - (scores[i] < 0 ? 1.0 : 0.0);
        first_lead[i] -= sign;
        second_lead[i] += sign;
        first_confidence[i] -= scores[i];
        second_confidence[i] += scores[i];
      }
    });
    // A score of exactly zero gives each class half a vote, so label order never decides.
    result.middleRows(begin, count) =
        (lead + static_cast<double>(classes - 1)) / 2 + confidence / (3 * (confidence.abs() + 1));
  });
  return result;
}

}  // namespace circlearn
