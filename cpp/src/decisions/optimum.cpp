#include <algorithm>
#include <cmath>
#include <utility>

#include "decisions/crashes.hpp"
#include "decisions/planner.hpp"
#include "decisions/taken.hpp"
#include "statistics/tails.hpp"
#include "support/message.hpp"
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

// Each draw of the objective and of the limited outputs has an optimum of its own.
Optimum optimum_within(const Posterior& posterior, const Target& target, Index output,
                       const Execution& execution) {
  constexpr Index count = 48;
  check_limits(posterior, target.limits);
  require(target.averaged.empty(),
          "limits are kept at one point, so no input can be averaged over");
  const std::vector<Index> outputs = with_limited({output}, target.limits);
  std::vector<Process> processes;
  processes.reserve(outputs.size());
  for (const Index each : outputs)
    processes.emplace_back(posterior, each, each == output ? target : Target(),
                           ErrorSize{draw_count, 3000, 1e-7}, posterior.seed(), execution);
  const std::vector<Side> sides = sides_of(target.limits, outputs, processes);
  const double sign = target.negated ? -1 : 1;
  const Matrix runs = without_noise(posterior, outputs, processes);
  Vector outside = violations(posterior, runs, target.limits);
  const Vector y = runs.col(output);
  outside = y.array().isNaN().select(HUGE_VAL, outside);
  outside(posterior.report(output).doubted).setConstant(HUGE_VAL);
  Index best = 0;
  const bool feasible = outside.minCoeff(&best) == 0;
  require(outside[best] < HUGE_VAL,
          "an optimum under limits needs a run that has all their outputs");
  if (feasible) (outside.array() == 0).select(sign * y, HUGE_VAL).minCoeff(&best);

  const Region region(posterior.inputs());
  const CrashModel crashes(posterior, posterior.failed());
  Matrix x = posterior.x().row(best).replicate(count, 1);
  Matrix values = Matrix::Constant(count, 1, y[best]);
  const bool is_exact = std::all_of(processes.begin(), processes.end(),
                                    [](const Process& process) { return process.noise == 0; });
  parallel_for(count, execution, [&](Index k) {
    Random random(posterior.seed(), Stream::points, k);
    std::vector<Vector> weights;
    weights.reserve(processes.size());
    for (const Process& process : processes)
      weights.emplace_back(random.normals(process.rank(), 1));
    const Points home = region.box(posterior.x().row(best));
    const double riskiest =
        0.02 + 0.96 * random.uniform();  // Where crashes begin is uncertain too.
    double least = feasible && is_exact ? sign * y[best] : HUGE_VAL;
    for (const Points& start : {home, region.spread(1, random)}) {
      const Mode mode = least_within(processes, weights, sides, 0, region, start.transpose(),
                                     posterior.model().problem().options.minimiser);
      if (mode.energy == HUGE_VAL) continue;
      // If the simulator would crash there, the best point on the way to it serves.
      const Points way = region.place(
          (Vector::LinSpaced(64, 1, 0) * (mode.point.transpose() - home)).rowwise() + home.row(0));
      const auto drawn = [&](std::size_t p) -> Eigen::ArrayXd {
        const Moments at = processes[p].at(way, {1});
        return at.mean + at.features * weights[p];
      };
      Eigen::ArrayX<bool> allowed = crashes.chance(way).array() <= riskiest;
      Index place = 0;
      double energy = mode.energy;
      if (!allowed[0]) {
        for (const Side& side : sides)
          allowed = allowed && side.sign * (drawn(side.process) - side.bound) <= 0;
        energy = allowed.select(drawn(0), HUGE_VAL).minCoeff(&place);
      }
      const double value = processes[0].warp.physical(sign * energy);
      if (!allowed[place] || !(sign * value < least)) continue;
      least = sign * value;
      x.row(k) = way.row(place);
      values(k, 0) = value;
    }
  });
  return {posterior.x().row(best), y[best], Estimate(x), Estimate(values), feasible};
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
  const double most = std::max(0.5, chances.minCoeff());
  const Eigen::ArrayX<bool> allowed = chances.array() <= most;
  // The last one is the mean itself.
  Points places(draw_count + 1, box.cols());
  Vector values(draw_count + 1);
  parallel_for(draw_count + 1, execution, [&](Index k) {
    const Vector weights = k < draw_count
                               ? Vector(std::sqrt(draw_count) * Vector::Unit(draw_count, k))
                               : Vector::Zero(draw_count);
    Index start = 0;
    const Vector draw = at.mean + at.features * weights;
    allowed.select(draw, HUGE_VAL).minCoeff(&start);
    Mode mode = least_of(process, weights, region, box.row(start), minimiser);
    if (crashes.chance(region.place(mode.point.transpose()))[0] > most)
      mode = {box.row(start), draw[start]};
    places.row(k) = mode.point;
    values[k] = mode.energy;
  });
  values.head(draw_count) += std::sqrt(process.errors.remainder) * random.normals(draw_count, 1);
  const double sign = target.negated ? -1 : 1;
  values *= sign;
  process.warp.to_physical(values);
  Points x = region.place(places);
  if (process.noise == 0 && target.averaged.empty() && !rows.empty()) {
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
  return {x.row(draw_count), values[draw_count], Estimate(x.topRows(draw_count)),
          Estimate(Matrix(values.head(draw_count)))};
}

}  // namespace bayeschaos
