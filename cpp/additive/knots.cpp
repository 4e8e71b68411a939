#include "additive/knots.hpp"

#include <array>

namespace circlearn::additive {
namespace {

// Σ term(i), in separate sums so that the loop vectorises.
template <class Term>
double sum_of(Index count, const Term& term) {
  constexpr Index kSums = 16;
  std::array<double, kSums> sums{};
  Index i = 0;
  for (; i + kSums <= count; i += kSums) {
    for (Index sum = 0; sum < kSums; ++sum) sums[sum] += term(i + sum);
  }
  for (; i < count; ++i) sums[0] += term(i);
  return std::accumulate(sums.begin(), sums.end(), 0.0);
}

// The function P⁻¹ dual has slope (first_flux − Σ entries so far) / stiffness.
struct Start {
  double value;
  double flux;
};

Start solve_start(const Knots& knots, const VectorView& dual) {
  const double total = dual.segment(1, knots.count() - 1).sum();
  const double moment = total - kPositionStep * sum_of(knots.count(), [&](Index knot) {
                                  return dual[knot] * knots.positions[knot];
                                });
  if (knots.is_spline()) return {(dual[0] + total) / knots.ground(), moment};
  const double flux = (total - dual[0]) / 2;
  return {(moment - flux) / (2 * knots.stiffness()), flux};
}

// Calls visit(interval, first, last, start, width) with the knots of `fine` in each interval of
// `coarse` that holds any.
template <class Visit>
void for_each_interval(const Knots& fine, const Knots& coarse, const Visit& visit) {
  Index first = 0;
  for (Index interval = 0; interval < coarse.count(); ++interval) {
    Index last = interval + 1 < coarse.count() ? first : fine.count();
    while (last < fine.count() && fine.positions[last] < coarse.positions[interval + 1]) ++last;
    if (last > first) visit(interval, first, last, coarse.at(interval), coarse.width(interval));
    first = last;
  }
}

}  // namespace

double Knots::bump_area() const {
  if (!curved) return 0.0;
  const auto cube = [](double gap) { return gap * gap * gap; };
  return (cube(width(count() - 1)) +
          sum_of(count() - 1,
                 [&](Index knot) {
                   return cube((positions[knot + 1] - positions[knot]) * kPositionStep);
                 })) /
         6;
}

double Knots::curvature_penalty() const { return curved ? 2 * stiffness() * bump_area() : 1.0; }

double Knots::unknown_score(const VectorView& weights) const {
  if (!is_spline()) return 0.0;
  double area = width(count() - 1) * weights[0];
  for (Index knot = 0; knot < count(); ++knot) {
    area += (at(knot + 1) - at(std::max<Index>(knot - 1, 0))) * weights[knot];
  }
  return area / 2 + (weights[count()] == 0 ? 0.0 : weights[count()] * bump_area());
}

void Knots::spread_unknown(VectorSpan dual) const {
  const double unknown = dual[count()];
  if (unknown == 0) return;
  dual[count()] *= bump_area();
  if (!is_spline()) return;
  dual[0] += unknown / 2 * width(count() - 1);
  for (Index knot = 0; knot < count(); ++knot) {
    dual[knot] += unknown / 2 * (at(knot + 1) - at(std::max<Index>(knot - 1, 0)));
  }
}

void Knots::add_penalty(const VectorView& weights, VectorSpan dual) const {
  const Index last = count() - 1;
  const double scale = stiffness() / kPositionStep;
  const double closing = stiffness() * (wrap() * weights[0] - weights[last]) / width(last);
  double arriving = wrap() * closing + ground() * weights[0];
  for (Index knot = 0; knot < last; ++knot) {
    const double flux =
        scale * (weights[knot + 1] - weights[knot]) / (positions[knot + 1] - positions[knot]);
    dual[knot] += arriving - flux;
    arriving = flux;
  }
  dual[last] += arriving - closing;
  if (weights[count()] != 0) dual[count()] += curvature_penalty() * weights[count()];
}

void Knots::add_penalty_matrix(MatrixSpan matrix) const {
  for (Index knot = 0; knot < count(); ++knot) {
    const double link = stiffness() / width(knot);
    const Index next = (knot + 1) % count();
    const double coupling = next == 0 ? -wrap() * link : -link;
    matrix(knot, knot) += link;
    matrix(next, next) += link;
    matrix(knot, next) += coupling;
    matrix(next, knot) += coupling;
  }
  matrix(0, 0) += ground();
  matrix(count(), count()) += curvature_penalty();
}

void Knots::invert_penalty(VectorSpan dual) const {
  auto [value, flux] = solve_start(*this, dual);
  const double scale = kPositionStep / stiffness();
  const auto gap = [&](Index knot) { return scale * (positions[knot] - positions[knot - 1]); };
  dual[0] = value;
  Index knot = 1;
  for (; knot + 1 < count(); knot += 2) {  // in twos, which halves the chains of additions
    const double first = dual[knot], second = dual[knot + 1], rise = flux * gap(knot);
    dual[knot] = value + rise;
    dual[knot + 1] = value += rise + (flux - first) * gap(knot + 1);
    flux -= first + second;
  }
  if (knot < count()) dual[knot] = value + flux * gap(knot);
  if (dual[count()] != 0) dual[count()] /= curvature_penalty();
}

double Knots::dual_square_norm(const VectorView& dual) const {
  auto [value, flux] = solve_start(*this, dual);
  double energy = 0.0;
  for (Index knot = 1; knot < count(); ++knot) {
    energy += flux * flux * (kPositionStep * (positions[knot] - positions[knot - 1]));
    flux -= dual[knot];
  }
  energy += flux * flux * width(count() - 1);
  const double bump =
      dual[count()] == 0 ? 0.0 : dual[count()] * dual[count()] / curvature_penalty();
  return energy / stiffness() + ground() * value * value + bump;
}

double Knots::square_norm(const VectorView& weights) const {
  const Index last = count() - 1;
  const double closing = wrap() * weights[0] - weights[last];
  const double energy = sum_of(last, [&](Index knot) {
    const double rise = weights[knot + 1] - weights[knot];
    return rise * rise / (positions[knot + 1] - positions[knot]);
  });
  const double bend = weights[count()];
  return stiffness() * (energy / kPositionStep + closing * closing / width(last)) +
         ground() * weights[0] * weights[0] + (bend == 0 ? 0.0 : curvature_penalty() * bend * bend);
}

void Knots::add_interpolated(const TermBasis& basis, const VectorView& source_weights,
                             VectorSpan weights) const {
  const auto& source = static_cast<const Knots&>(basis);
  const double curvature = source.curved ? source_weights[source.count()] : 0.0;
  for_each_interval(
      *this, source, [&](Index interval, Index first, Index last, double start, double span) {
        const double left = source_weights[interval];
        const double right = interval + 1 < source.count() ? source_weights[interval + 1]
                                                           : wrap() * source_weights[0];
        const double slope = (right - left) / span + curvature * span;
        for (Index knot = first; knot < last; ++knot) {
          const double along = positions[knot] * kPositionStep - start;
          weights[knot] += left + along * (slope - curvature * along);
        }
      });
  if (source.curved == curved) weights[count()] += source_weights[source.count()];
}

void Knots::restrict_dual(const VectorView& dual, const TermBasis& basis,
                          VectorSpan target_dual) const {
  const auto& target = static_cast<const Knots&>(basis);
  target_dual.setZero();
  double bump = dual[count()];
  for_each_interval(
      *this, target, [&](Index interval, Index first, Index last, double start, double span) {
        double total = 0.0;
        double moment = 0.0;
        double bent = 0.0;
        for (Index knot = first; knot < last; ++knot) {
          const double along = positions[knot] * kPositionStep - start;
          total += dual[knot];
          moment += dual[knot] * along;
          bent += dual[knot] * (along * (span - along));
        }
        const bool closing = interval + 1 == target.count();
        target_dual[interval] += total - moment / span;
        target_dual[closing ? 0 : interval + 1] += (closing ? wrap() : 1.0) * moment / span;
        bump += bent;
      });
  target_dual[target.count()] = target.curved ? bump : curved ? 0.0 : dual[count()];
}

std::shared_ptr<const LookupBasis> Knots::subset(const Rows& entries) const {
  std::vector<Position> kept(entries.size());
  for (std::size_t i = 0; i < entries.size(); ++i) kept[i] = positions[entries[i]];
  return std::make_shared<Knots>(kind, std::move(kept));
}

void Knots::add_gram(const Slots& slots, Matrix& gram) const {
  const Index rows = gram.rows();
  Eigen::ArrayXd places(rows);
  Eigen::ArrayXd signs(rows);  // zero for an unknown angle
  for (Index i = 0; i < rows; ++i) {
    places[i] = at(slots[i] / 2);
    signs[i] = slots[i] / 2 == count() ? 0.0 : slots[i] % 2 == 1 ? -1.0 : 1.0;
  }
  // The spline's penalty inverts to 1 + a Brownian bridge, which an unknown angle averages.
  const Eigen::ArrayXd averaged = signs * 16 * places * (1 - places) + (1 - signs) * (8.0 / 3);
  for (Index j = 0; j < rows; ++j) {
    auto entries = gram.col(j).tail(rows - j).array();
    const auto others = places.tail(rows - j), other_signs = signs.tail(rows - j);
    if (!is_spline()) {
      entries += signs[j] * other_signs * (1 - 2 * (others - places[j]).abs());
    } else if (signs[j] == 0) {
      entries += 1 + averaged.tail(rows - j);
    } else {
      entries +=
          1 + 32 * (others.min(places[j]) - others * places[j]) + (1 - other_signs) * averaged[j];
    }
  }
}

}  // namespace circlearn::additive
