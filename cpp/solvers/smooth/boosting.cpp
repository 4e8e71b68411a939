#include "solvers/smooth/boosting.hpp"

#include "solvers/smooth/questions.hpp"

namespace circlearn::smooth {
namespace {

using features::kTileRows;

// Scores are log-odds, logarithms or in the target's spreads. A longer Newton step overshoots.
constexpr float kLongestStep = 3;

// The arrays are padded to whole tiles with rows of no weight.
class Booster {
 public:
  Booster(const Loss& loss, const features::TreeInputs& inputs,
          const features::Coordinates<float>& table, const features::Coordinates<float>& targets,
          const Eigen::Ref<const VectorOf<float>>& weights,
          const features::Coordinates<float>& scores, const TreePlan& plan)
      : loss_(loss),
        plan_(plan),
        given_rows_(table.rows()),
        rows_(kTileRows * ceil_div(table.rows(), kTileRows)),
        outputs_(scores.cols()),
        codes_(rows_, inputs.rows()),
        targets_(padded(targets)),
        weights_(padded(weights)),
        scores_(padded(scores)),
        derivatives_(rows_, outputs_ + 1),
        leaves_(rows_),
        has_gaps_(inputs.rows()) {
    for (Index input = 0; input < inputs.rows(); ++input) {
      if (!(plan.candidates.array() == input).any()) continue;
      for (Index begin = 0; begin < rows_; begin += kTileRows) {
        codes_.col(input).segment<kTileRows>(begin) =
            features::encode({table, begin, table.rows()}, inputs.row(input).data());
      }
      has_gaps_[input] = (codes_.col(input) == features::kGapCode && weights_ > 0).any();
    }
  }

  void grow(Index tree, Trees& trees) {
    differentiate();
    auto questions = trees.questions.middleRows(tree * plan_.depth, plan_.depth);
    questions = choose_questions(draw_sample(tree), plan_.depth, plan_.ridge);
    // Where training had no gaps, each tree reads one as another row's value. So the trees' sum
    // averages over the column.
    const auto stand_in = static_cast<Index>(plan_.draws[tree] * static_cast<double>(given_rows_));
    leaves_.setZero();
    for (auto question : questions.rowwise()) {
      question[0] = plan_.candidates(tree, question[0]);
      if (!has_gaps_[question[0]]) question[3] = codes_(stand_in, question[0]);
      features::ask(question.data(), codes_.col(question[0]).data(), rows_, leaves_.data());
    }
    trees.values.middleRows(tree << plan_.depth, Index{1} << plan_.depth) = take_newton_step();
  }

  [[nodiscard]] const Eigen::ArrayXXf& scores() const { return scores_; }

 private:
  template <class Columns>
  [[nodiscard]] Eigen::ArrayXXf padded(const Columns& columns) const {
    Eigen::ArrayXXf result = Eigen::ArrayXXf::Zero(rows_, columns.cols());
    result.topRows(columns.rows()) = columns;
    return result;
  }

  void differentiate() {
    Tile<float> slopes(kTileRows, outputs_);
    Tile<float> targets(kTileRows, targets_.cols());
    Lanes<float> curvatures;
    for (Index begin = 0; begin < rows_; begin += kTileRows) {
      slopes = scores_.middleRows<kTileRows>(begin);
      targets = targets_.middleRows<kTileRows>(begin);
      loss_.differentiate(targets, slopes, curvatures);
      const Lanes<float> weights = weights_.segment<kTileRows>(begin);
      auto own = derivatives_.middleRows<kTileRows>(begin);
      own.leftCols(outputs_) = slopes.colwise() * weights;
      own.col(outputs_) = (curvatures + plan_.damping) * weights;
    }
  }

