#include <algorithm>
#include <cmath>
#include <tuple>
#include <utility>

#include "decisions/crashes.hpp"
#include "decisions/descent.hpp"
#include "decisions/latent_goal.hpp"
#include "decisions/levels.hpp"
#include "decisions/planner.hpp"
#include "posterior/other_laws.hpp"
#include "support/message.hpp"
#include "support/order.hpp"
#include "support/parallel.hpp"

namespace bayeschaos {
namespace {

constexpr Index start_count = 6;
constexpr Index max_candidates = 20'000;

void check_points(const Inputs& inputs, const Points& x, const char* what) {
  if (x.rows() == 0) return;
  try {
    inputs.check(x);
  } catch (const std::invalid_argument& error) {
    throw std::invalid_argument(text(what, ": ", error.what()));
  }
}

void check(const Posterior& posterior, Index count, const SuggestOptions& options) {
  require(count >= 1 && count + options.pending.rows() <= SuggestOptions::max_runs,
          "the runs to suggest and those pending must be from 1 to ", SuggestOptions::max_runs,
          " together, not ", count + options.pending.rows());
  require(options.candidates.rows() <= max_candidates, "there are ", options.candidates.rows(),
          " candidates; the limit is ", max_candidates);
  check_points(posterior.inputs(), options.pending, "the pending runs");
  check_points(posterior.inputs(), options.candidates, "the candidates");
  const Vector& costs = options.level_costs;
  require(
      costs.size() == 0 ||
          (costs.size() == posterior.model().levels() && costs.allFinite() && costs.minCoeff() > 0),
      "each of the ", posterior.model().levels(), " levels needs a positive cost, cheapest first");
}

// Runs that failed to give an output that the goal is about, and whose inputs could be run again.
Points failed_runs(const Posterior& posterior, const Goal& goal) {
  const std::vector<Index> failed =
      goal.output ? posterior.report(*goal.output).failed : posterior.failed();
  std::vector<Index> rows;
  for (const Index row : failed) {
    if (posterior.inputs().admits(posterior.x().row(row))) rows.push_back(row);
  }
  return posterior.x()(rows, Eigen::indexing::all);
}

class Batch {
 public:
  Batch(const Posterior& posterior, Index count, const SuggestOptions& options,
        const Execution& execution)
      : options_(options),
        execution_(execution),
        planner_(posterior, options, count + options.pending.rows(), execution),
        region_(planner_.region()),
        crashes_(posterior, options.goal.output ? posterior.report(*options.goal.output).failed
                                                : posterior.failed()),
        taken_(posterior.inputs()),
        // The remainder is shared by runs this close, so the second sees nothing new of it.
        radius_(seeks_optimum(options.goal) ? 1e-4 : 0.12),
        x_(options.candidates) {
    if (const Inputs& inputs = posterior.inputs(); x_.rows() == 0 && inputs.sampled())
      x_ = inputs.sample(std::min<Index>(inputs.samples().rows(), 2000), options.seed);
    if (x_.rows() == 0) spread_candidates(count);
    at_ = planner_.moments(x_, execution);
    if (options.level_costs.size() > 0)
      levels_ = cheaper_levels(planner_.posterior(), planner_.output(), options.seed, execution);
    if (!planner_.noisy())
      taken_.add(posterior.x()(finished_rows(posterior, {planner_.output()}), Eigen::indexing::all),
                 radius_);
    // A failed run will teach nothing, so the gain that drew it there must go too.
    const Points failed = failed_runs(posterior, options.goal);
    if (seeks_optimum(options.goal))
      taken_.add(failed, 0.03);  // An optimum may lie right next to it.
    else
      keep_away(failed);
    for (const auto& point : options.pending.rowwise()) plan(point);
    if (box_.rows() == 0) taken_.claim(x_);
  }

  // Only a run next to one that is in doubt can show whether that is right.
  void check_doubted(Suggestions& out) {
    const Posterior& posterior = planner_.posterior();
    const std::vector<Index> rows = posterior.report(planner_.output()).doubted;
    if (rows.empty() || box_.rows() == 0) return;
    const Points centre = region_.box(posterior.x().row(rows[0]));
    const Points x = region_.place(centre.array() - 0.03 * (centre.array() - 1e-9).sign());
    Taken others(posterior.inputs());
    std::vector<Index> rest = natural_order(posterior.x().rows());
    rest.erase(rest.begin() + rows[0]);
    others.add(posterior.x()(rest, Eigen::indexing::all), 0);
    others.add(options_.pending, 0);
    if (others.nearest(x)[0] < 0.003 * static_cast<double>(x.cols()) ||
        taken_.log_novelty(x)[0] == -HUGE_VAL)
      return;
    plan(x);
    out = {x, {static_cast<Index>(levels_.size())}};
  }

