#include "decisions/planner.hpp"

#include <algorithm>
#include <cmath>

#include "decisions/reliable_design.hpp"
#include "statistics/tails.hpp"
#include "support/message.hpp"
#include "support/order.hpp"

namespace bayeschaos {
namespace {

using Kind = Goal::Kind;

// A group's outputs share the shape of their errors, so one stands for all. Of the others, the
// least certain count.
std::vector<Index> leading_outputs(const Posterior& posterior, const Goal& goal,
                                   const Execution& execution) {
  constexpr std::size_t most = 6;
  const Points x = goal.points.rows() > 0
                       ? Points(goal.points(thin(goal.points.rows(), 64), Eigen::indexing::all))
                       : posterior.inputs().sample(64);
  const Estimate found = posterior.predict(x, execution);
  const Matrix values = found.value().reshaped(posterior.outputs(), x.rows());
  Vector doubts = dense::row_squares(found.std().reshaped(posterior.outputs(), x.rows()));
  if (goal.weights.size() > 0) {
    doubts.array() *= goal.weights.array();
  } else if (posterior.model().groups().size() > 1) {
    doubts.array() /=
        dense::row_squares(values.colwise() - values.rowwise().mean()).array() + least_gain;
  }
  std::vector<Index> outputs;
  std::vector<const Group*> groups;
  for (const Index output : falling_order(doubts)) {
    if (outputs.size() == std::min(most, posterior.model().groups().size()) ||
        (!outputs.empty() && doubts[output] == 0))
      break;
    const Group* group = &posterior.model().locate(output).first;
    if (std::count(groups.begin(), groups.end(), group) > 0) continue;
    groups.push_back(group);
    outputs.push_back(output);
  }
  return outputs;
}

std::vector<Index> outputs_of(const Posterior& posterior, const Goal& goal,
                              const Execution& execution) {
  std::vector<Index> free = objectives_of(posterior, goal.target.limits);
  require(!goal.output || !seeks_optimum(goal) || goal.target.limits.empty() ||
              std::count(free.begin(), free.end(), *goal.output) > 0,
          "an output that is to be optimised can have no limit");
  if (goal.kind == Kind::pareto) {
    require(free.size() >= 2 && free.size() <= 4 && !goal.output,
            "a Pareto front is of all the outputs that have no limit, from 2 to 4 of them");
    return free;
  }
  if (!goal.limits.empty()) return with_limited({}, goal.limits);
  if (!goal.output && seeks_optimum(goal) && free.size() == 1) return free;
  if (goal.output) posterior.model().locate(*goal.output);
  if (goal.output || posterior.outputs() == 1) return {goal.output.value_or(0)};
  require(goal.kind != Kind::exceedance && !seeks_optimum(goal),
          "this goal is about one output; name it");
  return leading_outputs(posterior, goal, execution);
}

void check(const Posterior& posterior, const Goal& goal) {
  require(std::isfinite(goal.threshold), "the threshold must be finite");
  require((goal.kind == Kind::region) == (goal.points.rows() > 0),
          "a region needs points, and no other goal takes any");
  require(goal.weights.size() == 0 || (goal.weights.size() == posterior.outputs() &&
                                       goal.weights.allFinite() && goal.weights.minCoeff() >= 0),
          "each output needs one weight, finite and not negative");
  require(goal.target.averaged.empty() || goal.kind == Kind::knowledge,
          "an average over inputs is optimised by the knowledge gradient");
  check_limits(posterior, goal.limits);
  check_limits(posterior, goal.target);
  require(goal.limits.empty() || goal.kind == Kind::exceedance,
          "only a chance of failure is of limits");
  require(goal.target.limits.empty() || seeks_optimum(goal), "only an optimum keeps limits");
  require(
      goal.target.limits.empty() || goal.kind != Kind::knowledge || !goal.target.averaged.empty(),
      "limits at a single point are kept by expected improvement, not the knowledge gradient");
}

// A threshold is a limit that the output usually keeps.
std::vector<Limit> limits_of(const Posterior& posterior, const Goal& goal, Index output) {
  if (goal.kind != Kind::exceedance || !goal.limits.empty() || posterior.output(output).period > 0)
    return goal.limits;
  const Vector usual = posterior(posterior.inputs().sample(101), {1}).col(output);
  return {{output, order_statistic(usual, 0.5) <= goal.threshold
                       ? Range{-HUGE_VAL, goal.threshold}
                       : Range{goal.threshold, HUGE_VAL}}};
}

}  // namespace

std::vector<Index> finished_rows(const Posterior& posterior, const std::vector<Index>& outputs) {
  std::vector<Index> rows;
  for (Index row = 0; row < posterior.y().rows(); ++row) {
    if (!posterior.y()(row, outputs).hasNaN() && posterior.inputs().admits(posterior.x().row(row)))
      rows.push_back(row);
  }
  return rows;
}

Planner::Planner(const Posterior& posterior, const SuggestOptions& options, Index runs,
                 const Execution& execution)
    : posterior_(posterior), region_(posterior.inputs()) {
  const Goal& goal = options.goal;
  check(posterior_, goal);
  outputs_ = outputs_of(posterior_, goal, execution);
  const std::size_t objectives = outputs_.size();
  outputs_ = with_limited(std::move(outputs_), goal.target.limits);
  if (seeks_optimum(goal)) {
    const auto members =
        static_cast<Index>(posterior_.model().locate(outputs_[0]).first.members.size());
    processes_ =
        processes_for(posterior_, outputs_, objectives, goal.target,
                      std::clamp<Index>(12 * members, 96, 192) + 4 * runs, options.seed, execution);
  } else {
    for (const Index output : outputs_)
      processes_.emplace_back(posterior_, output, ErrorSize{624 + 3 * runs, 1200, 3e-3},
                              options.seed, execution);
  }
  Random random(options.seed, Stream::statistics);
  const Points done = posterior_.x()(finished_rows(posterior_, outputs_), Eigen::indexing::all);
  if (const std::vector<Limit> limits = limits_of(posterior_, goal, outputs_[0]); !limits.empty()) {
    aim_at_failure(goal, limits, random, execution);
  } else if (!goal.target.limits.empty() && !goal.target.averaged.empty()) {
    const ReliableDesign design(posterior_, goal.target, processes_,
                                sides_of(goal.target.limits, outputs_, processes_), options.seed,
                                execution);
    region_ = Region(posterior_.inputs(), std::max(design.reach() + 1, 3.1));
    criterion_ = error_reduction(processes_, design.error_rows(), execution);
  } else if (!goal.target.limits.empty()) {
    aim_within_limits(goal, objectives, random);
  } else if (goal.kind == Kind::information) {
    criterion_ = information_gain(processes_);
  } else if (goal.kind == Kind::improvement) {
    criterion_ = expected_improvement(processes_[0], done);
  } else if (goal.kind == Kind::knowledge) {
    const Points choices = options.candidates.rows() > 0
                               ? options.candidates
                               : region_.place(likely_optima(processes_[0].averaged(goal.target),
                                                             region_, done, random));
    criterion_ = knowledge_gradient(processes_[0], goal.target, choices, execution);
  } else if (goal.kind == Kind::pareto) {
    criterion_ = hypervolume_improvement(processes_, done);
  } else {
    criterion_ = variance_reduction(
        processes_, goal.weights.size() > 0 ? Vector(goal.weights(outputs_)) : Vector(), goal,
        random, execution);
  }
}

void Planner::aim_at_failure(const Goal& goal, const std::vector<Limit>& limits, Random& random,
                             const Execution& execution) {
  const Tail tail = tail_beyond(posterior_, limits, goal.all, execution);
  region_ = Region(posterior_.inputs(), std::clamp(tail.proposal().reach() + 1, 4.5, 8.0));
  const ErrorRows rows = failure_rows(processes_, sides_of(limits, outputs_, processes_), goal.all,
                                      tail.proposal(), random, execution);
  criterion_ = error_reduction(processes_, rows, execution);
  // The first runs have shown all that lies nearer.
  if (rows.relative > 0.02 || tail.proposal().reach() < 2.6 || tail.proposal().regions().empty() ||
      posterior_.model().any_random())
    return;
  const Matrix directions = random.normals(2000, posterior_.inputs().size()).rowwise().normalized();
  const Points x = at_scores(posterior_.inputs(), (tail.proposal().reach() + 0.5) * directions);
  const Eigen::ArrayXd margins = -tail.median(x);
  probes_ = {x, (margins > 0).select(margins.max(order_statistic(margins.abs(), 0.3)), HUGE_VAL)};
}

// Near an optimum on a limit the gain is a thin ridge, so the optima of the mean are offered.
void Planner::aim_within_limits(const Goal& goal, std::size_t objectives, Random& random) {
  const Vector outside =
      violations(posterior_, without_noise(posterior_, outputs_, processes_), goal.target.limits);
  std::vector<Index> kept = finished_rows(posterior_, outputs_);
  const std::vector<Index> nearest = falling_order(-outside);
  kept.erase(std::remove_if(kept.begin(), kept.end(), [&](Index row) { return outside[row] > 0; }),
             kept.end());
  const Points runs = posterior_.x()(kept, Eigen::indexing::all);
  const std::vector<Process> own(processes_.begin(),
                                 processes_.begin() + static_cast<Index>(objectives));
  std::unique_ptr<Criterion> inner;
  if (!kept.empty())
    inner = objectives > 1 ? hypervolume_improvement(own, runs)
                           : expected_improvement(processes_[0], runs);
  std::vector<Side> sides = sides_of(goal.target.limits, outputs_, processes_);
  Points hints = inner ? inner->hints() : Points(posterior_.x().row(nearest[0]));
  const Points starts = dense::stacked(region_.box(hints.topRows(1)), region_.spread(4, random));
  if (objectives == 1) hints = dense::stacked(hints, find_steps(sides, starts, runs));
  if (!goal.target.explore) steps_[0] = steps_[2];
  criterion_ = constrained(std::move(inner), objectives, processes_, std::move(sides), hints);
}

// The first start that gains anything gives the step. It returns the optima from every start.
// `kept` are the runs that keep the limits.
Points Planner::find_steps(const std::vector<Side>& sides, const Points& starts,
                           const Points& kept) {
  std::vector<Surface> surfaces;
  surfaces.reserve(sides.size());
  for (const Side& side : sides) surfaces.push_back(surface_of(side, processes_[side.process]));
  const Vector values = means(kept);
  const double best = kept.rows() > 0
                          ? values.minCoeff() - 1e-6 * (values.maxCoeff() - values.minCoeff())
                          : HUGE_VAL;
  Points all(0, starts.cols());
  for (const auto& start : starts.rowwise()) {
    Vector point = start;
    for (const Index caution : {0, 1}) {
      const Within found =
          least_within(surface_of(processes_[0]), surfaces, static_cast<double>(caution), region_,
                       point, posterior_.model().problem().options.minimiser);
      point = found.point;
      all = dense::stacked(all, region_.place(point.transpose()));
      if (found.excess == 0 && found.value < best && steps_[1 + caution].rows() == 0)
        steps_[1 + caution] = all.bottomRows(1);
    }
  }
  return all;
}

std::vector<Moments> Planner::moments(const PointsRef& x, const Execution& execution) const {
  std::vector<Moments> all;
  all.reserve(processes_.size());
  for (const Process& process : processes_) all.push_back(process.at(x, execution));
  return all;
}

double Planner::log_gain(const Vector& x, Vector& gradient) const {
  std::vector<Moments> by;
  const double value = criterion_->log_gain(moments(x.transpose()), &by)[0];
  gradient.setZero(x.size());
  for (std::size_t p = 0; p < by.size(); ++p)
    gradient += processes_[p].gradient(x, by[p].mean[0], by[p].features.transpose());
  return value;
}

Vector Planner::variances(const std::vector<Moments>& at) const {
  return dense::row_squares(at[0].features).array() + processes_[0].unshared() + least_gain;
}

void Planner::plan(const Points& x, double share, std::vector<Moments>& others) {
  const std::vector<Moments> at = moments(x);
  std::vector<Conditioning> changes;
  for (std::size_t p = 0; p < at.size(); ++p) {
    const double shared = at[p].features.squaredNorm();
    const Conditioning& change = changes.emplace_back(
        at[p].features.transpose(), (shared * (1 - share) + processes_[p].unshared()) / share);
    change.apply(processes_[p].errors.root);
    change.apply(others[p].features);
  }
  criterion_->plan(at, changes);
}

}  // namespace bayeschaos
