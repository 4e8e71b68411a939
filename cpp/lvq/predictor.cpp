#include "lvq/predictor.hpp"

#include <cmath>
#include <limits>

namespace circlearn::lvq {
namespace {

constexpr Index kPredictedRows = 48;
// Multiply-adds in one task: enough to repay starting a thread.
constexpr Index kPredictedWork = 1U << 21U;

// Measures blocks of rows, reusing its buffers.
class Ruler {
 public:
  Ruler(const Predictor& predictor, Index capacity, bool whole_distances)
      : model_(predictor),
        local_(predictor.projection.rows() > predictor.center.size()),
        whole_(whole_distances),
        scaled_(capacity, predictor.center.size()),
        projected_(local_ || whole_ ? capacity : 0, predictor.projection.cols()),
        distances_(capacity, predictor.offsets.size()) {}

  const RowMatrix& measure(const StridedRows& rows, Index first, Index count) {
    rows.standardize(first, model_.center, model_.factor, scaled_.topRows(count));
    multiply(scaled_.topRows(count), model_.slopes, distances_.topRows(count));
    for (Index row = 0; row < count; ++row) distances_.row(row) += model_.offsets.transpose();
    if (local_) {
      for (Index prototype = 0; prototype < distances_.cols(); ++prototype) {
        project(count, prototype);
        for (Index row = 0; row < count; ++row) {
          distances_(row, prototype) += projected_.row(row).squaredNorm();
        }
      }
    } else if (whole_) {
      project(count, 0);
      for (Index row = 0; row < count; ++row) {
        distances_.row(row).array() += projected_.row(row).squaredNorm();
      }
    }
    return distances_;
  }

 private:
  void project(Index count, Index matrix) {
    const Index width = scaled_.cols();
    if (model_.projection.rows() >= width) {
      return multiply(scaled_.topRows(count), model_.projection.middleRows(matrix * width, width),
                      projected_.topRows(count));
    }
    for (Index row = 0; row < count; ++row) {
      projected_.row(row) = scaled_.row(row).cwiseProduct(model_.projection.row(0));
    }
  }

  const Predictor& model_;
  bool local_, whole_;
  RowMatrix scaled_, projected_, distances_;
};

std::vector<Index> checked_bounds(const Predictor& model, Index width) {
  std::vector<Index> bounds = class_bounds(model.counts);
  const Index prototypes = bounds.back(), height = model.projection.rows();
  require(width > 0 && model.center.size() == width && model.factor.size() == width &&
              model.slopes.rows() == width,
          "the model does not match the number of features; fit it again");
  require(model.slopes.cols() == prototypes && model.offsets.size() == prototypes,
          "the model does not match its number of prototypes; fit it again");
  require(model.projection.cols() > 0 && (height == width || height == prototypes * width ||
                                          (height == 1 && model.projection.cols() == width)),
          "the model's projection has the wrong shape; fit it again");
  return bounds;
}

// Calls visit(row, distance to each class), with NaN throughout if any distance is not finite.
template <class Visit>
void for_each_row(const Predictor& model, const StridedRows& rows, bool whole_distances, Team& team,
                  const Visit& visit) {
  const std::vector<Index> bounds = checked_bounds(model, rows.columns);
  const bool projects = whole_distances || model.projection.rows() > rows.columns;
  const Index work =
      (rows.columns + 16) * (model.slopes.cols() + 16) + (projects ? model.projection.size() : 0);
  const Index task_rows = ceil_div(kPredictedWork, work * kPredictedRows) * kPredictedRows;
  team.for_chunks(rows.rows, task_rows, [&](Index begin, Index count) {
    Ruler ruler(model, std::min(count, kPredictedRows), whole_distances);
    Vector nearest(model.counts.size());
    for (Index first = begin; first < begin + count; first += kPredictedRows) {
      const Index size = std::min(kPredictedRows, begin + count - first);
      const RowMatrix& distances = ruler.measure(rows, first, size);
      for (Index row = 0; row < size; ++row) {
        const double* to = distances.row(row).data();
        for (Index label = 0; label < nearest.size(); ++label) {
          double least = to[bounds[label]];
          for (Index j = bounds[label] + 1; j < bounds[label + 1]; ++j)
            least = std::min(least, to[j]);
          nearest[label] = least;
        }
        if (!std::isfinite(distances.row(row).sum())) {
          nearest.setConstant(std::numeric_limits<double>::quiet_NaN());
        }
        visit(first + row, nearest);
      }
    }
  });
}

}  // namespace

IntVector nearest_classes(const Predictor& predictor, const StridedRows& rows, Team& team) {
  IntVector labels(rows.rows);
  for_each_row(predictor, rows, false, team, [&](Index row, const Vector& distances) {
    std::int32_t best = 0;
    double least = distances[0];
    for (std::int32_t label = 1; label < distances.size(); ++label) {
      best = distances[label] < least ? label : best;
      least = std::min(least, distances[label]);
    }
    labels[row] = std::isnan(least) ? -1 : best;
  });
  return labels;
}

RowMatrix class_distances(const Predictor& predictor, const StridedRows& rows, Team& team) {
  RowMatrix result(rows.rows, predictor.counts.size());
  for_each_row(predictor, rows, true, team, [&](Index row, const Vector& distances) {
    // Rounding can take the distance of a row that lies on a prototype below zero.
    result.row(row) = distances.cwiseMax<Eigen::PropagateNaN>(0.0).transpose();
  });
  return result;
}

}  // namespace circlearn::lvq
