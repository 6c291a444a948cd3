#include "decisions/sides.hpp"

#include <algorithm>

#include "posterior/model.hpp"

namespace bayeschaos {
namespace {

// One draw of a process, in units of its change over the region.
class Surface {
 public:
  Surface(const Process& process, const Vector& weights, const Region& region, const Vector& start)
      : process_(process),
        errors_(weights.size() > 0 ? Vector(process.errors.root * weights) : Vector()) {
    const Points x = region.place(start.transpose());
    Matrix near = start.transpose().replicate(start.size(), 1);
    near.diagonal() -= 0.1 * (start.array() + 1e-9).sign().matrix();
    unit =
        dense::length(process.mean(region.place(near), {1}).array() - process.mean.at(x.data())) *
            10 +
        std::sqrt(process.errors.remainder) + 1e-150;
  }

  double at(const Vector& x, Vector& gradient) const {
    double value = process_.mean.at(x.data(), gradient.data());
    if (errors_.size() > 0) {
      Vector more(x.size());
      value += process_.errors.basis.evaluate_at(errors_, x.data(), more.data());
      gradient += more;
    }
    gradient /= unit;
    return value / unit;
  }

  double unit;

 private:
  const Process& process_;
  Vector errors_;
};

}  // namespace

std::vector<Side> sides_of(const std::vector<Limit>& limits, const std::vector<Index>& outputs,
                           const std::vector<Process>& processes) {
  std::vector<Side> sides;
  for (std::size_t k = 0; k < limits.size(); ++k) {
    const auto [output, range] = limits[k];
    const auto p = static_cast<std::size_t>(std::find(outputs.begin(), outputs.end(), output) -
                                            outputs.begin());
    const Warp& warp = processes[p].warp;
    if (range.highest < warp.bounds.highest) sides.push_back({p, k, 1, warp.fitted(range.highest)});
    if (range.lowest > warp.bounds.lowest) sides.push_back({p, k, -1, warp.fitted(range.lowest)});
  }
  return sides;
}

std::vector<Index> with_limited(std::vector<Index> outputs, const std::vector<Limit>& limits) {
  for (const Limit& limit : limits) {
    if (std::count(outputs.begin(), outputs.end(), limit.output) == 0)
      outputs.push_back(limit.output);
  }
  return outputs;
}

Matrix without_noise(const Posterior& posterior, const std::vector<Index>& outputs,
                     const std::vector<Process>& processes) {
  Matrix y = posterior.y();
  for (std::size_t p = 0; p < outputs.size(); ++p) {
    auto own = y.col(outputs[p]);
    if (processes[p].noise > 0)
      own = own.array().isNaN().select(own, posterior(posterior.x(), {1}).col(outputs[p]));
  }
  return y;
}

Vector violations(const Posterior& posterior, const Matrix& runs,
                  const std::vector<Limit>& limits) {
  Eigen::ArrayXd sums = Eigen::ArrayXd::Zero(runs.rows());
  for (const auto& [output, range] : limits) {
    const Eigen::ArrayXd y = runs.col(output);
    sums += y.isNaN().select(HUGE_VAL, (y - range.highest).max(range.lowest - y).max(0.0) /
                                           posterior.model().typical_spread(output));
  }
  return sums;
}

Mode least_within(const std::vector<Process>& processes, const std::vector<Vector>& weights,
                  const std::vector<Side>& sides, double caution, const Region& region,
                  const Vector& start, const Minimiser& minimiser) {
  std::vector<Surface> surfaces;
  surfaces.reserve(processes.size());
  for (std::size_t p = 0; p < processes.size(); ++p)
    surfaces.emplace_back(processes[p], weights.empty() ? Vector() : weights[p], region, start);
  const auto count = static_cast<Index>(sides.size());
  Vector multipliers = Vector::Zero(count);
  Vector margins = Vector::Zero(count);
  const auto excess = [&](Index k, const Vector& x, Vector& gradient) {
    const Surface& surface = surfaces[sides[k].process];
    const double value = surface.at(x, gradient) - sides[k].bound / surface.unit;
    gradient *= sides[k].sign;
    return sides[k].sign * value + margins[k];
  };
  double stiffness = 30;
  const Objective lagrangian = [&](const Vector& x, Vector& gradient) {
    double sum = surfaces[0].at(x, gradient);
    Vector own(x.size());
    for (Index k = 0; k < count; ++k) {
      const double force = std::max(0.0, multipliers[k] + stiffness * excess(k, x, own));
      sum += force * force / (2 * stiffness);
      gradient += force * own;
    }
    return sum;
  };
  Mode mode{start, 0};
  Vector unused(start.size());
  double worst = 0;
  for (int round = 0; round < 5 || (round < 10 && worst > 1e-6); ++round, stiffness *= 3) {
    mode =
        region.minimise(lagrangian, {}, mode.point, {30, 1e-13, Method::slsqp_in_box}, minimiser);
    const Points x = region.place(mode.point.transpose());
    worst = 0;
    for (Index k = 0; k < count; ++k) {
      const double own = excess(k, x.transpose(), unused);
      worst = std::max(worst, own);
      multipliers[k] = std::max(0.0, multipliers[k] + stiffness * own);
      const Process& process = processes[sides[k].process];
      if (caution > 0 && round < 3)
        margins[k] =
            caution *
            (1e-7 + std::sqrt(process.at(x).features.squaredNorm() + process.errors.remainder) /
                        surfaces[sides[k].process].unit);
    }
    mode.energy =
        worst < 1e-3 ? surfaces[0].unit * surfaces[0].at(x.transpose(), unused) : HUGE_VAL;
  }
  return mode;
}

}  // namespace bayeschaos
