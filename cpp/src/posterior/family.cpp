#include "posterior/family.hpp"

#include <algorithm>
#include <utility>

#include "basis/directions.hpp"
#include "fusion/joint_space.hpp"
#include "posterior/equation.hpp"
#include "support/message.hpp"
#include "support/order.hpp"

namespace bayeschaos {
namespace {

// Past about this many rows the hyperparameters are pinned down, and more only cost time.
constexpr Index learning_rows = 600;

// Levels::add_unseen takes a spectrum that sums to 1.
void add_unseen(const Levels& levels, Spectrum& spectrum, bool free_basis, std::size_t draw,
                std::size_t count, Random& random) {
  const double total = spectrum.total();
  if (!(total > 0)) return;
  spectrum.main /= total;
  spectrum.interaction /= total;
  levels.add_unseen(spectrum, free_basis, draw, count, random);
  spectrum.main *= total;
  spectrum.interaction *= total;
}

}  // namespace

Family::Family(const Study& study, std::vector<FusedOutput> outputs)
    : study_(study), outputs_(std::move(outputs)) {
  const FitOptions& options = study.options;
  if (options.prior || (options.cheaper && !options.cheaper->discrepancy)) return;
  source_ = {study.inputs, options.smoothness, options.ridge,
             study.basis ? study.basis->terms() : options.terms};
}

// Each member holds every row of every weight.
Index Family::member_count() const {
  Index rows = 0;
  for (const FusedOutput& output : outputs_) rows += output.rows();
  const Index terms = study_.options.terms ? study_.options.terms->size() : listed_terms(rows);
  const auto weights =
      static_cast<Index>(outputs_.size()) * (terms + (outputs_[0].inherited() ? 1000 : 0));
  const bool dear = source_ && (source_->learns_directions() || source_->smoothness);
  return std::clamp<Index>(40'000'000 / (rows * weights), 4, dear ? 24 : 48);
}

void Family::check_enough() const {
  for (const FusedOutput& output : outputs_) {
    const std::string& name = study_.options.labels.outputs[output.output()];
    const Index needed = output.inherited() ? 1 : 3;
    require(output.rows() >= needed, "the fit of '", name, "' needs at least ", needed,
            " distinct runs, gradient entries or observations, and has ", output.rows());
    const Sites& sites = output.runs().sites;
    require((sites.slopes.array() == 0).count() < 12 || (sites.slopes.array().abs() > 0).any() ||
                output.runs().constant[0],
            "every gradient of '", name,
            "' is 0, although it varies; mark those that were not computed with NaN");
    // With fewer, some direction always puts the runs on a smooth curve.
    const Index unknowns =
        source_ && source_->learns_directions() ? source_->size() * study_.inputs.size() : 0;
    require(unknowns == 0 || output.rows() >= unknowns + 5, "learning a ridge of ", unknowns,
            " numbers needs at least ", unknowns + 5, " runs or gradient entries, and '", name,
            "' has ", output.rows());
  }
}

struct Family::Setting {
  std::vector<Index> chain;
  std::vector<GroupState>
      states;  // In the order of the outputs; the rest are in that of the chain.
  std::vector<OutputPlan> plans;
  std::vector<Levels> levels;
  JointProblem problem;
};

Family::Setting Family::setting(const Function* guide, const Execution& execution) const {
  check_enough();
  // Each output draws on the own parts of those that are better known.
  const auto size = static_cast<Index>(outputs_.size());
  const std::vector<Index> chain = falling_order(
      Vector::NullaryExpr(size, [&](Index q) { return static_cast<double>(outputs_[q].rows()); }));
  std::vector<GroupState> states(size);
  std::vector<OutputPlan> plans;
  std::vector<Facts> facts;
  std::vector<Levels> levels;
  for (const Index q : chain) {
    const FusedOutput& output = outputs_[q];
    states[q] = output.first_state();
    const int degree =
        output.is_equation() ? pilot_solution(study_.inputs, output, states[q], execution) : 0;
    OutputPlan& plan = plans.emplace_back(output.plan(states[q], source()));
    plan.equation_degree = degree;
    plan.earlier = static_cast<Index>(facts.size());
    const bool on_levels =
        source_ && !source_->smoothness && !source_->ridge && !output.has_functionals();
    plan.unknowns.interactions =
        !levels
             .emplace_back(study_.inputs,
                           on_levels ? output.runs().sites.x : Points(0, study_.inputs.size()))
             .one_at_a_time();
    if (guide != nullptr && source_)
      plan.first_directions =
          leading_directions(guide->polynomial(output.output()), source_->size());
    facts.push_back(output.facts(states[q], learning_rows / size, execution));
  }
  return {
      chain, std::move(states), std::move(plans), std::move(levels), {source(), std::move(facts)}};
}

double Family::mode_energy(const Learner& learner) const {
  const Setting all = setting(nullptr, learner.execution);
  const JointSpace space(all.problem, all.plans, all.levels);
  double energy = Search(space, space.starts(), learner).modes[0].energy;
  const GroupState& state = all.states[0];
  const Facts& facts = all.problem.facts[0];
  const auto log_stretch = [&](Index site) {
    return std::log(state.unit[0] *
                    state.warp.slope(state.offset[0] + state.unit[0] * facts.sites.y(site, 0)));
  };
  for (Index site = 0; site < facts.sites.size(); ++site) energy += log_stretch(site);
  for (const Index site : facts.slope_sites) energy += log_stretch(site);
  return energy;
}

std::vector<GroupState> Family::learn(const Function* guide, const Learner& learner) const {
  const auto size = static_cast<Index>(outputs_.size());
  auto [chain, states, plans, levels, problem] = setting(guide, learner.execution);
  const JointSpace first(problem, plans, levels);
  if (!source_ && !plans[0].slopes && !plans[0].unknowns.noise) {
    states[0].draws = first.decode(Vector::Zero(first.size()));
    return states;
  }
  const Search<JointSpace> search = settle(first, first.free_degrees(), learner);
  const JointSpace& space = search.space;
  const Samples samples = sample_from(search, sampler_budget(space.cost()), learner);
  const std::vector<Index> kept = thin(samples.points.cols(), member_count());
  Random random(learner.seed, Stream::unseen);
  for (std::size_t k = 0; k < kept.size(); ++k) {
    std::vector<Hyperparameters> hypers = space.decode(samples.points.col(kept[k]));
    for (Index c = 0; c < size; ++c) {
      if (levels[c].any_few() || levels[c].one_at_a_time())
        add_unseen(levels[c], hypers[c].spectrum, space.free_degrees(), k, kept.size(), random);
      states[chain[c]].draws.push_back(std::move(hypers[c]));
      states[chain[c]].convergence = samples.convergence;
    }
  }
  return states;
}

std::vector<Group> Family::condition(std::vector<GroupState> states,
                                     const Execution& execution) const {
  const auto size = static_cast<Index>(outputs_.size());
  const auto count = static_cast<Index>(states[0].draws.size());
  std::vector<Index> chain(size, -1);
  std::vector<Facts> facts;
  std::vector<Group> groups;
  for (Index q = 0; q < size; ++q) {
    const GroupState& state = states[q];
    const Index place = fused_of(state.draws[0]).loadings.size();
    require(place < size && chain[place] < 0 && static_cast<Index>(state.draws.size()) == count,
            "the outputs of a joint fit do not suit each other");
    require(outputs_[q].rows() > 0 && (source_ || outputs_[q].inherited()),
            "an output has nothing to be fitted to");
    chain[place] = q;
    facts.push_back(outputs_[q].facts(state, std::nullopt, execution));
    const auto map = std::make_shared<const OutputMap>(
        OutputMap{state.outputs, state.offset, state.unit, state.warp});
    groups.push_back({std::move(states[q]), outputs_[q].runs(), map, facts[q].sites,
                      std::vector<Member>(count), outputs_[q].inherited()});
    groups[q].runs.constant = {false};
  }
  parallel_for(count, execution, [&](Index k) {
    std::vector<JointOutput> outputs;
    std::vector<Hyperparameters> hypers;
    for (const Index q : chain) {
      outputs.push_back({&facts[q], groups[q].inherited.get(), groups[q].state.unit[0]});
      hypers.push_back(groups[q].state.draws[k]);
    }
    const auto joint = std::make_shared<const JointPosterior>(
        source(), outputs, hypers, study_.options.prior.has_value(),
        execution.shared_among(static_cast<int>(count)));
    for (Index c = 0; c < size; ++c) {
      Member& member = groups[chain[c]].members[k];
      member = {joint_component(joint, c), {Matrix::Ones(1, 1), 0}};
      if (study_.options.cheaper) member.cheaper_scale = joint->cheaper_scale(c);
    }
  });
  return groups;
}

}  // namespace bayeschaos
