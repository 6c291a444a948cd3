// From draws of the parts to the members of a mixture.
#include <algorithm>
#include <utility>

#include "kernels/chaos.hpp"
#include "kernels/gated.hpp"
#include "noise/learned_noise.hpp"
#include "posterior/group.hpp"
#include "posterior/linearised.hpp"
#include "support/message.hpp"
#include "support/parallel.hpp"

namespace bayeschaos {
namespace {

// Whether an average of the output is anything but a product of averages in each coordinate.
bool is_tangled(const Problem& problem, const GroupState& state, const Inherited* belief) {
  const auto mapped = [](const std::shared_ptr<const Kernel>& kernel) {
    const auto* chaos = dynamic_cast<const ChaosKernel*>(kernel.get());
    return (chaos != nullptr && !chaos->map().identity()) || kernel->tag() == GatedKernel::name;
  };
  const auto any_mapped = [&](const Parts& parts) {
    return std::any_of(parts.kernels.begin(), parts.kernels.end(), mapped);
  };
  return state.scale.warped() || problem.options.ridge ||
         std::any_of(state.draws.begin(), state.draws.end(), any_mapped) ||
         (belief != nullptr && !belief->errors.basis.combinations().empty());
}

// The group with no members yet. Gives `waiting` the observations that it is still without.
Group prepare(const Problem& problem, GroupState state, const Inheritance& inheritance,
              std::vector<Observation>& waiting) {
  MergedRuns runs(problem, state.outputs, state.doubted, &state.scale.warps);
  ObservationSet observed(problem, state.outputs[0]);
  const bool constant = state.scale.unit.maxCoeff() == 0;
  const auto belief =
      constant ? nullptr : inheritance.belief(state.outputs[0], state.scale.curved());
  if (belief && problem.prior_is_given()) state.scale.offset[0] = belief->centre;
  if (!observed.others.empty() && is_tangled(problem, state, belief.get()) &&
      observed.can_wait(MergedRuns(problem, state.outputs).sites))
    waiting = std::exchange(observed.others, {});
  require(!state.scale.curved() || observed.others.empty(), "a warp is out of place");
  require(!runs.learns_noise ||
              std::all_of(state.draws.begin(), state.draws.end(),
                          [](const Parts& parts) { return parts.noise<LearnedNoise>(); }),
          "a draw lacks the noise");
  Sites sites = runs.sites;
  if (constant) sites.slopes.resize(0, 0);
  auto data = std::make_shared<Data>(problem.inputs, std::move(sites),
                                     constant ? std::vector<Observation>() : observed.all());
  require(data->rows.size() > 0, "an output has nothing to be fitted to");
  attach(data->rows, belief);
  // The user's prior has a unit whatever the runs are.
  const bool plain_prior = problem.options.prior && data->rows.size() == runs.sites.size();
  for (Index k = 0; k < state.scale.unit.size(); ++k)
    runs.constant[k] = runs.constant[k] && (state.scale.unit[k] == 0 || plain_prior);
  Mixed mixed(*data, state.outputs, state.scale);
  return {std::move(state), std::move(runs), std::move(data), mixed.map, std::move(mixed.seen), {}};
}

Scale scale_of(const Component& component, const Given& given, const Seen& seen, double count) {
  const Index columns = seen.values.cols();
  if (!given.parts.relative) return {Matrix::Identity(columns, columns), 0};
  Matrix squares = component.solution().misfit().topLeftCorner(columns, columns);
  dense::add_gram(squares, 1 / count, dense::stacked(seen.values, seen.deviations).transpose());
  if (seen.deviations.rows() > 0)
    dense::add_gram(
        squares, 1,
        Matrix(given.errors.repeat_variance.array().rsqrt().matrix().asDiagonal() * seen.deviations)
            .transpose());
  std::optional<Matrix> root = dense::semidefinite_root(squares);
  if (!root) throw NumericalError("the outputs' covariance is not positive");
  return {std::move(*root), scale_freedom(count)};
}

// Member k of every group.
std::vector<Member> members_at(const Problem& problem, const std::vector<Group>& groups,
                               const std::vector<std::optional<Linearised>>& linearised, Index k,
                               const Execution& execution) {
  const bool two_scales = std::any_of(groups.begin(), groups.end(), [&](const Group& group) {
    return group.state.draws[k].scale.has_value();
  });
  std::vector<Given> outputs;
  std::vector<Member> members;
  std::vector<Seen> seen;
  for (std::size_t q = 0; q < groups.size(); ++q) {
    const Group& group = groups[q];
    const Parts& parts = group.state.draws[k];
    const std::optional<Mixed> own =
        parts.scale ? std::optional<Mixed>({*group.data, group.state.outputs, *parts.scale})
                    : std::nullopt;
    members.push_back({nullptr, own ? own->map : group.map, {}});
    Given& given =
        outputs.emplace_back(parts, group.data, seen.emplace_back(own ? own->seen : group.seen));
    if (two_scales) {
      given.values.conservativeResize(Eigen::NoChange, given.values.cols() + group.columns());
      given.values.rightCols(group.columns()) = group.seen.values;
    }
    if (const std::optional<Linearised>& more = linearised[q]) more->add_to(given, k);
  }
  const std::shared_ptr<const Solution> solution =
      solve(std::move(outputs), problem.options.prior.has_value(), execution);
  for (std::size_t q = 0; q < groups.size(); ++q) {
    members[q].component = std::make_shared<const Component>(solution, static_cast<Index>(q));
    members[q].scale = scale_of(*members[q].component, solution->system().outputs[q], seen[q],
                                groups[q].data->count());
  }
  return members;
}

void fill_members(const Problem& problem, std::vector<Group>& groups,
                  const std::vector<std::optional<Linearised>>& linearised,
                  const Execution& execution) {
  const auto count = static_cast<Index>(groups[0].state.draws.size());
  std::vector<std::vector<Member>> members(count);
  parallel_for(count, execution, [&](Index k) {
    members[k] =
        members_at(problem, groups, linearised, k, execution.shared_among(static_cast<int>(count)));
  });
  for (std::size_t q = 0; q < groups.size(); ++q) {
    groups[q].members.resize(count);
    for (Index k = 0; k < count; ++k) groups[q].members[k] = members[k][q];
  }
}

// The user's prior has no remainder, so exact rows that it cannot fit would give a wrong answer
// with no error bar.
void check_exact_rows(const Group& group) {
  const Component& component = *group.members[0].component;
  const Given& given = component.solution().system().outputs[0];
  if (given.errors.variance.minCoeff() > 0) return;
  const Vector misses =
      (given.rows->of(component.basis(), component.mean()) - given.values).cwiseAbs();
  Index row = 0;
  const double worst = (given.errors.variance.array() == 0).select(misses, 0).maxCoeff(&row);
  const double size = given.values.cwiseAbs().maxCoeff() +
                      std::abs(group.state.scale.offset[0] / group.state.scale.unit[0]);
  if (worst <= 1e-6 * (given.values.maxCoeff() - given.values.minCoeff()) +
                   1e-9 * (size + component.mean().norm()))
    return;
  require(given.rows->size() == group.runs.sites.size(),
          "no polynomial of this basis and prior meets every exact run and observation. Give their "
          "noise, raise the degree, or use the default prior");
  const std::vector<Index>& rows = group.runs.site_of_row;
  throw RowError(std::find(rows.begin(), rows.end(), row) - rows.begin(),
                 text("no polynomial of this basis and prior passes through every exact run; this "
                      "one is missed by ",
                      worst * group.state.scale.unit[0],
                      ". Give the noise, learn it, raise the degree, or use the default prior"));
}

}  // namespace

std::vector<Group> condition(const Problem& problem, std::vector<GroupState> states,
                             const Inheritance& inheritance, const Execution& execution) {
  std::vector<Group> groups;
  std::vector<std::vector<Observation>> waiting(states.size());
  for (std::size_t q = 0; q < states.size(); ++q) {
    const auto chained = [&](const Parts& parts) {
      return static_cast<std::size_t>(parts.loadings.size()) == q;
    };
    require(std::all_of(states[q].draws.begin(), states[q].draws.end(), chained) &&
                (q == 0 || states[q].draws.size() == groups[0].state.draws.size()),
            "the outputs of a joint fit do not suit each other");
    groups.push_back(prepare(problem, std::move(states[q]), inheritance, waiting[q]));
  }
  std::vector<std::optional<Linearised>> linearised(groups.size());
  fill_members(problem, groups, linearised, execution);
  bool again = false;
  for (std::size_t q = 0; q < groups.size(); ++q) {
    if (waiting[q].empty()) continue;
    linearised[q].emplace(problem, groups[q], std::move(waiting[q]), execution);
    again = true;
  }
  if (again) fill_members(problem, groups, linearised, execution);
  if (problem.options.prior) check_exact_rows(groups[0]);
  return groups;
}

}  // namespace bayeschaos