  // Appends the best run, and takes it as done.
  void choose(Suggestions& out) {
    const Index turn = planner_.posterior().x().rows() + options_.pending.rows() + out.x.rows();
    near_ = descent_.at(turn);
    planner_.set_handicap(near_ ? near_->handicap : 0);
    const Vector gains = planner_.log_gain(at_) - log_costs(x_);
    Vector worths = gains + taken_.log_novelty(x_);
    if (near_) worths -= near_->wall(box_);
    worths = worths.array().isNaN().select(-HUGE_VAL, worths);
    Index best = 0;
    double most = worths.maxCoeff(&best);
    auto level = static_cast<Index>(levels_.size());
    double share = 1;
    for (Index l = 0; l < static_cast<Index>(levels_.size()); ++l) {
      const Vector shares =
          levels_[l].variances(x_).cwiseQuotient(planner_.variances(at_)).cwiseMin(1);
      const double saving = std::log(options_.level_costs.tail(1)[0] / options_.level_costs[l]);
      Index row = 0;
      if (const double worth = (gains.array() + shares.array().log()).maxCoeff(&row) + saving;
          worth > most)
        std::tie(most, best, level, share) = std::tuple(worth, row, l, shares[row]);
    }
    require(most > -HUGE_VAL, "only ", out.x.rows(), " points are left that have not been run");
    Points x = x_.row(best);
    if (level < static_cast<Index>(levels_.size())) {
      levels_[level].plan(x);
      planner_.plan(x, share, at_);
    } else {
      if (box_.rows() > 0) {
        const Points own =
            turn % 2 == 1 && planner_.probes().x.rows() > 0 ? probe() : planner_.step(turn);
        x = is_open(own) ? own : polished(worths);
      }
      if (box_.rows() > 0 && planner_.posterior().model().is_random(planner_.output()))
        x = or_a_repeat(x);
      plan(x);
    }
    out.x = dense::stacked(out.x, x);
    out.levels.push_back(level);
  }

 private:
  // The simulator may well fail all the way from a failed run to the nearest that finished.
  void keep_away(const Points& failed) {
    if (failed.rows() == 0) return;
    const Posterior& posterior = planner_.posterior();
    Taken finished(posterior.inputs());
    finished.add(posterior.x()(finished_rows(posterior, {planner_.output()}), Eigen::indexing::all),
                 0);
    const Vector gaps = (finished.nearest(failed) / static_cast<double>(failed.cols())).cwiseSqrt();
    for (Index row = 0; row < failed.rows(); ++row)
      taken_.add(failed.row(row), std::clamp(gaps[row], 0.3, 1.0));
    for (const Index row : thin(failed.rows(), 100)) planner_.plan(failed.row(row), 1, at_);
  }

  void spread_candidates(Index count) {
    Random random(options_.seed, Stream::design,
                  planner_.posterior().x().rows() + options_.pending.rows());
    box_ = region_.spread(1000 + 2 * count, random);
    if (const Points hints = planner_.hints(); hints.rows() > 0)
      box_ = dense::stacked(box_, region_.around(region_.box(hints), 400, random));
    const bool limited = !options_.goal.target.limits.empty();
    if (limited) box_ = dense::stacked(box_, region_.box(planner_.hints()));
    if (options_.goal.kind == Goal::Kind::improvement && !limited) {
      const Points runs = planner_.posterior().x()(
          finished_rows(planner_.posterior(), {planner_.output()}), Eigen::indexing::all);
      descent_ = {region_.box(runs), planner_.means(runs)};
      box_ = descent_.with_candidates(std::move(box_), random);
    }
    x_ = region_.place(box_);
  }

  // A crash teaches the fit nothing, so a gain would go on drawing runs to where it is likely.
  Vector log_costs(const Points& x) const {
    const Eigen::ArrayXd chances = crashes_.chance(x);
    Vector risks = 200 * (chances - 0.35).max(0.0).square() - (1 + 1e-9 - chances).log();
    if (!options_.cost) return risks;
    const Vector costs = options_.cost(x);
    require(costs.size() == x.rows() && costs.allFinite() && costs.minCoeff() > 0,
            "the cost must be one positive number for each of the ", x.rows(), " points");
    return risks.array() + costs.array().log();
  }

