#include "decisions/within.hpp"

#include <algorithm>

#include "support/normal.hpp"

namespace bayeschaos {
namespace {

// The point, and then one that is a step towards the middle in each coordinate.
Points with_neighbours(const Region& region, const Vector& point, double step) {
  Points near = point.transpose().replicate(point.size() + 1, 1);
  near.bottomRows(point.size()).diagonal() -= step * (point.array() + 1e-9).sign().matrix();
  return region.place(near);
}

// About its change over the region.
double unit_of(const Surface& surface, const Points& near) {
  Vector unused(near.cols());
  const Vector values =
      Vector::NullaryExpr(near.rows(), [&](Index k) { return surface.at(near.row(k), unused); });
  return 10 * dense::length(values.array() - values[0]) +
         (surface.std ? surface.std(near.row(0)) : 1e-3) + 1e-150;
}

}  // namespace

Surface surface_of(const Process& process, const Vector& weights) {
  const Vector errors = weights.size() > 0 ? Vector(process.errors.root * weights) : Vector();
  return {[&process, errors](const Vector& x, Vector& gradient) {
            double value = process.mean.at(x.data(), gradient.data());
            if (errors.size() == 0) return value;
            Vector more(x.size());
            value += process.errors.basis.evaluate_at(errors, x.data(), more.data());
            gradient += more;
            return value;
          },
          [&process](const Vector& x) {
            return std::sqrt(process.at(x.transpose()).features.squaredNorm() +
                             process.errors.remainder);
          }};
}

Surface surface_of(const Side& side, const Process& process, const Vector& weights) {
  Surface surface = surface_of(process, weights);
  surface.at = [side, at = surface.at](const Vector& x, Vector& gradient) {
    const double value = at(x, gradient);
    gradient *= side.sign;
    return side.sign * (value - side.bound);
  };
  return surface;
}

Surface surface_of(const CrashModel& crashes, const Region& region, double riskiest) {
  return {[&crashes, &region, riskiest](const Vector& x, Vector& gradient) {
    const Points near = with_neighbours(region, region.box(x.transpose()).transpose(), 1e-6);
    const Vector scores = crashes.score(near);
    for (Index i = 0; i < x.size(); ++i) {
      const double step = near(i + 1, i) - near(0, i);
      gradient[i] = step != 0 ? (scores[i + 1] - scores[0]) / step : 0;
    }
    return scores[0] - normal_quantile(riskiest);
  }};
}

Within least_within(const Surface& objective, const std::vector<Surface>& limits, double caution,
                    const Region& region, const Vector& start, const Minimiser& minimiser) {
  const auto count = static_cast<Index>(limits.size());
  const Points near = with_neighbours(region, start, 0.1);
  const double unit = unit_of(objective, near);
  const Vector units =
      Vector::NullaryExpr(count, [&](Index k) { return unit_of(limits[k], near); });
  Vector multipliers = Vector::Zero(count);
  Vector margins = Vector::Zero(count);
  double stiffness = 30;
  const Objective lagrangian = [&](const Vector& x, Vector& gradient) {
    double sum = objective.at(x, gradient) / unit;
    gradient /= unit;
    Vector own(x.size());
    for (Index k = 0; k < count; ++k) {
      const double excess = limits[k].at(x, own) / units[k] + margins[k];
      const double force = std::max(0.0, multipliers[k] + stiffness * excess);
      sum += force * force / (2 * stiffness);
      gradient += force / units[k] * own;
    }
    return sum;
  };
  Vector point = start;
  Vector x;
  Vector unused(start.size());
  double worst = 0;
  for (int round = 0; round < 5 || (round < 10 && worst > 1e-6); ++round, stiffness *= 3) {
    point =
        region.minimise(lagrangian, {}, point, {30, 1e-13, Method::slsqp_in_box}, minimiser).point;
    x = region.place(point.transpose()).transpose();
    worst = 0;
    for (Index k = 0; k < count; ++k) {
      const double excess = limits[k].at(x, unused) / units[k] + margins[k];
      worst = std::max(worst, excess);
      multipliers[k] = std::max(0.0, multipliers[k] + stiffness * excess);
      if (caution > 0 && round < 3 && limits[k].std)
        margins[k] = caution * (1e-7 + limits[k].std(x) / units[k]);
    }
  }
  // Limits that cannot be kept have no price.
  return {point, objective.at(x, unused), worst < 1e-3 ? 0 : worst,
          unit * multipliers.cwiseMin(10).cwiseQuotient(units)};
}

}  // namespace bayeschaos
