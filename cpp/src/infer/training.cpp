#include "infer/training.hpp"

#include <algorithm>

#include "infer/equation.hpp"
#include "infer/own_scale.hpp"
#include "mixing/output_map.hpp"
#include "noise/heavy_tail.hpp"
#include "rows/responses.hpp"
#include "support/order.hpp"

namespace bayeschaos {
namespace {

double on_grid(double value) { return std::round(value * 0x1p28) / 0x1p28; }

Seen canonical(Seen seen, double (*round)(double)) {
  for (Matrix* numbers : {&seen.values, &seen.deviations, &seen.repeated})
    *numbers = numbers->unaryExpr(round);
  seen.known_variance = seen.known_variance.cwiseSqrt().unaryExpr(round).cwiseAbs2();
  return seen;
}

// For each site, whether it has a run that is marked.
std::vector<bool> marked_sites(const MergedRuns& runs, const std::vector<bool>& rows) {
  std::vector<bool> marked(runs.sites.size());
  for (std::size_t row = 0; row < rows.size(); ++row) {
    if (rows[row] && runs.site_of_row[row] >= 0) marked[runs.site_of_row[row]] = true;
  }
  return marked;
}

// Each part of a sum costs the kernel as much as a row does, and the factorisation nothing.
std::vector<Observation> some_observations(std::vector<Observation> all, Index most, Index parts,
                                           Random& random) {
  std::vector<Observation> kept;
  for (const Index k : random.permutation(static_cast<Index>(all.size()))) {
    const auto size = static_cast<Index>(all[k].functional.parts.size());
    if (static_cast<Index>(kept.size()) >= most || size > parts) continue;
    parts -= size;
    kept.push_back(std::move(all[k]));
  }
  return kept;
}

Sites sampled_sites(const MergedRuns& runs, const std::vector<Index>& chosen,
                    const Sample& sample) {
  Sites sites = runs.sites.subset(chosen);
  for (Matrix* numbers : {&sites.y, &sites.pure_error.deviations, &sites.pure_error.means})
    *numbers = Matrix((*numbers)(Eigen::indexing::all, sample.columns));
  const std::vector<bool> sloped = marked_sites(runs, sample.gradients);
  for (Index k = 0; k < sites.slopes.rows(); ++k) {
    if (!sloped[chosen[k]]) sites.slopes.row(k).setConstant(std::nan(""));
  }
  return sites;
}

// Copies of a run count once, as they do in the fit.
double tail_energy_of(const Training& training) {
  const Problem& problem = training.subject.problem;
  const Sample& sample = *training.sample;
  const std::vector<Index>& outputs = training.subject.outputs;
  const Eigen::RowVectorXd units = training.scale.safe_unit();
  const MergedRuns& all = training.subject.runs;
  double energy = 0;
  for (auto row = training.doubted.begin(); row != training.doubted.end(); ++row) {
    const auto copy = [&](Index other) {
      return all.site_of_row[other] == all.site_of_row[*row] &&
             problem.y(other, outputs) == problem.y(*row, outputs);
    };
    if (std::any_of(training.doubted.begin(), row, copy)) continue;
    double sum = 0;
    for (const Index k : sample.columns) {
      const double unit = units[k] * training.scale.warp(k).slope(training.scale.offset[k]);
      sum += heavy_tail_energy(problem.y(*row, outputs[k]) - training.runs.sites.y.col(k).mean(),
                               unit);
    }
    const bool lost = std::none_of(
        all.site_of_row.begin(), all.site_of_row.end(), [&, k = Index{0}](Index site) mutable {
          return training.runs.site_of_row[k++] >= 0 && site == all.site_of_row[*row];
        });
    for (Index i = 0; i < all.sites.slopes.cols() && sample.gradients[*row] && lost; ++i) {
      if (const double slope = all.sites.slopes(all.site_of_row[*row], i); !std::isnan(slope))
        sum += heavy_tail_energy(slope, units[0] / std::sqrt(problem.inputs.size()));
    }
    energy += divergence_odds + sample.weight * sum / static_cast<double>(sample.columns.size());
  }
  return energy;
}

}  // namespace

double rounded(double value) {
  int exponent = 0;
  const double fraction = std::frexp(value, &exponent);
  const int bits = 30 + std::max(exponent, 0);
  return exponent > 30 ? value
                       : std::ldexp(std::round(std::ldexp(fraction, bits)), exponent - bits);
}

Subject::Subject(const Problem& problem, std::vector<Index> outputs, const Inheritance& inheritance)
    : problem(problem),
      outputs(std::move(outputs)),
      inheritance(inheritance),
      runs(problem, this->outputs),
      observed(problem, this->outputs[0]),
      waits(observed.can_wait(runs.sites)) {
  const Warp cheaper = inheritance.warp(this->outputs[0]);
  if (problem.prior_is_given() && problem.may_warp() && waits && cheaper.curved())
    fixed_warps = {cheaper.unbounded()};
  belief = inheritance.belief(this->outputs[0], !fixed_warps.empty());
}

Index Subject::rows() const {
  return runs.sites.size() + runs.sites.slope_count() +
         static_cast<Index>(observed.values.size() + observed.others.size());
}

bool Subject::is_equation() const {
  const auto differentiates = [](const Observation& observation) {
    return !std::all_of(observation.functional.parts.begin(), observation.functional.parts.end(),
                        is_level);
  };
  return runs.sites.size() == 0 && !belief &&
         std::any_of(observed.others.begin(), observed.others.end(), differentiates);
}

bool Subject::is_constant() const {
  if (belief || std::count(runs.constant.begin(), runs.constant.end(), false) > 0) return false;
  if (rows() == runs.sites.size()) return true;
  const OutputScale scale = own_scale(*this, runs);
  return runs.sites.size() >= 3 && scale.unit[0] <= 1e-14 * std::abs(scale.offset[0]);
}

Sample::Sample(const Subject& subject, Index rows, const std::vector<Index>& forced)
    : runs(subject.problem.x.rows()),
      gradients(runs),
      columns(telling_outputs(subject.runs.sites.y, subject.runs.constant)),
      weight(independent_outputs(subject.runs.sites.y(Eigen::indexing::all, columns))) {
  const Sites& all = subject.runs.sites;
  Random random(subject.problem.options.seed, Stream::subset);
  std::vector<Index> order = random.permutation(all.size());
  const std::vector<Index> sorted = all.sorted_order();
  for (Index& site : order) site = sorted[site];
  observations = subject.observations();
  const Index others = all.slope_count() + static_cast<Index>(observations.size());
  // Gradients and observations show what a grid hides.
  const std::vector<Index> shown(
      order.begin(), order.begin() + (others > 0 ? 0 : std::min<Index>(all.size(), 1000)));
  aliasing.emplace(subject.problem.inputs, all.x(shown, Eigen::indexing::all));
  order.resize(std::min(all.size(), std::max(rows / 3, rows - others)));
  rows -= static_cast<Index>(order.size());
  if (!observations.empty())
    observations = some_observations(observations, std::max(rows / 2, rows - all.slope_count()),
                                     4 * rows, random);
  rows -= static_cast<Index>(observations.size());
  std::vector<bool> used(all.size());
  std::vector<bool> sloped(all.size());
  for (const Index site : order) {
    used[site] = true;
    if (all.slopes.size() > 0)
      sloped[site] = (rows -= (!all.slopes.row(site).array().isNaN()).count()) >= 0;
  }
  for (const Index row : forced) used[subject.runs.site_of_row[row]] = true;
  for (std::size_t row = 0; row < runs.size(); ++row) {
    const Index site = subject.runs.site_of_row[row];
    runs[row] = site >= 0 && used[site];
    gradients[row] = site >= 0 && sloped[site];
  }
}

Training::Training(const Subject& subject, std::shared_ptr<const Sample> given,
                   std::vector<Index> doubted_rows)
    : subject(subject),
      sample(std::move(given)),
      doubted(std::move(doubted_rows)),
      runs(doubted.empty() ? subject.runs : MergedRuns(subject.problem, subject.outputs, doubted)),
      scale(own_scale(subject, runs)) {
  if (subject.outputs.size() == 1 && scale.unit[0] == 0)
    scale.unit[0] = scale.offset[0] == 0 ? 1 : std::abs(scale.offset[0]);
  const std::vector<bool> used = marked_sites(runs, sample->runs);
  for (const Index site : runs.sites.sorted_order()) {
    if (used[site]) chosen.push_back(site);
  }
  auto own = std::make_shared<Data>(subject.problem.inputs, sampled_sites(runs, chosen, *sample),
                                    sample->observations);
  attach(own->rows, subject.belief);
  data = std::move(own);
  if (subject.is_equation()) equation_degree = pilot_solution(*data, scale);
  OutputScale learned{scale.offset(sample->columns), scale.unit(sample->columns), scale.warps};
  standard = canonical(on_scale(*data, learned), on_grid);
  learned.offset.setZero();
  relative = standardised(*data, data->seen, learned);
  relative.repeated *= learned.safe_unit().cwiseInverse().asDiagonal();
  relative = canonical(std::move(relative), rounded);
  charge = tail_energy_of(*this) + sample->weight * standard.log_stretch;
  standard.log_stretch = relative.log_stretch = 0;
}

}  // namespace bayeschaos
