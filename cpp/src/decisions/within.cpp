#include "decisions/within.hpp"

#include <algorithm>
#include <set>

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

Surface surface_of(const CrashModel& crashes, const Region& region, double share) {
  const double riskiest = normal_quantile(crashes.between(share));
  return {[&crashes, &region, riskiest](const Vector& x, Vector& gradient) {
    const Points near = with_neighbours(region, region.box(x.transpose()).transpose(), 1e-6);
    const Vector scores = crashes.score(near);
    for (Index i = 0; i < x.size(); ++i) {
      const double step = near(i + 1, i) - near(0, i);
      gradient[i] = step != 0 ? (scores[i + 1] - scores[0]) / step : 0;
    }
    return scores[0] - riskiest;
  }};
}

namespace {

Within along_slopes(const Surface& objective, const std::vector<Surface>& limits, double caution,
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

// The point with other values of one input: all of a few, or some at growing distances.
Points with_other_atoms(const Law& law, Index input, const Vector& x) {
  const Vector& atoms = law.definition().points;
  const Index own = std::lower_bound(atoms.begin(), atoms.end(), x[input]) - atoms.begin();
  std::vector<Index> others;
  for (Index step = 1; step < atoms.size(); step += atoms.size() > 40 ? step : 1) {
    if (own >= step) others.push_back(own - step);
    if (own + step < atoms.size()) others.push_back(own + step);
  }
  Points points = x.transpose().replicate(static_cast<Index>(others.size()), 1);
  points.col(input) = atoms(others);
  return points;
}

}  // namespace

// Of the other values, those are followed that look best by the Lagrangian, and among those that
// keep the limits as they are.
Within least_within(const Surface& objective, const std::vector<Surface>& limits, double caution,
                    const Region& region, const Vector& start, const Minimiser& minimiser) {
  Within best = along_slopes(objective, limits, caution, region, start, minimiser);
  const Inputs& inputs = region.inputs();
  Vector unused(inputs.size());
  for (Index turn = 0, idle = 0; idle < inputs.size() && turn < 8 * inputs.size(); ++turn, ++idle) {
    const Index i = turn % inputs.size();
    if (inputs.law(i).atoms() < 2) continue;
    const Points x =
        with_other_atoms(inputs.law(i), i, region.place(best.point.transpose()).transpose());
    std::vector<std::pair<double, double>> as_they_are;
    Vector priced(x.rows());
    for (Index row = 0; row < x.rows(); ++row) {
      priced[row] = objective.at(x.row(row), unused);
      double& outside = as_they_are.emplace_back(0, priced[row]).first;
      for (std::size_t k = 0; k < limits.size(); ++k) {
        const double excess = limits[k].at(x.row(row), unused);
        priced[row] += best.multipliers[static_cast<Index>(k)] * excess;
        outside += std::max(excess, 0.0);
      }
    }
    for (const Index row : std::set<Index>{
             std::min_element(as_they_are.begin(), as_they_are.end()) - as_they_are.begin(),
             std::min_element(priced.begin(), priced.end()) - priced.begin()}) {
      Within trial = along_slopes(objective, limits, caution, region,
                                  region.box(x.row(row)).transpose(), minimiser);
      if (!trial.beats(best) || (trial.excess == 0 && best.excess == 0 &&
                                 best.value - trial.value < 1e-9 * std::abs(best.value)))
        continue;
      best = std::move(trial);
      idle = -1;
    }
  }
  return best;
}

}  // namespace bayeschaos