  // Where the least change of slope from the nearest run would mean a failure.
  Points probe() const {
    const auto& [x, margins] = planner_.probes();
    Taken all(planner_.posterior().inputs());
    all.add(planner_.posterior().x(), 0);
    Index best = 0;
    (all.nearest(x).cwiseMin(taken_.nearest(x)).array().sqrt() / margins).maxCoeff(&best);
    return x.row(best);
  }

  // A repeat also shows the scatter, and adds nothing to the cost of a fit. So one that gains
  // nearly as much is better.
  Points or_a_repeat(const Points& x) const {
    const Posterior& posterior = planner_.posterior();
    std::vector<Index> rows = finished_rows(posterior, {planner_.output()});
    const Points runs = posterior.x()(rows, Eigen::indexing::all);
    const Points all =
        dense::stacked<Points>(x, runs(thin(runs.rows(), 1000), Eigen::indexing::all));
    Vector gains = planner_.log_gain(planner_.moments(all)) - log_costs(all);
    gains[0] += std::log(0.9);
    Index best = 0;
    gains.maxCoeff(&best);
    return all.row(best);
  }

  bool is_open(const Points& x) const {
    return x.rows() > 0 && !options_.cost && taken_.log_novelty(x)[0] > -1 &&
           crashes_.chance(x)[0] < 0.35;
  }

  void plan(const Points& x) {
    planner_.plan(x, 1, at_);
    taken_.add(x, planner_.noisy() ? 1e-4 : radius_);
  }

  // The best candidates that are not next to a better one.
  std::vector<Index> starts(const Vector& worths) const {
    std::vector<Index> chosen;
    for (const Index row : falling_order(worths)) {
      if (static_cast<Index>(chosen.size()) == start_count || worths[row] == -HUGE_VAL) break;
      const auto near = [&](Index other) {
        return (box_.row(row) - box_.row(other)).norm() < 0.15 * std::sqrt(box_.cols());
      };
      if (std::none_of(chosen.begin(), chosen.end(), near)) chosen.push_back(row);
    }
    return chosen;
  }

  Points polished(const Vector& worths) const {
    const std::vector<Index> rows = starts(worths);
    const Objective loss = [&](const Vector& x, Vector& gradient) {
      execution_.check();
      const double gain = planner_.log_gain(x, gradient);
      gradient *= -1;
      return -gain;
    };
    const auto price = [&](const Points& x) -> Vector {
      const Vector sum = log_costs(x) - taken_.log_novelty(x);
      return near_ ? Vector(sum + near_->wall(region_.box(x))) : sum;
    };
    const Method method =
        options_.goal.kind == Goal::Kind::information ? Method::slsqp_in_box : Method::lbfgs_in_box;
    std::vector<Mode> modes(rows.size());
    parallel_for(static_cast<Index>(rows.size()), execution_, [&](Index k) {
      modes[k] = region_.minimise(loss, price, box_.row(rows[k]), {25, 1e-3, method},
                                  planner_.posterior().model().problem().options.minimiser);
    });
    const auto best =
        std::min_element(modes.begin(), modes.end(),
                         [](const Mode& a, const Mode& b) { return a.energy < b.energy; });
    return region_.place(best->point.transpose());
  }

  const SuggestOptions& options_;
  Execution execution_;
  Planner planner_;
  const Region& region_;
  CrashModel crashes_;
  Taken taken_;
  double radius_;
  std::vector<CheaperLevel> levels_;
  // The candidates; in the region's box too, unless they are the user's.
  Points x_;
  Points box_;
  std::vector<Moments> at_;
  Descent descent_;
  std::optional<Neighbourhood> near_;  // Of the run that is being chosen.
};

}  // namespace

Suggestions suggest(const Posterior& posterior, Index count, const SuggestOptions& options,
                    const Execution& execution) {
  check(posterior, count, options);
  if (const std::optional<SuggestOptions> own = for_latent_functions(posterior, options))
    return suggest(Posterior(shown_under(posterior.model().shared_latent(), posterior.inputs())),
                   count, *own, execution);
  Batch batch(posterior, count, options, execution);
  Suggestions out{Points(0, posterior.inputs().size()), {}};
  batch.check_doubted(out);
  for (Index k = out.x.rows(); k < count; ++k) {
    execution.check();
    batch.choose(out);
    execution.report(static_cast<double>(k + 1) / static_cast<double>(count));
  }
  return out;
}

}  // namespace bayeschaos
