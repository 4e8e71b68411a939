#include "additive/coarse_hessian.hpp"

#include "support/cholesky.hpp"

namespace circlearn::newton {
namespace {

constexpr Index kManyFeatures = 1000;

// A value as a mix of two entries of the coarse curve. An unknown angle is the last entry.
struct Hat {
  std::int32_t left;
  std::int32_t right;
  double left_share;
  double right_share;
};

std::vector<Hat> hats_at_knots(const Knots& fine, const Knots& coarse) {
  std::vector<Hat> hats(fine.size());
  for (std::int32_t knot = 0, interval = 0; knot < fine.count(); ++knot) {
    while (coarse.at(interval + 1) <= fine.at(knot)) ++interval;
    const double share = (fine.at(knot) - coarse.at(interval)) / coarse.width(interval);
    const bool closing = interval + 1 == coarse.count();
    hats[knot] = {interval, closing ? 0 : interval + 1, 1 - share,
                  closing ? coarse.wrap() * share : share};
  }
  hats.back() = {static_cast<std::int32_t>(coarse.count()), 0, 1.0, 0.0};
  return hats;
}

// Features and the intercept's ones, each row scaled by the root of its curvature.
Matrix scaled_features(const Design& design, const Vector& roots, Index begin, Index count) {
  Matrix scaled(count, design.features().size() + 1);
  scaled.rightCols(1) = roots.segment(begin, count);
  scaled.leftCols(design.features().size()).noalias() =
      roots.segment(begin, count).asDiagonal() * design.features().features(begin, count);
  return scaled;
}

class Assembler {
 public:
  Assembler(const Design& design, const Vector& curvatures, const Space& coarse, Team& team)
      : design_(design),
        coarse_(coarse),
        team_(team),
        roots_(curvatures.cwiseSqrt()),
        hessian_(coarse.size(), coarse.size()),
        knot_hats_(coarse.curves()),
        row_hats_(coarse.curves()) {
    design.space().for_each_curve(team, [&](Index curve) {
      knot_hats_[curve] = hats_at_knots(design.space().knots(curve), coarse.knots(curve));
    });
  }

