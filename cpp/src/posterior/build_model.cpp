#include <algorithm>
#include <iterator>
#include <utility>

#include "posterior/equation.hpp"
#include "posterior/family.hpp"
#include "posterior/limits.hpp"
#include "posterior/model.hpp"
#include "support/message.hpp"
#include "support/order.hpp"

namespace bayeschaos {
namespace {

// A field shares one covariance of the runs, which known noise and a chosen prior do not allow.
std::vector<std::vector<Index>> partition(const Study& study) {
  constexpr Index few = 16;
  constexpr Index most_apart = 200;
  const std::vector<Index> all = natural_order(study.y.cols());
  const FitOptions& options = study.options;
  if (study.y.cols() > few && options.noise.kind != Noise::Kind::known && !options.prior &&
      !options.sparse && !study.fused())
    return {all};
  require(study.y.cols() <= most_apart,
          "with known noise, a chosen prior or more than runs, each output is fitted apart, and "
          "the limit is ",
          most_apart,
          " outputs; for a field, give runs alone, learn the noise and use the default prior");
  std::vector<std::vector<Index>> groups;
  groups.reserve(all.size());
  for (const Index output : all) groups.push_back({output});
  return groups;
}

// Hyperparameters cannot be held for noise, variation or gradients that they have never seen.
bool can_hold(const Study& study, const Group& group, bool fused) {
  const MergedRuns runs(study, group.state.outputs);
  if (fused != group.state.fused() || runs.repeats_disagree != group.runs.repeats_disagree)
    return false;
  const Warp& warp = group.state.warp;
  if (!warp.identity() && !(study.may_warp() && warp.covers(runs.sites.y))) return false;
  if (!within_limits(study.inputs, runs.sites.x, group.state.draws[0])) return false;
  if (fused) return (runs.sites.slopes.size() > 0) == (group.sites.slopes.size() > 0);
  return study.options.prior || runs.constant == group.runs.constant;
}

// Groups that are learned together, by their places among all. Without outputs to fuse, it is one
// plain group.
struct Task {
  std::vector<std::size_t> places;
  std::vector<FusedOutput> outputs;
};

// `is_fused` is asked of each output of a fused study, with its group's place.
template <class IsFused>
std::vector<Task> tasks_of(const Study& study, const std::vector<std::vector<Index>>& sets,
                           const IsFused& is_fused, const Execution& execution) {
  std::vector<Task> tasks;
  Task joint;
  for (std::size_t k = 0; k < sets.size(); ++k) {
    std::optional<FusedOutput> output;
    if (study.fused()) output.emplace(study, sets[k][0], execution);
    const bool fused = output && is_fused(*output, k);
    Task& task = fused && study.options.coregional ? joint : tasks.emplace_back();
    task.places.push_back(k);
    if (fused) task.outputs.push_back(std::move(*output));
  }
  if (!joint.places.empty()) tasks.push_back(std::move(joint));
  return tasks;
}

// `plain_before` may be null; see condition_group.
void condition_task(const Study& study, Task task, std::vector<GroupState> states,
                    const Group* plain_before, const Execution& execution,
                    std::map<std::size_t, Group>& groups) {
  if (task.outputs.empty()) {
    groups.emplace(task.places[0],
                   condition_group(study, std::move(states[0]), plain_before, execution));
    return;
  }
  for (std::size_t k = 0; k < states.size(); ++k)
    task.outputs[k].set_warp(states[k].warp, execution);
  std::vector<Group> made =
      Family(study, std::move(task.outputs)).condition(std::move(states), execution);
  for (std::size_t k = 0; k < made.size(); ++k) groups.emplace(task.places[k], std::move(made[k]));
}

std::vector<Group> in_order(std::map<std::size_t, Group> groups) {
  std::vector<Group> all;
  all.reserve(groups.size());
  for (auto& entry : groups) all.push_back(std::move(entry.second));
  return all;
}

// A cheaper simulator's ridge part is in its inputs' standard variables, which ours must then be.
bool carries_over(const Inputs& inputs, const Cheaper& cheaper) {
  const std::vector<Group>& groups = cheaper.posterior.model().groups();
  if (std::none_of(groups.begin(), groups.end(),
                   [](const Group& group) { return group.state.directions() > 0; }))
    return true;
  const Inputs& theirs = cheaper.posterior.inputs();
  Index twins = 0;
  for (Index k = 0; k < theirs.size(); ++k) {
    for (Index i = 0; i < inputs.size(); ++i)
      twins += inputs.name(i) == theirs.name(k) && inputs.law(i) == theirs.law(k) ? 1 : 0;
  }
  return twins == theirs.size() && cheaper.subspace.size() == 0;
}

// A ridge's directions are sought from those of a fit without it.
std::optional<Function> guide_of(const Study& study, const Execution& execution) {
  if (!study.options.ridge || study.options.ridge->learned == 0) return std::nullopt;
  FitOptions options = study.options;
  options.transform = false;
  options.ridge.reset();
  options.terms.reset();
  options.smoothness.reset();
  return build_model({study.inputs, study.x, study.y, std::move(options)}, nullptr, execution, 0.5)
      ->mean_function();
}

}  // namespace

std::vector<Group> condition_groups(const Study& study, std::vector<GroupState> states,
                                    const Execution& execution) {
  std::vector<std::vector<Index>> sets;
  sets.reserve(states.size());
  for (const GroupState& state : states) sets.push_back(state.outputs);
  std::map<std::size_t, Group> groups;
  for (Task& task : tasks_of(
           study, sets, [&](const FusedOutput&, std::size_t k) { return states[k].fused(); },
           execution)) {
    std::vector<GroupState> own;
    own.reserve(task.places.size());
    for (const std::size_t k : task.places) own.push_back(std::move(states[k]));
    condition_task(study, std::move(task), std::move(own), nullptr, execution, groups);
  }
  return in_order(std::move(groups));
}

std::shared_ptr<const Model> build_model(Study study, const Model* before,
                                         const Execution& execution, double progress_share) {
  const std::vector<std::vector<Index>> sets = partition(study);
  std::optional<Cheaper>& cheaper = study.options.cheaper;
  if (cheaper && !carries_over(study.inputs, *cheaper))
    cheaper->posterior = cheaper->posterior.untransformed(execution);
  if (cheaper && !study.untransformed_cheaper && cheaper->posterior.model().warped())
    study.untransformed_cheaper = cheaper->posterior.untransformed(execution);
  if (before != nullptr && before->partition() != sets) before = nullptr;
  std::vector<Task> tasks = tasks_of(
      study, sets, [](const FusedOutput& output, std::size_t) { return !output.is_plain(); },
      execution);
  const auto holds = [&](const Task& task) {
    return before != nullptr &&
           std::all_of(task.places.begin(), task.places.end(), [&](std::size_t k) {
             return can_hold(study, before->groups()[k], !task.outputs.empty());
           });
  };
  const std::optional<Function> guide =
      std::all_of(tasks.begin(), tasks.end(), holds) ? std::nullopt : guide_of(study, execution);
  std::map<std::size_t, Group> groups;
  for (std::size_t t = 0; t < tasks.size(); ++t) {
    const auto progress = [&](double done) {
      const double share =
          (static_cast<double>(t) + 0.95 * done) / static_cast<double>(tasks.size());
      execution.report(progress_share * (guide ? (1 + share) / 2 : share));
    };
    const Learner learner{study.options.minimiser, study.options.seed, execution, progress};
    Task& task = tasks[t];
    const Group* held = holds(task) ? &before->groups()[task.places[0]] : nullptr;
    std::vector<GroupState> states;
    if (held != nullptr) {
      for (const std::size_t k : task.places) states.push_back(before->groups()[k].state);
    } else if (task.outputs.empty()) {
      states.push_back(learn_group(study, sets[task.places[0]], learner));
    } else {
      if (!study.options.coregional && !guide) choose_form(study, task.outputs[0], learner);
      states = Family(study, task.outputs).learn(guide ? &*guide : nullptr, learner);
    }
    condition_task(study, std::move(task), std::move(states), held, execution, groups);
  }
  std::vector<Group> all = in_order(std::move(groups));
  std::vector<FunctionPart> parts;
  parts.reserve(all.size());
  for (const Group& group : all) parts.push_back(mean_part(study, group, execution));
  for (std::size_t k = 0; k < all.size(); ++k) check_equation(study, all[k], parts[k], execution);
  execution.report(progress_share);
  return std::make_shared<const Model>(std::move(study), std::move(all), std::move(parts));
}

Posterior fit(const Inputs& inputs, const PointsRef& x, const Matrix& y, const FitOptions& options,
              const Execution& execution) {
  return Posterior(build_model(Study(inputs, x, y, options), nullptr, execution));
}

}  // namespace bayeschaos
