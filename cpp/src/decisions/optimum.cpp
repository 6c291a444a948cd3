#include <algorithm>
#include <cmath>
#include <utility>

#include "decisions/crashes.hpp"
#include "decisions/optimum_within.hpp"
#include "decisions/planner.hpp"
#include "decisions/within.hpp"
#include "support/order.hpp"
#include "support/parallel.hpp"

namespace bayeschaos {
namespace {

constexpr Index draw_count = 192;

// Of the mean, plus these weights on the features. In the region's box.
Mode least_of(const Process& process, const Vector& weights, const Region& region,
              const Vector& start, const Minimiser& minimiser) {
  const Vector errors = process.errors.root * weights;
  const double unit = std::max(
      dense::length(process.mean.coefficients.segment(1, process.mean.basis.terms().size() - 1)) +
          std::sqrt(mean_square(process.errors.basis, errors)),
      1e-150);
  const double centre = process.mean.coefficients[0];
  const Objective value = [&](const Vector& x, Vector& gradient) {
    Vector more(x.size());
    const double sum = process.mean.at(x.data(), gradient.data()) - centre +
                       process.errors.basis.evaluate_at(errors, x.data(), more.data());
    gradient = (gradient + more) / unit;
    return sum / unit;
  };
  const Mode mode = region.minimise(value, {}, start, {40, 1e-12, Method::lbfgs_in_box}, minimiser);
  return {mode.point, centre + unit * mode.energy};
}

}  // namespace

Points likely_optima(const Process& process, const Region& region, const Points& runs,
                     Random& random) {
  Points box = dense::stacked(region.spread(1000, random),
                              region.box(runs(thin(runs.rows(), 500), Eigen::indexing::all)));
  for (const std::size_t centres : {20, 3}) {
    std::vector<Index> best = falling_order(-process.mean(region.place(box), {1}));
    best.resize(centres);
    box = dense::stacked(box, region.around(box(best, Eigen::indexing::all), 300, random));
  }
  return box;
}

Optimum optimum(const Posterior& posterior, const Target& target, Index output,
                const Execution& execution) {
  posterior.model().check_mean();
  if (!target.limits.empty()) return optimum_within(posterior, target, output, execution);
  const Minimiser& minimiser = posterior.model().problem().options.minimiser;
  const Process process =
      Process(posterior, output, target, {draw_count, 3000, 1e-7}, posterior.seed(), execution)
          .averaged(target);
  const Region region(posterior.inputs());
  const std::vector<Index> rows = finished_rows(posterior, {output});
  Random random(posterior.seed(), Stream::points);
  const Points box =
      likely_optima(process, region, posterior.x()(rows, Eigen::indexing::all), random);
  const Moments at = process.at(region.place(box), execution);
  const CrashModel crashes(posterior, posterior.report(output).failed);
  const Vector chances = crashes.chance(region.place(box));
  // The last one is the mean itself.
  Points places(draw_count + 1, box.cols());
  Vector values(draw_count + 1);
  parallel_for(draw_count + 1, execution, [&](Index k) {
    const Vector weights = k < draw_count
                               ? Vector(std::sqrt(draw_count) * Vector::Unit(draw_count, k))
                               : Vector::Zero(draw_count);
    // Where crashes begin is uncertain too.
    const double share = k < draw_count ? (static_cast<double>(k) + 0.5) / draw_count : 0.05;
    const double most = std::max(crashes.between(share), chances.minCoeff());
    const Eigen::ArrayX<bool> allowed = chances.array() <= most;
    Index start = 0;
    const Vector draw = at.mean + at.features * weights;
    allowed.select(draw, HUGE_VAL).minCoeff(&start);
    Mode mode = least_of(process, weights, region, box.row(start), minimiser);
    if (crashes.chance(region.place(mode.point.transpose()))[0] > most) {
      const Within found =
          least_within(surface_of(process, weights), {surface_of(crashes, region, share)}, 0,
                       region, box.row(start), minimiser);
      mode = found.excess == 0 && found.value < draw[start] ? Mode{found.point, found.value}
                                                            : Mode{box.row(start), draw[start]};
    }
    places.row(k) = mode.point;
    values[k] = mode.energy;
  });
  values.head(draw_count) += std::sqrt(process.errors.remainder) * random.normals(draw_count, 1);
  const double sign = target.negated ? -1 : 1;
  values *= sign;
  process.warp.to_physical(values);
  Points x = region.place(places);
  const bool is_run = process.noise == 0 && target.averaged.empty() && !rows.empty();
  if (is_run) {
    const std::vector<Index> doubted = posterior.report(output).doubted;
    const std::vector<Index> order = falling_order(-sign * posterior.y()(rows, output));
    const auto trusted = std::find_if(order.begin(), order.end() - 1, [&](Index k) {
      return std::find(doubted.begin(), doubted.end(), rows[k]) == doubted.end();
    });
    // No optimum is worse than a run. One draw in three believes a run that is in doubt.
    for (Index k = 0; k <= draw_count; ++k) {
      const Index row = rows[k % 3 == 2 && k < draw_count ? order[0] : *trusted];
      const double run = posterior.y()(row, output);
      const bool beaten = sign * run < sign * values[k];
      if (k == draw_count || (beaten && row != rows[*trusted])) x.row(k) = posterior.x().row(row);
      if (k == draw_count || beaten) values[k] = run;
    }
  }
  for (const Index input : target.averaged) x.col(input).setConstant(std::nan(""));
  return {x.row(draw_count),
          values[draw_count],
          Estimate(x.topRows(draw_count)),
          Estimate(Matrix(values.head(draw_count))),
          true,
          !is_run};
}

}  // namespace bayeschaos