  // Systematic sampling, in proportion to a row's share of the slopes and of the curvatures.
  [[nodiscard]] TreeSample draw_sample(Index tree) const {
    const auto curvatures = derivatives_.col(outputs_);
    Eigen::ArrayXf chances = derivatives_.col(0).abs();
    for (Index output = 1; output < outputs_; ++output) chances += derivatives_.col(output).abs();
    const auto share = static_cast<float>(plan_.sampled_rows) / 2;
    constexpr float kTiny = 1e-20F;
    chances = (chances * (share / (chances.sum() + kTiny)) +
               curvatures * (share / (curvatures.sum() + kTiny)));
    chances = chances.isNaN().select(0, chances.max(0).min(1));
    constexpr std::uint32_t kWhole = 1U << 20;
    auto position = static_cast<std::uint32_t>(plan_.draws[tree] * kWhole);
    const Eigen::ArrayXi strides = (chances * kWhole).cast<int>();
    const Rows chosen = rows_where(0, rows_, [&](Index row) {
      position = position % kWhole + strides[row];
      return position >= kWhole;
    });

    const Index count = std::ssize(chosen);
    const Index sketches = plan_.sketches.cols() / outputs_;
    const MatrixOf<float> inflated =
        derivatives_(chosen, Eigen::placeholders::all).colwise() / Eigen::ArrayXf(chances(chosen));
    TreeSample sample{CodeMatrix(count, plan_.candidates.cols()), plan_.origins.row(tree),
                      MatrixOf<float>(count, sketches + 1)};
    sample.derivatives << inflated.leftCols(outputs_) *
                              MatrixOf<float>::Map(plan_.sketches.row(tree).data(), outputs_,
                                                   sketches),
        inflated.col(outputs_);
    for (Index candidate = 0; candidate < sample.codes.cols(); ++candidate) {
      const Code* codes = codes_.col(plan_.candidates(tree, candidate)).data();
      std::ranges::transform(chosen, sample.codes.col(candidate).data(),
                             [codes](std::int32_t row) { return codes[row]; });
    }
    return sample;
  }

  // From all the rows. Returns the leaves' values.
  Eigen::ArrayXXf take_newton_step() {
    const Index count = Index{1} << plan_.depth;
    const Code* leaves = leaves_.data();
    Eigen::ArrayXXf sums(count, outputs_ + 1);
    // Neighbouring rows often share a leaf, and would wait for each other's sums.
    Eigen::Array<float, 4, Eigen::Dynamic> partial(4, count);
    for (Index column = 0; column <= outputs_; ++column) {
      partial.setZero();
      const float* own = derivatives_.col(column).data();
      for (Index row = 0; row < rows_; row += 4) {
        for (Index lane = 0; lane < 4; ++lane) partial(lane, leaves[row + lane]) += own[row + lane];
      }
      sums.col(column) = partial.colwise().sum();
    }
    Eigen::ArrayXXf values = sums.leftCols(outputs_).colwise() / (sums.col(outputs_) + plan_.ridge);
    values = -plan_.rate * values.max(-kLongestStep).min(kLongestStep);
    for (Index output = 0; output < outputs_; ++output) {
      const float* steps = values.col(output).data();
      float* scores = scores_.col(output).data();
      for (Index row = 0; row < rows_; ++row) scores[row] += steps[leaves[row]];
    }
    return values;
  }

  const Loss& loss_;
  const TreePlan& plan_;
  Index given_rows_;
  Index rows_;
  Index outputs_;
  CodeMatrix codes_;
  Eigen::ArrayXXf targets_;
  Eigen::ArrayXf weights_;
  Eigen::ArrayXXf scores_;
  Eigen::ArrayXXf derivatives_;  // weighted: each output's slopes, and then the curvatures
  Eigen::ArrayX<Code> leaves_;
  std::vector<bool> has_gaps_;
};

}  // namespace

Trees boost_trees(const Loss& loss, const features::TreeInputs& inputs,
                  const features::Coordinates<float>& table,
                  const features::Coordinates<float>& targets,
                  const Eigen::Ref<const VectorOf<float>>& weights,
                  const features::Coordinates<float>& scores, const TreePlan& plan, Team& team) {
  const Index rows = table.rows();
  const Index outputs = scores.cols();
  const Index count = plan.draws.size();
  features::check_inputs(inputs, table.cols());
  require(rows > 0 && outputs > 0 && scores.rows() == rows && targets.rows() == rows &&
              weights.size() == rows && targets.cols() == loss.target_columns(outputs),
          "the targets, the weights or the scores do not fit the table");
  require(plan.depth > 0 && plan.depth <= features::kMostDepth && plan.candidates.cols() > 0 &&
              plan.candidates.rows() == count && (plan.candidates.array() >= 0).all() &&
              (plan.candidates.array() < inputs.rows()).all() && plan.origins.rows() == count &&
              plan.origins.cols() == plan.candidates.cols() && plan.sketches.rows() == count &&
              plan.sketches.cols() % outputs == 0 && (plan.draws.array() >= 0).all() &&
              (plan.draws.array() < 1).all(),
          "the plan does not fit the trees");
  Booster booster(loss, inputs, table, targets, weights, scores, plan);
  Trees trees{features::IntMatrix(count * plan.depth, 4),
              RowMatrixOf<float>(count << plan.depth, outputs),
              {}};
  for (Index tree = 0; tree < count; ++tree) {
    booster.grow(tree, trees);
    team.poll();
  }
  trees.scores = booster.scores().topRows(rows);
  return trees;
}

}  // namespace circlearn::smooth
