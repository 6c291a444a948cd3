#include "decisions/sides.hpp"

#include <algorithm>

#include "statistics/tails.hpp"
#include "support/message.hpp"

namespace bayeschaos {

std::vector<Side> sides_of(const std::vector<Limit>& limits, const std::vector<Index>& outputs,
                           const std::vector<Process>& processes) {
  std::vector<Side> sides;
  for (std::size_t k = 0; k < limits.size(); ++k) {
    const auto [output, range, probability] = limits[k];
    const auto p = static_cast<std::size_t>(std::find(outputs.begin(), outputs.end(), output) -
                                            outputs.begin());
    const Warp& warp = processes[p].warp;
    if (range.highest < warp.bounds.highest) sides.push_back({p, k, 1, warp.fitted(range.highest)});
    if (range.lowest > warp.bounds.lowest) sides.push_back({p, k, -1, warp.fitted(range.lowest)});
  }
  return sides;
}

std::vector<Index> objectives_of(const Posterior& posterior, const std::vector<Limit>& limits) {
  std::vector<Index> free = natural_order(posterior.outputs());
  for (const Limit& limit : limits)
    free.erase(std::remove(free.begin(), free.end(), limit.output), free.end());
  return free;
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
  for (Index row = 0; row < y.rows(); ++row) {
    if (!posterior.inputs().admits(posterior.x().row(row))) y.row(row).setConstant(std::nan(""));
  }
  return y;
}

Vector violations(const Posterior& posterior, const Matrix& runs,
                  const std::vector<Limit>& limits) {
  Eigen::ArrayXd sums = Eigen::ArrayXd::Zero(runs.rows());
  for (const auto& [output, range, probability] : limits) {
    const Eigen::ArrayXd y = runs.col(output);
    sums += y.isNaN().select(HUGE_VAL, (y - range.highest).max(range.lowest - y).max(0.0) /
                                           posterior.model().typical_spread(output));
  }
  return sums;
}

void check_limits(const Posterior& posterior, const Target& target) {
  check_limits(posterior, target.limits);
  for (const Limit& limit : target.limits) {
    const std::string& name = posterior.labels().outputs[limit.output];
    require(target.averaged.empty() || limit.probability > 0, "inputs are averaged over, so the ",
            "limit on '", name, "' needs the probability with which it may be broken");
    require(!target.averaged.empty() || limit.probability == 0, "the limit on '", name,
            "' has a probability, so name the uncertain inputs as those to average over");
    require(
        limit.probability == 0 || !posterior.model().is_mixed(limit.output),
        "a design's chance of breaking the limit on '", name,
        "' cannot be found well from a curve or a derived quantity; fit it as an output itself");
    require(limit.probability == 0 || !posterior.model().is_random(limit.output), "'", name,
            "' has scatter, which a design's chance of breaking its limit would leave out; make "
            "its source an input, or declare it as noise");
    for (const Limit& other : target.limits)
      require(other.output != limit.output || other.range.lowest <= limit.range.highest,
              "the limits on '", name, "' contradict each other");
  }
}

// Near an optimum the errors are tiny, and only the sum of all the terms shows that.
std::vector<Process> processes_for(const Posterior& posterior, const std::vector<Index>& outputs,
                                   std::size_t objectives, const Target& target, Index draws,
                                   Seed seed, const Execution& execution) {
  std::vector<Process> processes;
  processes.reserve(outputs.size());
  for (const Index output : outputs)
    processes.emplace_back(posterior, output, processes.size() < objectives ? target : Target(),
                           ErrorSize{draws, 3000, 1e-7}, seed, execution);
  return processes;
}

}  // namespace bayeschaos
