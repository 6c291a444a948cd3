#include "decisions/optimum_within.hpp"

#include <algorithm>

#include "decisions/reliable_design.hpp"
#include "support/message.hpp"
#include "support/parallel.hpp"

namespace bayeschaos {
namespace {

// The best run that keeps the limits, or else the nearest to doing so; and whether it keeps them.
std::pair<Index, bool> best_run(const Posterior& posterior, const Matrix& runs,
                                const Target& target, Index output) {
  const Vector y = (target.negated ? -1 : 1) * runs.col(output);
  Vector outside = y.array().isNaN().select(HUGE_VAL, violations(posterior, runs, target.limits));
  outside(posterior.report(output).doubted).setConstant(HUGE_VAL);
  Index best = 0;
  const double least = outside.minCoeff(&best);
  require(least < HUGE_VAL, "an optimum under limits needs a run that has all their outputs");
  if (least == 0) (outside.array() == 0).select(y, HUGE_VAL).minCoeff(&best);
  return {best, least == 0};
}

// The objective of one draw, and then its limits. Where crashes begin is drawn too.
std::vector<Surface> drawn_surfaces(const std::vector<Process>& processes,
                                    const std::vector<Side>& sides, const CrashModel& crashes,
                                    const Region& region, Random& random) {
  std::vector<Vector> weights;
  weights.reserve(processes.size());
  for (const Process& process : processes) weights.emplace_back(random.normals(process.rank(), 1));
  std::vector<Surface> surfaces{surface_of(processes[0], weights[0])};
  for (const Side& side : sides)
    surfaces.push_back(surface_of(side, processes[side.process], weights[side.process]));
  if (crashes.any())
    surfaces.push_back(surface_of(crashes, region, 0.02 + 0.96 * random.uniform()));
  return surfaces;
}

}  // namespace

// Each draw of the objective and of the limited outputs has an optimum of its own.
Optimum optimum_within(const Posterior& posterior, const Target& target, Index output,
                       const Execution& execution) {
  constexpr Index count = 48;
  check_limits(posterior, target);
  for (const Limit& limit : target.limits)
    require(limit.output != output, "'", posterior.labels().outputs[output],
            "' is to be optimised, so it can have no limit");
  const std::vector<Index> outputs = with_limited({output}, target.limits);
  const std::vector<Process> processes =
      processes_for(posterior, outputs, 1, target, 192, posterior.seed(), execution);
  const std::vector<Side> sides = sides_of(target.limits, outputs, processes);
  if (!target.averaged.empty())
    return ReliableDesign(posterior, target, processes, sides, posterior.seed(), execution)
        .optimum();

  const Matrix runs = without_noise(posterior, outputs, processes);
  const std::pair<Index, bool> best = best_run(posterior, runs, target, output);
  const Points run = posterior.x().row(best.first);
  const double value = runs(best.first, output);
  const double sign = target.negated ? -1 : 1;
  const Region region(posterior.inputs());
  const CrashModel crashes(posterior, posterior.failed());
  Matrix x = run.replicate(count, 1);
  Matrix values = Matrix::Constant(count, 1, value);
  const bool is_exact = std::all_of(processes.begin(), processes.end(),
                                    [](const Process& process) { return process.noise == 0; });
  parallel_for(count, execution, [&](Index k) {
    Random random(posterior.seed(), Stream::points, k);
    const std::vector<Surface> drawn = drawn_surfaces(processes, sides, crashes, region, random);
    double least = best.second && is_exact ? sign * value : HUGE_VAL;
    for (const Points& start : {region.box(run), region.spread(1, random)}) {
      const Within found =
          least_within(drawn[0], {drawn.begin() + 1, drawn.end()}, 0, region, start.transpose(),
                       posterior.model().problem().options.minimiser);
      const double own = processes[0].warp.physical(sign * found.value);
      if (found.excess > 0 || !(sign * own < least)) continue;
      least = sign * own;
      x.row(k) = region.place(found.point.transpose());
      values(k, 0) = own;
    }
  });
  return {run.transpose(), value, Estimate(x), Estimate(values), best.second};
}

}  // namespace bayeschaos