  Matrix assemble() {
    team_.for_chunks(hessian_.cols(), 1024, [&](Index first, Index count) {
      hessian_.middleCols(first, count).setZero();
    });
    add_feature_products();
    const Index chunk =
        std::max<Index>(100'000 / (3 * coarse_.curves() + coarse_.features() + 1), 256);
    for (Index begin = 0; coarse_.curves() > 0 && begin < design_.rows(); begin += chunk) {
      add_curve_products(begin, std::min(chunk, design_.rows() - begin));
    }
    for (Index curve = 0; curve < coarse_.curves(); ++curve) {
      if (hessian_.diagonal()[coarse_.offset(curve + 1) - 1] != 0) spread_unknown(curve);
    }
    add_penalty();
    return std::move(hessian_);
  }

 private:
  [[nodiscard]] bool is_thinned(Index curve) const {
    return coarse_.knots(curve).count() < design_.space().knots(curve).count();
  }

  void add_feature_products() {
    const Index size = coarse_.features() + 1;
    const Index chunk = design_.features().chunk_rows();
    if (size > kManyFeatures) {  // threads then share one matrix
      for (Index begin = 0; begin < design_.rows(); begin += chunk) {
        const Index count = std::min(chunk, design_.rows() - begin);
        const Matrix columns = scaled_features(design_, roots_, begin, count).transpose();
        add_row_products(columns, 1.0, hessian_.bottomRightCorner(size, size), team_);
      }
      return;
    }
    // Each share holds a matrix of its own, so there are few of them.
    const Index span = std::max(ceil_div(design_.rows(), 8), 2'000'000 / (size * (size + 30)));
    const Matrix zero = Matrix::Zero(size, size);
    hessian_.bottomRightCorner(
        size, size) = team_.sum_chunks(design_.rows(), span, zero, [&](Index first, Index length) {
      Matrix sum = zero;
      for (Index begin = first; begin < first + length; begin += chunk) {
        add_column_products(
            scaled_features(design_, roots_, begin, std::min(chunk, first + length - begin)), sum);
        team_.poll();
      }
      return sum;
    });
  }

  // Each curve fills its own columns of the matrix, so threads never meet.
  void add_curve_products(Index begin, Index count) {
    const bool worth_sharing = count * coarse_.curves() * coarse_.curves() > 10'000;
    team_.run_if(worth_sharing, coarse_.curves(), [&](Index curve) {
      const CurveTerm& term = design_.curve(curve);
      row_hats_[curve].resize(count);
      for (Index i = 0; i < count; ++i) {
        Hat& hat = row_hats_[curve][i] = knot_hats_[curve][term.knot(begin + i)];
        const double scale = term.sign(begin + i) * roots_[begin + i];
        hat.left_share *= scale;
        hat.right_share *= scale;
      }
    });
    const RowMatrix features = scaled_features(design_, roots_, begin, count);
    team_.run_if(worth_sharing, coarse_.curves(), [&](Index curve) {
      for (Index other = curve; other < coarse_.curves(); ++other) add_pair(curve, other);
      add_against_features(curve, features);
    });
    team_.poll();
  }

  void add_pair(Index curve, Index other) {
    double* block = &hessian_(coarse_.offset(other), coarse_.offset(curve));
    const Index stride = hessian_.rows();
    const bool mixed = is_thinned(curve) || is_thinned(other);
    for (std::size_t i = 0; i < row_hats_[curve].size(); ++i) {
      const Hat column = row_hats_[curve][i];
      const Hat row = row_hats_[other][i];
      block[row.left + stride * column.left] += row.left_share * column.left_share;
      if (!mixed) continue;
      block[row.right + stride * column.left] += row.right_share * column.left_share;
      block[row.left + stride * column.right] += row.left_share * column.right_share;
      block[row.right + stride * column.right] += row.right_share * column.right_share;
    }
  }

  void add_against_features(Index curve, const RowMatrix& features) {
    double* block = &hessian_(coarse_.offset(coarse_.curves()), coarse_.offset(curve));
    const auto add = [&](Index entry, double share, const double* row) {
      double* __restrict sums = block + hessian_.rows() * entry;
      for (Index feature = 0; feature < features.cols(); ++feature)
        sums[feature] += share * row[feature];
    };
    const bool mixed = is_thinned(curve);
    for (Index i = 0; i < features.rows(); ++i) {
      const Hat hat = row_hats_[curve][i];
      add(hat.left, hat.left_share, features.row(i).data());
      if (mixed) add(hat.right, hat.right_share, features.row(i).data());
    }
  }

  // Unknown angles were gathered in the curve's last entry; they score the curve's mean.
  void spread_unknown(Index curve) {
    const Knots& knots = coarse_.knots(curve);
    const Index first = coarse_.offset(curve);
    const Index last = first + knots.count();
    Vector mean = Vector::Unit(knots.size(), knots.count());
    knots.spread_unknown_load(mean);
    if (is_thinned(curve)) mean[knots.count()] = 0.0;
    const double total = hessian_(last, last);
    const Index later = hessian_.rows() - last - 1;
    const Vector with_earlier = hessian_.row(last).head(first);
    const Vector with_later = hessian_.col(last).tail(later);
    hessian_.row(last).setZero();
    hessian_.col(last).setZero();
    hessian_.block(first, 0, knots.size(), first).noalias() += mean * with_earlier.transpose();
    hessian_.block(last + 1, first, later, knots.size()).noalias() += with_later * mean.transpose();
    hessian_.block(first, first, knots.size(), knots.size()).noalias() +=
        total * mean * mean.transpose();
  }

  void add_penalty() {
    for (Index curve = 0; curve < coarse_.curves(); ++curve) {
      const Knots& knots = coarse_.knots(curve);
      auto block =
          hessian_.block(coarse_.offset(curve), coarse_.offset(curve), knots.size(), knots.size());
      for (Index knot = 0; knot < knots.count(); ++knot) {
        const double link = knots.stiffness() / knots.width(knot);
        const Index next = (knot + 1) % knots.count();
        const double coupling = next == 0 ? -knots.wrap() * link : -link;
        block(knot, knot) += link;
        block(next, next) += link;
        block(knot, next) += coupling;
        block(next, knot) += coupling;
      }
      block(0, 0) += knots.ground();
      block(knots.count(), knots.count()) += knots.curvature_penalty();
    }
    hessian_.diagonal().segment(coarse_.offset(coarse_.curves()), coarse_.features()).array() += 1;
  }

  const Design& design_;
  const Space& coarse_;
  Team& team_;
  Vector roots_;
  Matrix hessian_;
  std::vector<std::vector<Hat>> knot_hats_;
  std::vector<std::vector<Hat>> row_hats_;
};

}  // namespace

Matrix coarse_hessian(const Design& design, const Vector& curvatures, const Space& coarse,
                      Team& team) {
  return Assembler(design, curvatures, coarse, team).assemble();
}

}  // namespace circlearn::newton
