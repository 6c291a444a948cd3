#include "infer/doubts.hpp"

#include <algorithm>
#include <map>

#include "mixing/output_map.hpp"
#include "noise/heavy_tail.hpp"
#include "support/order.hpp"

namespace bayeschaos {
namespace {

constexpr Index least_runs = 8;

// The runs, with exact copies counted once.
struct DistinctRuns {
  explicit DistinctRuns(const Subject& subject) {
    const Problem& problem = subject.problem;
    std::vector<Index> outputs = telling_outputs(subject.runs.sites.y, subject.runs.constant);
    for (Index& k : outputs) k = subject.outputs[k];
    std::map<std::pair<Index, double>, std::size_t> places;
    std::vector<Index> firsts;
    for (Index row = 0; row < problem.x.rows(); ++row) {
      const Index site = subject.runs.site_of_row[row];
      if (site < 0) continue;
      const bool noisy =
          subject.runs.learns_noise || problem.options.noise.kind == Noise::Kind::known;
      const auto [place, added] =
          places.try_emplace({site, noisy ? problem.y(row, outputs).sum() : 0}, rows.size());
      if (added) {
        rows.emplace_back();
        firsts.push_back(row);
        sites.push_back(site);
      }
      rows[place->second].push_back(row);
    }
    t = standard_variables(problem.inputs, Points(problem.x(firsts, Eigen::indexing::all)));
    y = problem.y(firsts, outputs);
    distances.setZero(y.rows());
    medians.resize(y.cols());
    for (Index k = 0; k < y.cols() && y.rows() > 0; ++k) {
      medians[k] = order_statistic(y.col(k), 0.5);
      const Vector own = (y.col(k).array() - medians[k]).abs();
      // An output that mostly rests at one value leaves it abruptly, with nothing amiss.
      if (const double typical = order_statistic(own, 0.5);
          typical > 1e-9 * order_statistic(own, 0.8))
        distances = distances.cwiseMax(own / typical);
    }
  }

  // Whether a run that is far closer to it than any other bears it out.
  bool confirmed(Index run) const {
    Vector squares = dense::row_squares(t.rowwise() - t.row(run));
    for (Index other = 0; other < squares.size(); ++other) {
      if (sites[other] == sites[run]) squares[other] = HUGE_VAL;
    }
    Index nearest = 0;
    const double least = squares.minCoeff(&nearest);
    squares[nearest] = HUGE_VAL;
    return least < 0.36 * squares.minCoeff() &&
           (y.row(nearest) - y.row(run)).norm() < (y.row(run) - medians).norm() / 2;
  }

  // The problem's rows of these; none if any is borne out.
  std::vector<Index> rows_of(const std::vector<Index>& runs) const {
    std::vector<Index> all;
    for (const Index run : runs) {
      if (confirmed(run)) return {};
      all.insert(all.end(), rows[run].begin(), rows[run].end());
    }
    std::sort(all.begin(), all.end());
    return all;
  }

