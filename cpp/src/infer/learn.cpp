#include "infer/learn.hpp"

#include <algorithm>

#include "infer/doubts.hpp"
#include "infer/relevance.hpp"
#include "kernels/spectrum_prior.hpp"
#include "kernels/terms.hpp"
#include "mixing/coregional.hpp"
#include "noise/learned_noise.hpp"
#include "support/message.hpp"
#include "support/order.hpp"

namespace bayeschaos {
namespace {

using Trainings = std::vector<std::shared_ptr<const Training>>;

constexpr double search_share = 0.3;  // of the progress bar

void check_enough(const Subject& subject) {
  const Problem& problem = subject.problem;
  const Sites& sites = subject.runs.sites;
  const std::string of = subject.outputs.size() == 1
                             ? " of '" + problem.options.labels.outputs[subject.outputs[0]] + "'"
                             : "";
  const auto needed =
      static_cast<Index>(subject.belief ? 1 : std::min(3.0, problem.possible_points()));
  const auto failed = problem.options.coregional ? 0
                                                 : std::count(subject.runs.site_of_row.begin(),
                                                              subject.runs.site_of_row.end(), -1);
  require(subject.rows() >= needed, "the fit", of, " needs at least ", needed,
          problem.fused() ? " distinct runs, gradient entries or observations"
                          : " distinct runs that did not fail",
          ", and has ", subject.rows(),
          failed > 0 ? text("; ", failed, " of ", problem.x.rows(), " failed (NaN)") : "");
  require((sites.slopes.array() == 0).count() < 12 || (sites.slopes.array().abs() > 0).any() ||
              subject.runs.constant[0],
          "every gradient", of,
          " is 0, although it varies; mark those that were not computed with NaN");
  require(!problem.options.prior || !subject.runs.learns_noise ||
              sites.y.maxCoeff() > sites.y.minCoeff() || sites.scatter.deviations.size() > 0,
          "noise cannot be learned from runs that are all equal");
  // With fewer, some direction always puts the runs on a smooth curve.
  const Index unknowns =
      problem.options.ridge ? problem.options.ridge->learned * problem.inputs.size() : 0;
  const Index direct = subject.rows() - static_cast<Index>(subject.observed.others.size());
  require(unknowns == 0 || direct >= unknowns + 5, "learning a ridge of ", unknowns,
          " numbers needs at least ", unknowns + 5, " runs or gradient entries, and the fit", of,
          " has ", direct);
  require(unknowns == 0 || subject.waits,
          "a ridge is learned from runs and gradients, and the other observations", of,
          " are too many beside them; give its directions");
}

// How many sites and rows the search and the sampler see, and how many sites the mode is then found
// again on. Past about a thousand the hyperparameters are pinned down, and more only cost time.
struct Budget {
  Budget(const Subject& subject, Index subjects) {
    const Problem& problem = subject.problem;
    const Index terms = problem.basis ? problem.basis->size() : 0;
    const Index all = subject.runs.sites.size();
    const bool values_only =
        subjects == 1 && subject.runs.sites.slope_count() == 0 && subject.observations().empty();
    rows = !values_only                                      ? 600 / subjects
           : problem.options.prior || problem.options.sparse ? all
           : terms > 2000                                    ? 1000
                                                             : std::max<Index>(1000, terms * 3 / 2);
    const Index few = std::max<Index>(200, 3 * problem.inputs.size());
    sites = values_only && !problem.basis && 4 * all > 5 * few ? few : rows;
  }

