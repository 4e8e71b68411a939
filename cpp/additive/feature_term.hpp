// The dense features on some rows. They are stored when small, and otherwise made anew in chunks.
#pragma once

#include <span>

#include "additive/features.hpp"
#include "additive/term.hpp"

namespace circlearn::newton {

class FeatureTerm {
 public:
  FeatureTerm(const FeatureMap& map, const Table& table, Rows rows, Team& team);
  FeatureTerm(const FeatureTerm& parent, const Rows& rows, Team& team);

  void add_scores(const VectorView& weights, Vector& scores, Team& team) const;
  void set_load(const Vector& beta, Eigen::Ref<Vector> load, Team& team) const;
  void add_gram(Matrix& gram, Team& team) const;

  [[nodiscard]] Index size() const { return map_->size(); }
  [[nodiscard]] bool uses_landmarks() const { return map_->whitening() != nullptr; }
  [[nodiscard]] Index chunk_rows() const;
  [[nodiscard]] Matrix features(Index begin, Index count) const;

 private:
  void store_if_small(Team& team);
  [[nodiscard]] Matrix all_features(Team& team) const;
  [[nodiscard]] Matrix raw_features(std::span<const std::int32_t> rows) const;

  const FeatureMap* map_;
  const Table* table_;
  Index count_;
  Rows rows_;  // of the table; empty once the features are stored
  Matrix stored_;
};

static_assert(Term<FeatureTerm>);

}  // namespace circlearn::newton