  std::vector<std::vector<Index>> rows;
  std::vector<Index> sites;
  Matrix t;
  Matrix y;
  Eigen::RowVectorXd medians;
  Vector distances;  // From the median, over the typical one, in the output where that is most.
};

// Adds the site that stands out at z from what the others predict, and returns the largest miss.
double add_missed_sites(const Structure& structure, std::size_t q, const Vector& z,
                        std::vector<Index>& sites) {
  Evidence evidence(structure, {1});
  Vector unused;
  if (!std::isfinite(evidence.energy(z, unused))) return HUGE_VAL;
  const Evidence::Misses misses = evidence.misses(q);
  const Training& training = *structure.groups[q].training;
  Index site = 0;
  if (misses.scores.maxCoeff(&site) > 3 && misses.sizes[site] > least_miss / 2)
    sites.push_back(training.chosen[site]);
  return misses.sizes.maxCoeff();
}

// Whether these are most of some category's runs, which no others could then show to be wrong.
bool speaks_for_a_category(const Problem& problem, const std::vector<Index>& rows) {
  for (Index i = 0; i < problem.inputs.size(); ++i) {
    const Eigen::ArrayXd values = problem.x.col(i);
    for (const Index row : problem.inputs.law(i).is_categorical() ? rows : std::vector<Index>()) {
      if (2 * (values(rows) == values[row]).count() >= (values == values[row]).count()) return true;
    }
  }
  return false;
}

// Sets of runs to try, besides those that are doubted already.
std::vector<std::vector<Index>> suspects(const Candidate& best, std::size_t q) {
  const Training& training = *best.structure.groups[q].training;
  const Subject& subject = training.subject;
  if (training.chosen.size() < least_runs) return {};
  std::vector<std::vector<Index>> sets =
      training.doubted.empty() ? far_runs(subject) : std::vector<std::vector<Index>>();
  std::vector<Index> sites;
  const double worst = add_missed_sites(best.structure, q, best.point(), sites);
  if (worst < 1e-4 && training.runs.sites.pure_error.deviations.rows() == 0) return {};
  // The mode may have bent to meet the run, and the start has not.
  add_missed_sites(best.structure, q, best.structure.start(Start::smooth), sites);
  const double scatter = (training.runs.sites.pure_error.deviations *
                          training.scale.safe_unit().cwiseInverse().asDiagonal())
                             .norm();
  const DistinctRuns runs(subject);
  for (std::size_t run = 0; run < runs.rows.size(); ++run) {
    const Index row = runs.rows[run][0];
    const Index site = training.runs.site_of_row[row];
    if (site < 0 || !training.sample->runs[row]) continue;
    // Of repeats that disagree, one far from their mean; if there are two, that is either.
    const double apart = (subject.problem.y(row, subject.outputs) - training.runs.sites.y.row(site))
                             .cwiseQuotient(training.scale.safe_unit())
                             .norm();

    const bool lone = apart > least_miss / 2 && apart > 0.6 * scatter;
    if (lone ||
        (std::count(sites.begin(), sites.end(), site) > 0 && training.runs.sites.repeats[site] < 3))
      sets.push_back(runs.rows_of({static_cast<Index>(run)}));
  }
  std::vector<std::vector<Index>> distinct;
  for (const std::vector<Index>& set : sets) {
    if (!set.empty() && distinct.size() < 4 &&
        std::count(distinct.begin(), distinct.end(), set) == 0)
      distinct.push_back(set);
  }
  return distinct;
}

// Whether each doubted run is far from the fit, or beyond the flat end of its warp: a small miss
// there would rule out a scale that suits all the others.
bool all_miss(const Candidate& candidate, std::size_t q) {
  const Training& training = *candidate.structure.groups[q].training;
  const Problem& problem = training.subject.problem;
  Evidence evidence(candidate.structure, {1});
  Vector unused;
  if (!std::isfinite(evidence.energy(candidate.point(), unused))) return false;
  const double others = evidence.misses(q).sizes.maxCoeff();
  FeatureCache cache;
  const auto [means, variances] =
      evidence.component(q, candidate.point())
          .predict({problem.inputs, problem.x(training.doubted, Eigen::indexing::all)}, cache);
  const OutputScale scale =
      candidate.structure.decode(candidate.point())[q].scale.value_or(training.scale);
  for (Index run = 0; run < means.rows(); ++run) {
    bool misses = false;
    bool outside = false;
    double squares = 0;
    for (Index column = 0; column < means.cols(); ++column) {
      const Index k = training.sample->columns[column];
      const Warp warp = scale.warp(k).unbounded();
      const double y = problem.y(training.doubted[run], training.subject.outputs[k]);
      const double miss =
          std::abs(y - warp.physical(scale.offset[k] + scale.unit[k] * means(run, column)));
      const double gap =
          (warp.fitted(y) - scale.offset[k]) / scale.safe_unit()[k] - means(run, column);
      const double score = std::abs(gap) / std::sqrt(evidence.scale() * variances[run]);
      squares += gap * gap;
      const auto seen = training.runs.sites.y.col(k);
      outside = outside || y < seen.minCoeff() || y > seen.maxCoeff();
      const bool beyond = warp.curved() && warp.kind == Warp::Kind::power &&
                          (y - warp.origin) / warp.size < std::exp(warp.lowest);
      misses =
          misses || (score > least_score && (beyond || miss > least_miss * training.scale.unit[k]));
    }
    // Beside a jump, a run has a value that others have, and they are missed by nearly as much.
    if (!misses || std::sqrt(squares) < (outside ? 3 : 10) * others) return false;
  }
  return true;
}

// Most suspects are cleared by short searches: of the same parts without them, and of the default
// parts with and without. `without` is the default.
bool is_worth_trying(const Candidate& best, std::size_t q, const Structure& without,
                     const Learner& learner) {
  constexpr StopRule brief{30, 0.1};
  const GroupStructure& group = best.structure.groups[q];
  if (without.groups[q].families().size() > group.families().size()) return true;
  Structure same = best.structure;
  same.groups[q] = group.on(without.groups[q].training, group.family);
  const double bar = divergence_odds / 2;
  if (Candidate(same, {same.carry_over(best.structure, best.point())}, learner, brief).energy() <
      best.energy() + bar)
    return true;
  Structure with = without;
  with.groups[q] = without.groups[q].on(group.training, group.family);
  same = without;
  same.groups[q] = without.groups[q].on(without.groups[q].training, group.family);
  const auto energy = [&](const Structure& structure) {
    return Candidate(structure, {structure.start(Start::smooth)}, learner, brief).energy();
  };
  return energy(same) < energy(with);
}

}  // namespace

std::vector<std::vector<Index>> far_runs(const Subject& subject) {
  if (subject.runs.sites.size() < least_runs || subject.problem.options.prior) return {};
  const DistinctRuns runs(subject);
  const std::vector<Index> order = falling_order(runs.distances);
  std::vector<std::vector<Index>> sets;
  for (Index count = std::min<Index>(runs.y.rows() / 8, 20); count > 0; --count) {
    if (runs.distances[order[count - 1]] > (count > 1 ? 10 : 1.5) * runs.distances[order[count]])
      sets.push_back(runs.rows_of({order.begin(), order.begin() + count}));
  }

  Index odd = 0;
  const Vector sizes = runs.y.col(0) * std::copysign(1.0, runs.medians[0]);
  sizes.minCoeff(&odd);
  if ((sizes.array() <= 0).count() == 1) sets.push_back(runs.rows_of({odd}));
  return sets;
}

void try_doubts(
    Candidate& best,
    const std::function<Structure(const std::vector<std::shared_ptr<const Training>>&)>& start,
    const Learner& learner) {
  const Subject& subject = best.structure.groups[0].training->subject;
  if (subject.problem.options.prior || subject.problem.is_latent(subject.outputs[0])) return;
  for (std::size_t q = 0; q < best.structure.groups.size(); ++q) {
    for (bool changed = true; changed;) {
      changed = false;
      const GroupStructure group = best.structure.groups[q];
      const Index subject_sites = group.training->subject.runs.sites.size();
      for (std::vector<Index> rows : suspects(best, q)) {
        rows.insert(rows.end(), group.training->doubted.begin(), group.training->doubted.end());
        std::sort(rows.begin(), rows.end());
        if (speaks_for_a_category(subject.problem, rows)) continue;
        std::vector<std::shared_ptr<const Training>> trainings;
        trainings.reserve(best.structure.groups.size());
        for (const GroupStructure& each : best.structure.groups) trainings.push_back(each.training);
        trainings[q] =
            std::make_shared<const Training>(group.training->subject, group.training->sample, rows);
        const std::vector<bool>& constant = trainings[q]->runs.constant;
        if (std::count(constant.begin(), constant.end(), false) == 0 ||
            8 * (subject_sites - trainings[q]->runs.sites.size()) > subject_sites)
          continue;
        // Of a random simulator, far runs are its rare outcomes. Only a lone one is doubted, and
        // only if nobody said that it is random.
        if (trainings[q]->runs.random &&
            (rows.size() > 1 || subject.problem.options.noise.kind == Noise::Kind::random))
          continue;
        // Repeats that then all agree exactly rule out noise, whatever its density at them.
        const MergedRuns& left = trainings[q]->runs;
        const bool decisive = group.training->runs.repeats_disagree && !left.repeats_disagree &&
                              left.sites.repeats.maxCoeff() > 1;
        if (!decisive && !is_worth_trying(best, q, start(trainings), learner)) continue;
        Candidate trial = search(start(trainings), learner);
        if (!(decisive || trial.energy() < best.energy()) || !all_miss(trial, q)) continue;
        best = std::move(trial);
        changed = true;
        break;
      }
    }
  }
}

}  // namespace bayeschaos