  Index sites;
  Index rows;
};

std::shared_ptr<const Sample> sample_of(const Subject& subject, Index sites, Index rows,
                                        std::vector<Index> forced) {
  if (subject.runs.sites.size() > sites / 3) {
    for (const std::vector<Index>& set : far_runs(subject))
      forced.insert(forced.end(), set.begin(), set.end());
  }
  auto sample = std::make_shared<const Sample>(subject, sites, rows, forced);
  // Part of such a design would not show each input at all its values.
  if (sites < rows && sample->aliasing && sample->aliasing->one_at_a_time())
    return std::make_shared<const Sample>(subject, rows, rows, forced);
  return sample;
}

Structure default_structure(const Trainings& trainings) {
  Structure structure;
  for (const auto& training : trainings) {
    const auto earlier = static_cast<Index>(structure.groups.size());
    GroupStructure& group = structure.groups.emplace_back(training, std::nullopt, false);
    if (earlier > 0)
      group.set({"loadings", Role::loadings, std::make_shared<LoadingsPrior>(earlier)});
  }
  return structure;
}

// Each draw costs memory and time in every later call, and many runs leave little to average.
Index draw_count(const Structure& structure) {
  const GroupStructure& group = structure.groups[0];
  const Subject& subject = group.training->subject;
  Index rows = 0;
  for (const GroupStructure& each : structure.groups) rows += each.training->subject.rows();
  const Index terms = subject.problem.basis ? subject.problem.basis->size() : 0;
  const Index entries =
      rows * (rows > 3000 || terms > 0 || subject.belief ? std::max<Index>(terms, 1500) : rows);
  const bool dear = group.find("ridge") != nullptr || group.find("stationary") != nullptr;
  const Index most = group.find("terms") != nullptr ? 12
                     : subject.outputs.size() > 1   ? 16
                     : dear                         ? 24
                                                    : 48;
  return std::clamp<Index>(16'000'000 / entries, 4, most);
}

// From draws that were learned on some of the runs to draws for many more. Sampling on them all
// would cost the cube of their number, hundreds of times over. Instead the mode is found again, and
// the draws keep their departures from it, shrunk.
Structure polish(const Candidate& few, const std::shared_ptr<const Training>& training,
                 Matrix& draws, const Learner& learner) {
  Structure many = few.structure;
  many.groups[0] = many.groups[0].on(training, many.groups[0].family);
  Mode mode{many.carry_over(few.structure, few.point()), HUGE_VAL};
  for (int round = 0; round < 3; ++round) {
    const Structure raised = with_visible_degrees(many, mode.point);
    if (round > 0 && raised.layout().size == mode.point.size()) break;
    const Mode found =
        find_mode(energy_of(raised, learner.execution), raised.carry_over(many, mode.point),
                  {round == 0 ? 35 : 20, 0.2}, learner.minimiser);
    if (round > 0 && !(found.energy < mode.energy)) break;
    const double gain = mode.energy - found.energy;
    many = raised;
    mode = found;
    if (gain < 10) break;
  }
  const Vector centre = many.carry_over(few.structure, few.point());
  Matrix departures(mode.point.size(), draws.cols());
  for (Index k = 0; k < draws.cols(); ++k)
    departures.col(k) = many.carry_over(few.structure, draws.col(k)) - centre;
  departures *=
      std::sqrt(static_cast<double>(few.structure.rows()) / static_cast<double>(many.rows()));
  // A typical draw lies half a unit of energy above the mode for each coordinate.
  const Objective at = energy_of(many, learner.execution);
  Vector unused;
  for (int attempt = 0; attempt < 4; ++attempt) {
    const double rise = std::max(at(mode.point + departures.col(0), unused),
                                 at(mode.point + departures.col(draws.cols() - 1), unused)) -
                        mode.energy;
    const double excess = 2 * rise / static_cast<double>(std::max<Index>(mode.point.size(), 4));
    if (excess < 1.5) break;
    departures /= std::clamp(excess, 1.5, 30.0);
  }
  draws = departures.colwise() + mode.point;
  return many;
}

// Less sampling where an evaluation is dear. Small problems are cheap and their posteriors broad,
// so they get more.
SamplerOptions sampler_budget(const Structure& structure) {
  const double cost = structure.cost();
  SamplerOptions options;
  const double effort = std::clamp(std::pow(1e6 / cost, 0.5),
                                   cost < 5e7   ? 0.8
                                   : cost < 3e8 ? 0.5
                                                : 0.3,
                                   2.5);
  options.warmup = static_cast<int>(options.warmup * effort);
  options.length = static_cast<int>(options.length * effort);
  // The mode of a ridge in many inputs overfits, and chains are slow to leave it.
  const GroupStructure& first = structure.groups[0];
  if (first.data->slopes() > 0 ? cost > 1e7 : cost > 5e7 && first.find("ridge") == nullptr)
    options.retries = 1;
  const Structure::Layout layout = structure.layout();
  // Kernels that stand in for each other trade weight slowly, and that changes no result.
  options.monitored.clear();
  const std::vector<Slot>& slots = structure.groups[0].slots;
  for (std::size_t k = 0; k < slots.size(); ++k) {
    const Structure::Place place = layout.places[0][k];
    if (place.weight >= 0 && !slots[k].weighted()) options.monitored.push_back(place.weight);
    for (Index j = 0; k == 0 && j < std::min(place.size, SpectrumPrior::shared_size); ++j)
      options.monitored.push_back(place.first + j);
  }
  if (layout.size < 3) options.leapfrog_steps = 3;
  return options;
}

// The runs may pin some coordinates far too tightly for the warm-up to find, so those are measured.
Vector step_scales(const Candidate& candidate, const Execution& execution) {
  const Structure& structure = candidate.structure;
  const Structure::Layout layout = structure.layout();
  const Objective energy = energy_of(structure, execution);
  Vector scales = Vector::Ones(layout.size);
  for (std::size_t q = 0; q < structure.groups.size(); ++q) {
    for (std::size_t k = 0; k < structure.groups[q].slots.size(); ++k) {
      const Slot& slot = structure.groups[q].slots[k];
      const Structure::Place place = layout.places[q][k];
      if (slot.weight.steepness > 0 && slot.name == "chaos") scales[place.weight] = 0.5;
      if (place.size == 0) continue;
      scales.segment(place.first, place.size) = slot.prior->step_scales();
      std::vector<Index> unknown;
      for (Index j = place.first; j < place.first + place.size; ++j) {
        if (scales[j] == 0) unknown.push_back(j);
      }
      if (unknown.empty()) continue;
      const Vector measured =
          (1 + curvature_at(energy, candidate.point(), unknown).diagonal().array().abs() / 4)
              .rsqrt();
      // A weight's own curvature is low if it is most of its direction.
      const Index weights =
          slot.name == "ridge"
              ? measured.size() / (structure.groups[q].data->rows.inputs.size() + 1)
              : measured.size();
      scales(unknown) = measured;
      for (Index j = weights; j < measured.size(); ++j)
        scales[unknown[j]] =
            std::min(measured[j], 10 * measured.tail(measured.size() - weights).minCoeff());
    }
  }
  return scales;
}

GroupState constant_state(const Subject& subject) {
  Parts parts{{constant_kernel(subject.problem.inputs, 1)}, {}, {}, {}};
  if (subject.runs.learns_noise)
    parts.noises.push_back(std::make_shared<LearnedNoise>(1, Vector()));
  const Eigen::RowVectorXd offset = subject.runs.sites.y.row(0);
  return {subject.outputs, {offset, 0 * offset}, {}, {parts}, {}};
}

std::vector<GroupState> states_at(const Structure& structure, const Matrix& points,
                                  const Convergence& convergence, Seed seed) {
  std::vector<GroupState> states;
  const std::vector<Parts> central = structure.decode(points.rowwise().mean());
  for (std::size_t q = 0; q < central.size(); ++q) {
    const Training& training = *structure.groups[q].training;
    states.push_back({training.subject.outputs,
                      central[q].scale.value_or(training.scale),
                      training.doubted,
                      {},
                      convergence});
  }
  Random random(seed, Stream::unseen);
  for (Index k = 0; k < points.cols(); ++k) {
    const auto scale = [&] {
      Evidence evidence(structure, {1});
      Vector unused;
      evidence.energy(points.col(k), unused);
      return evidence.scale();
    };
    const DrawNumber number{k, points.cols(), random, scale};
    std::vector<Parts> parts = structure.decode(points.col(k), &number);
    for (std::size_t q = 0; q < parts.size(); ++q) states[q].draws.push_back(std::move(parts[q]));
  }
  return states;
}

}  // namespace

Samples sample_from(const Candidate& candidate, const Learner& learner) {
  constexpr int chain_count = 2;
  if (candidate.point().size() == 0) return {Matrix(0, 1), {}};
  std::vector<Chain> chains;
  for (int chain = 0; chain < chain_count; ++chain) {
    // A rival mode gets a chain of its own, so that the diagnostics can see a disagreement.
    const Mode& rival = candidate.modes[chain % candidate.modes.size()];
    const Mode& start = rival.energy < candidate.modes[0].energy + 3 ? rival : candidate.modes[0];
    chains.push_back(
        {energy_of(candidate.structure, learner.execution.shared_among(chain_count)), start.point});
  }
  SamplerOptions options = sampler_budget(candidate.structure);
  options.step_scales = step_scales(candidate, learner.execution);
  return sample(chains, options, learner.seed, learner.execution,
                [&](double done) { learner.progress(search_share + (1 - search_share) * done); });
}

std::vector<GroupState> learn(const std::vector<const Subject*>& subjects, const Learner& learner) {
  const Subject& first = *subjects[0];
  const Problem& problem = first.problem;
  for (const Subject* subject : subjects) check_enough(*subject);
  if (first.is_constant()) return {constant_state(first)};
  const auto count = static_cast<Index>(subjects.size());
  Trainings trainings;
  for (const Subject* subject : subjects) {
    const Budget budget(*subject, count);
    trainings.push_back(std::make_shared<const Training>(
        *subject, sample_of(*subject, budget.sites, budget.rows, {}), std::vector<Index>()));
  }
  const Structure start = default_structure(trainings);
  if (problem.options.sparse) return {learn_relevance(*trainings[0], draw_count(start), learner)};
  if (start.layout().size == 0) return states_at(start, Matrix(0, 1), {}, learner.seed);
  Candidate best = search(start, learner);
  learner.progress(search_share / 2);
  try_doubts(best, default_structure, learner);
  const Samples samples = sample_from(best, learner);
  Matrix points =
      samples.points(Eigen::indexing::all, thin(samples.points.cols(), draw_count(best.structure)));
  const Budget budget(first, count);
  const Training& training = *best.structure.groups[0].training;
  if (budget.sites == budget.rows || points.rows() == 0 ||
      static_cast<Index>(training.chosen.size()) == training.runs.sites.size())
    return states_at(best.structure, points, samples.convergence, learner.seed);
  const auto more = std::make_shared<const Training>(
      first, std::make_shared<const Sample>(first, budget.rows, budget.rows, training.doubted),
      training.doubted);
  const Structure polished = polish(best, more, points, learner);
  return states_at(polished, points, samples.convergence, learner.seed);
}

}  // namespace bayeschaos
