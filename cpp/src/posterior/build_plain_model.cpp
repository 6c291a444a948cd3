// The way of a plain fit: outputs are put into groups, and each is learned, conditioned and
// compressed.
#include <algorithm>
#include <deque>
#include <map>

#include "infer/equation.hpp"
#include "noise/gradient_error.hpp"
#include "noise/learned_noise.hpp"
#include "posterior/borrowing.hpp"
#include "posterior/breaks.hpp"
#include "posterior/inherit.hpp"
#include "posterior/model.hpp"
#include "posterior/shortlist.hpp"
#include "posterior/spread.hpp"
#include "support/message.hpp"
#include "support/order.hpp"

namespace bayeschaos {
namespace {

// Many outputs under a fixed basis, or on their own scale, are one group. Its one covariance of the
// runs allows no known noise and no chosen prior. So are many angles, which no field takes.
std::vector<std::vector<Index>> partition(const Problem& problem) {
  const Index own = problem.latent_groups.empty() ? problem.y.cols() : problem.latent_groups[0][0];
  if (own > Problem::few_outputs && problem.latent_groups.empty() && problem.may_share() &&
      (!problem.may_warp() || problem.periodic_outputs() > Problem::few_outputs))
    return {natural_order(own)};
  require(own <= Problem::max_apart,
          "with known noise, a chosen prior or more than runs, each output is fitted apart, and "
          "the limit is ",
          Problem::max_apart,
          " outputs; for a field, give runs alone, learn the noise and use the default prior");
  std::vector<std::vector<Index>> groups;
  groups.reserve(problem.y.cols());
  for (Index output = 0; output < own; ++output) groups.push_back({output});
  groups.insert(groups.end(), problem.latent_groups.begin(), problem.latent_groups.end());
  return groups;
}

// The places of the groups that are learned together. In a coregional fit that is all that vary, by
// falling `rank`.
std::vector<std::vector<Index>> tasks_of(const Problem& problem, const std::vector<bool>& constant,
                                         const Vector& rank) {
  std::vector<std::vector<Index>> tasks;
  std::vector<Index> chain;
  for (const Index k :
       problem.options.coregional ? falling_order(rank) : natural_order(rank.size()))
    (problem.options.coregional && !constant[k] ? chain : tasks.emplace_back()).push_back(k);
  if (!chain.empty()) tasks.push_back(std::move(chain));
  return tasks;
}

// Parts cannot be held for noise, variation, gradients, bounds or values that they have never seen.
bool can_hold(const Subject& subject, const Group& group, Index place) {
  const GroupState& state = group.state;
  const Parts& first = state.draws[0];
  const MergedRuns runs(subject.problem, subject.outputs, state.doubted);
  if (subject.is_constant() != (state.scale.unit.maxCoeff() == 0) ||
      runs.repeats_disagree != group.runs.repeats_disagree || first.loadings.size() != place)
    return false;
  if (subject.is_constant()) return true;
  // A new run may change the turns.
  if (subject.problem.wrapped.size() > 0) return false;
  if ((runs.sites.slope_count() > 0) != (first.noise<GradientError>() != nullptr)) return false;
  if (first.relative && (subject.rows() > subject.runs.sites.size() || runs.sites.censored.any() ||
                         (runs.sites.known_variance.array() > 0).any()))
    return false;
  for (Index k = 0; k < group.size(); ++k) {
    const Range held = state.scale.warp(k).bounds;
    const Range now = runs.bounds[k].bounds;
    if ((state.scale.unit[k] == 0 && !runs.constant[k]) || held.lowest != now.lowest ||
        held.highest != now.highest)
      return false;
    const auto covers = [&](const Parts& parts) {
      const Warp warp = (parts.scale ? *parts.scale : state.scale).warp(k);
      return warp.covers(runs.sites.y.col(k)) || !warp.covers(group.runs.sites.y.col(k));
    };
    if (state.scale.curved() &&
        !(subject.waits && std::all_of(state.draws.begin(), state.draws.end(), covers)))
      return false;
  }
  return true;
}

// A new run may lie on the wrong side of a boundary that was drawn. Such a draw misses it by far,
// and is dropped. There is no state if too many are.
std::optional<GroupState> held_state(const Problem& problem, const Group& group) {
  if (breaks_of(group).empty()) return group.state;
  std::vector<Index> rows;
  for (auto row = static_cast<Index>(group.runs.site_of_row.size()); row < problem.x.rows();
       ++row) {
    if (!problem.y(row, group.state.outputs).hasNaN()) rows.push_back(row);
  }
  if (problem.fused() || problem.options.coregional) return std::nullopt;
  if (rows.empty()) return group.state;
  const Rows points(problem.inputs, problem.x(rows, Eigen::indexing::all));
  Matrix values = problem.y(rows, group.state.outputs);
  for (Index k = 0; k < values.cols(); ++k)
    values.col(k) = WarpedValues(group.state.scale.warp(k), values.col(k)).z;
  GroupState state = group.state;
  state.draws.clear();
  FeatureCache cache;
  for (std::size_t k = 0; k < group.members.size(); ++k) {
    const MemberSpread own(group, group.members[k], points, values, natural_order(group.size()),
                           cache);
    if ((own.gaps <= 25 * own.variances).all()) state.draws.push_back(group.state.draws[k]);
  }
  if (state.draws.size() < std::max<std::size_t>(group.members.size() / 2, 4)) return std::nullopt;
  return state;
}

// A warp takes the mean of a few runs for their median. For a random simulator the gap between the
// two must be small beside what the runs can show, or `predict` would not be of the mean.
bool misses_the_mean(const Problem& problem, const Group& group) {
  if (!group.runs.random || !group.state.scale.curved() || group.size() > 1 ||
      problem.is_latent(group.state.outputs[0]))
    return false;
  const Sites& sites = group.runs.sites;
  double sum = 0;
  for (std::size_t k = 0; k < group.members.size(); ++k) {
    const Member& member = group.members[k];
    const Warp warp = member.map->scale.warp(0).unbounded();
    const Vector stds =
        (member.scale.expectation() * member.scale.squares(member.map->loadings)[0] *
         group.state.draws[k].noise<LearnedNoise>()->at(sites.places).cwiseQuotient(sites.repeats))
            .cwiseSqrt();
    for (Index site = 0; site < sites.size(); ++site) {
      const double z = warp.fitted(sites.y(site, 0));
      sum += warp.derivative(z, 2) * stds[site] / (2 * warp.slope(z));
    }
  }
  return std::abs(sum) > 1.5 * static_cast<double>(group.members.size()) * std::sqrt(sites.size());
}

void confine(const Problem& problem, GroupState& state) {
  const std::vector<Warp> bounds = MergedRuns(problem, state.outputs, state.doubted).bounds;
  state.scale.confine(bounds);
  for (Parts& parts : state.draws) {
    if (parts.scale) parts.scale->confine(bounds);
  }
}

void condition_task(const Problem& problem, const std::vector<Index>& places,
                    std::vector<GroupState> states, const Inheritance& inheritance,
                    const Execution& execution, std::map<Index, Group>& groups) {
  std::vector<Group> made = condition(problem, std::move(states), inheritance, execution);
  for (std::size_t k = 0; k < made.size(); ++k)
    groups.insert_or_assign(places[k], std::move(made[k]));
}

std::vector<Group> in_order(std::map<Index, Group> groups) {
  std::vector<Group> all;
  all.reserve(groups.size());
  for (auto& entry : groups) all.push_back(std::move(entry.second));
  return all;
}

}  // namespace

std::vector<Group> condition_groups(const Problem& problem, std::vector<GroupState> states,
                                    const Execution& execution) {
  const Inheritance inheritance = inheritance_of(problem, execution);
  std::vector<bool> constant;
  Vector rank(states.size());
  for (const GroupState& state : states) {
    rank[static_cast<Index>(constant.size())] =
        -static_cast<double>(state.draws[0].loadings.size());
    constant.push_back(state.scale.unit.maxCoeff() == 0);
  }
  std::map<Index, Group> groups;
  for (const std::vector<Index>& places : tasks_of(problem, constant, rank)) {
    std::vector<GroupState> own;
    own.reserve(places.size());
    for (const Index k : places) own.push_back(std::move(states[k]));
    condition_task(problem, places, std::move(own), inheritance, execution, groups);
  }
  return in_order(std::move(groups));
}

std::shared_ptr<const Model> build_plain_model(Problem problem, const Model* before,
                                               const Execution& execution) {
  problem.check_has_values(natural_order(problem.y.cols()));
  const std::vector<std::vector<Index>> sets = partition(problem);
  // The groups that can be held come first. The last of a field's may have grown.
  const auto earlier = [&](std::size_t k) {
    const bool same = before != nullptr && k < before->groups().size() &&
                      before->groups()[k].state.outputs == sets[k];
    return same ? &before->groups()[k] : nullptr;
  };
  const Inheritance inheritance = inheritance_of(problem, execution);
  std::deque<Subject> subjects;
  std::vector<bool> constant;
  Vector rank(sets.size());
  for (const std::vector<Index>& outputs : sets) {
    const Subject& subject = subjects.emplace_back(problem, outputs, inheritance);
    // Each output draws on those that are better known, in the order that a held fit has.
    const std::size_t k = constant.size();
    rank[static_cast<Index>(k)] = static_cast<double>(
        earlier(k) != nullptr ? -earlier(k)->state.draws[0].loadings.size() : subject.rows());
    constant.push_back(subject.is_constant());
  }
  const std::vector<std::vector<Index>> tasks = tasks_of(problem, constant, rank);
  std::map<Index, Group> groups;
  for (std::size_t t = 0; t < tasks.size(); ++t) {
    const auto progress = [&](double done) {
      execution.report((static_cast<double>(t) + 0.95 * done) / static_cast<double>(tasks.size()));
    };
    std::vector<const Subject*> own;
    std::vector<GroupState> states;
    for (const Index k : tasks[t]) {
      if (earlier(k) != nullptr &&
          can_hold(subjects[k], *earlier(k), static_cast<Index>(own.size()))) {
        if (std::optional<GroupState> state = held_state(problem, *earlier(k)))
          states.push_back(std::move(*state));
      }
      own.push_back(&subjects[k]);
    }
    const auto learned = [&] {
      std::vector<GroupState> found =
          learn(own, {problem.options.minimiser, problem.options.seed, execution, progress});
      for (GroupState& state : found) confine(problem, state);
      return found;
    };
    const bool held = states.size() == own.size();
    condition_task(problem, tasks[t], held ? std::move(states) : learned(), inheritance, execution,
                   groups);
    bool again = false;
    for (const Index k : tasks[t]) {
      subjects[k].keeps_scale = !held && misses_the_mean(problem, groups.at(k));
      again = again || subjects[k].keeps_scale;
    }
    if (again) condition_task(problem, tasks[t], learned(), inheritance, execution, groups);
  }
  std::vector<Group> all = in_order(std::move(groups));
  if (before == nullptr) borrow_among(problem, inheritance, all, execution);
  std::vector<FunctionPart> parts;
  for (std::size_t k = 0; k < all.size(); ++k) {
    const FunctionPart& part = parts.emplace_back(predictor_of(problem, all[k], execution));
    all[k].state.shortlist = shortlist_of(all[k], part, execution);
    if (subjects[k].is_equation())
      check_equation(problem, sets[k][0], Function({part}).polynomial(sets[k][0]),
                     all[k].state.scale.unit[0], execution);
  }
  execution.report(1);
  return std::make_shared<const Model>(std::move(problem), std::move(all), std::move(parts));
}

}  // namespace bayeschaos
