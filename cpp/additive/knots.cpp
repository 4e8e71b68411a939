#include "additive/knots.hpp"

namespace circlearn {
namespace {

// The function P⁻¹ load has slope (first_flux − Σ loads so far) / stiffness.
struct Start {
  double value;
  double flux;
};

Start solve_start(const Knots& knots, const VectorView& load) {
  double total = 0.0;
  double moment = 0.0;
  for (Index knot = 1; knot < knots.count(); ++knot) {
    total += load[knot];
    moment += load[knot] * (1 - knots.positions[knot] * kPositionStep);
  }
  if (knots.is_spline()) return {(load[0] + total) / knots.ground(), moment};
  const double flux = (total - load[0]) / 2;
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
  if (!is_spline()) return 0.0;
  // Separate sums let the loop vectorise.
  Eigen::Array<double, 8, 1> cubes = decltype(cubes)::Zero();
  const auto add = [&](Index knot, Index sum) {
    const double gap = (positions[knot + 1] - positions[knot]) * kPositionStep;
    cubes[sum] += gap * gap * gap;
  };
  Index knot = 0;
  for (; knot + 8 < count(); knot += 8) {
    for (Index sum = 0; sum < 8; ++sum) add(knot + sum, sum);
  }
  for (; knot + 1 < count(); ++knot) add(knot, 0);
  const double last = width(count() - 1);
  return (cubes.sum() + last * last * last) / 6;
}

double Knots::curvature_penalty() const {
  return is_spline() ? 2 * stiffness() * bump_area() : 1.0;
}

double Knots::mean(const VectorView& weights) const {
  if (!is_spline()) return 0.0;
  double area = width(count() - 1) * weights[0];
  for (Index knot = 0; knot < count(); ++knot) {
    area += (at(knot + 1) - at(std::max<Index>(knot - 1, 0))) * weights[knot];
  }
  return area / 2 + (weights[count()] == 0 ? 0.0 : weights[count()] * bump_area());
}

void Knots::spread_unknown_load(Eigen::Ref<Vector> load) const {
  const double unknown = load[count()];
  if (unknown == 0) return;
  load[count()] *= bump_area();
  if (!is_spline()) return;
  load[0] += unknown / 2 * width(count() - 1);
  for (Index knot = 0; knot < count(); ++knot) {
    load[knot] += unknown / 2 * (at(knot + 1) - at(std::max<Index>(knot - 1, 0)));
  }
}

void Knots::add_penalty(const VectorView& weights, Eigen::Ref<Vector> load) const {
  const Index last = count() - 1;
  const double scale = stiffness() / kPositionStep;
  const double closing = stiffness() * (wrap() * weights[0] - weights[last]) / width(last);
  double arriving = wrap() * closing + ground() * weights[0];
  for (Index knot = 0; knot < last; ++knot) {
    const double flux =
        scale * (weights[knot + 1] - weights[knot]) / (positions[knot + 1] - positions[knot]);
    load[knot] += arriving - flux;
    arriving = flux;
  }
  load[last] += arriving - closing;
  if (weights[count()] != 0) load[count()] += curvature_penalty() * weights[count()];
}

void Knots::invert_penalty(Eigen::Ref<Vector> load) const {
  auto [value, flux] = solve_start(*this, load);
  const double scale = kPositionStep / stiffness();
  load[0] = value;
  for (Index knot = 1; knot < count(); ++knot) {
    value += flux * (scale * (positions[knot] - positions[knot - 1]));
    flux -= std::exchange(load[knot], value);
  }
  if (load[count()] != 0) load[count()] /= curvature_penalty();
}

double Knots::dual_square_norm(const VectorView& load) const {
  auto [value, flux] = solve_start(*this, load);
  double energy = 0.0;
  for (Index knot = 1; knot < count(); ++knot) {
    energy += flux * flux * (kPositionStep * (positions[knot] - positions[knot - 1]));
    flux -= load[knot];
  }
  energy += flux * flux * width(count() - 1);
  const double bump =
      load[count()] == 0 ? 0.0 : load[count()] * load[count()] / curvature_penalty();
  return energy / stiffness() + ground() * value * value + bump;
}

double Knots::square_norm(const VectorView& weights) const {
  const Index last = count() - 1;
  const double closing = wrap() * weights[0] - weights[last];
  double energy = 0.0;
  for (Index knot = 0; knot < last; ++knot) {
    const double rise = weights[knot + 1] - weights[knot];
    energy += rise * rise / (positions[knot + 1] - positions[knot]);
  }
  const double bend = weights[count()];
  return stiffness() * (energy / kPositionStep + closing * closing / width(last)) +
         ground() * weights[0] * weights[0] + (bend == 0 ? 0.0 : curvature_penalty() * bend * bend);
}

void Knots::add_interpolated(const Knots& source, const VectorView& source_weights,
                             Eigen::Ref<Vector> weights) const {
  const double curvature = is_spline() ? source_weights[source.count()] : 0.0;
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
  weights[count()] += curvature;
}

void Knots::restrict_load(const VectorView& load, const Knots& target,
                          Eigen::Ref<Vector> target_load) const {
  target_load.setZero();
  double bump = load[count()];
  for_each_interval(
      *this, target, [&](Index interval, Index first, Index last, double start, double span) {
        double total = 0.0;
        double moment = 0.0;
        double bent = 0.0;
        for (Index knot = first; knot < last; ++knot) {
          const double along = positions[knot] * kPositionStep - start;
          total += load[knot];
          moment += load[knot] * along;
          bent += load[knot] * (along * (span - along));
        }
        const bool closing = interval + 1 == target.count();
        target_load[interval] += total - moment / span;
        target_load[closing ? 0 : interval + 1] += (closing ? wrap() : 1.0) * moment / span;
        bump += bent;
      });
  target_load[target.count()] = is_spline() ? bump : 0.0;
}

}  // namespace circlearn
