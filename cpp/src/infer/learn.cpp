#include "infer/learn.hpp"

#include <algorithm>

#include "infer/averaging.hpp"
#include "infer/chains.hpp"
#include "infer/doubts.hpp"
#include "infer/relevance.hpp"
#include "kernels/terms.hpp"
#include "mixing/coregional.hpp"
#include "noise/gradient_error.hpp"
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
              sites.y.maxCoeff() > sites.y.minCoeff() || sites.pure_error.deviations.size() > 0,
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

// How many rows the search and the sampler see, and how many the mode is then found again on. Past
// about a thousand the hyperparameters are pinned down, and more only cost time.
struct Budget {
  Budget(const Subject& subject, Index subjects) {
    const Problem& problem = subject.problem;
    const Index terms = problem.basis ? problem.basis->size() : 0;
    const Index all = subject.runs.sites.size();
    const bool direct = subjects == 1 && subject.observations().empty();
    const bool values_only = direct && subject.runs.sites.slope_count() == 0;
    rows = !values_only                                      ? 600 / subjects
           : problem.options.prior || problem.options.sparse ? all
           : terms > 2000                                    ? 1000
                                                             : std::max<Index>(1000, terms * 3 / 2);
    const Index few =
        std::max<Index>(values_only ? 200 : 300, (values_only ? 3 : 6) * problem.inputs.size());
    first_rows =
        direct && !problem.basis && 4 * subject.rows() > 5 * few ? std::min(few, rows) : rows;
  }

  Index first_rows;
  Index rows;
};

std::shared_ptr<const Sample> sample_of(const Subject& subject, const Budget& budget) {
  std::vector<Index> forced;
  if (subject.runs.sites.size() > budget.first_rows / 3) {
    for (const std::vector<Index>& set : far_runs(subject))
      forced.insert(forced.end(), set.begin(), set.end());
  }
  auto sample = std::make_shared<const Sample>(subject, budget.first_rows, forced);
  // Part of such a design would not show each input at all its values.
  if (budget.first_rows < budget.rows && sample->aliasing && sample->aliasing->one_at_a_time())
    return std::make_shared<const Sample>(subject, budget.rows, forced);
  return sample;
}

// The same training with all the rows of the budget.
std::shared_ptr<const Training> enlarged(const Training& training, const Budget& budget) {
  return std::make_shared<const Training>(
      training.subject,
      std::make_shared<const Sample>(training.subject, budget.rows, training.doubted),
      training.doubted);
}

// A few gradients show how noisy they all are. If they are nearly exact, each further one still
// sharpens the hyperparameters, and may show a structure that the few do not.
bool needs_more_gradients(const Candidate& best, const Budget& budget, const Learner& learner) {
  const GroupStructure& group = best.structure.groups[0];
  if (budget.first_rows == budget.rows || group.data->slopes() == 0) return false;
  Structure many = best.structure;
  many.groups[0] = group.on(enlarged(*group.training, budget), group.family);
  const Candidate trial(many, {many.carry_over(best.structure, best.point())}, learner,
                        StopRule{60, 0.5});
  const Parts parts = many.decode(trial.point())[0];
  return parts.noise<GradientError>()->scatter < 1e-6;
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
  const bool dear = group.find("ridge") != nullptr || group.find("stationary") != nullptr ||
                    group.find("categorical") != nullptr;
  const Index most = group.find("terms") != nullptr ? 12
                     : subject.outputs.size() > 1   ? 16
                     : dear                         ? 24
                                                    : 48;
  return std::clamp<Index>(6'000'000 / entries, 4, most);
}

GroupState constant_state(const Subject& subject) {
  Parts parts;
  parts.kernels.push_back(constant_kernel(subject.problem.inputs, 1));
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

// One structure's draws for all the rows.
std::vector<GroupState> drawn_from(const Candidate& candidate, Index count, const Budget& budget,
                                   const Learner& learner) {
  const Samples samples = sample_from(candidate, learner);
  Matrix points = kept_draws(candidate.structure, samples.points, count);
  const Training& training = *candidate.structure.groups[0].training;
  if (budget.first_rows == budget.rows || points.rows() == 0 ||
      training.data->rows.size() == training.runs.sites.size() + training.runs.sites.slope_count())
    return states_at(candidate.structure, points, samples.convergence, learner.seed);
  const Structure polished = polish(candidate, enlarged(training, budget), points, learner);
  return states_at(polished, points, samples.convergence, learner.seed);
}

}  // namespace

std::vector<GroupState> learn(const std::vector<const Subject*>& subjects, const Learner& learner) {
  const Subject& first = *subjects[0];
  const Problem& problem = first.problem;
  for (const Subject* subject : subjects) check_enough(*subject);
  if (first.is_constant()) return {constant_state(first)};
  const auto count = static_cast<Index>(subjects.size());
  Trainings trainings;
  for (const Subject* subject : subjects) {
    trainings.push_back(std::make_shared<const Training>(
        *subject, sample_of(*subject, {*subject, count}), std::vector<Index>()));
  }
  const Structure start = default_structure(trainings);
  if (problem.options.sparse) return {learn_relevance(*trainings[0], draw_count(start), learner)};
  if (start.layout().size == 0) return states_at(start, Matrix(0, 1), {}, learner.seed);
  Candidate best = search(start, learner);
  Budget budget(first, count);
  if (needs_more_gradients(best, budget, learner)) {
    budget.first_rows = budget.rows;
    best = search(default_structure({std::make_shared<const Training>(
                      first, sample_of(first, budget), std::vector<Index>())}),
                  learner);
  }
  learner.progress(search_share / 2);
  try_doubts(best, default_structure, learner);
  const auto shares = shares_of_draws(best, draw_count(best.structure));
  std::vector<GroupState> states;
  for (const auto& [candidate, draws] : shares) {
    Learner own = learner;
    own.progress = [&, before = states.size()](double done) {
      learner.progress(search_share + (1 - search_share) * (static_cast<double>(before) + done) /
                                          static_cast<double>(shares.size()));
    };
    for (GroupState& state : drawn_from(*candidate, draws, budget, own))
      states.push_back(std::move(state));
  }
  return shares.size() == 1 ? states : std::vector{mixture_of(std::move(states))};
}

}  // namespace bayeschaos
