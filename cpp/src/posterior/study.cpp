#include "posterior/study.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <map>
#include <utility>

#include "support/dense.hpp"
#include "support/message.hpp"

namespace bayeschaos {
namespace {

// Beyond this, the variance of an output cannot be represented.
constexpr double largest_output = 1e150;

// Entry (row, column) of a matrix that may have one row, or one column, for all.
double broadcast(const Matrix& m, Index row, Index column) {
  return m(m.rows() == 1 ? 0 : row, m.cols() == 1 ? 0 : column);
}

void check_runs(const Inputs& inputs, const PointsRef& x, const Matrix& y) {
  inputs.check_shape(x);
  require(y.rows() == x.rows(), "X has ", x.rows(), " runs but y has ", y.rows(),
          "; give one output a run, in the same order");
  require(y.cols() > 0, "y has no outputs");
  for (Index row = 0; row < x.rows(); ++row) {
    if (y.row(row).array().isNaN().all()) continue;
    for (Index i = 0; i < inputs.size(); ++i) inputs.check_value(row, i, x(row, i));
    for (const double value : y.row(row)) {
      if (std::abs(value) > largest_output) {
        throw RowError(row, text("the output is ", value, "; if the run failed, mark it with NaN"));
      }
    }
  }
}

void check_noise(const Matrix& std, const Matrix& y) {
  require(std.rows() == 1 || std.rows() == y.rows(), "noise has ", std.rows(), " values for ",
          y.rows(), " runs; give one number, or one a run");
  require(std.cols() == 1 || std.cols() == y.cols(), "noise has ", std.cols(), " columns for ",
          y.cols(), " outputs");
  for (Index row = 0; row < y.rows(); ++row) {
    for (Index output = 0; output < y.cols(); ++output) {
      const double value = broadcast(std, row, output);
      if (std::isnan(y(row, output)) || (value >= 0 && value < largest_output)) continue;
      const std::string cause =
          text("noise is ", value, "; it is a standard deviation, finite and not negative");
      if (std.rows() > 1) throw RowError(row, cause);
      throw std::invalid_argument(cause);
    }
  }
}

Matrix expanded(const Matrix& std, const Matrix& y) {
  return std.replicate(y.rows() / std.rows(), y.cols() / std.cols());
}

double rounding(double magnitude) { return 8 * std::numeric_limits<double>::epsilon() * magnitude; }

}  // namespace

Study::Study(Inputs inputs, Points x, Matrix y, FitOptions options)
    : inputs(std::move(inputs)), x(std::move(x)), y(std::move(y)), options(std::move(options)) {
  const Index runs = this->x.rows();
  const FitOptions& given = this->options;
  require(runs <= max_runs, "there are ", runs, " runs; the limit is ", max_runs);
  check_runs(this->inputs, this->x, this->y);
  require(runs > 0, "there are no runs");
  if (given.noise.kind == Noise::Kind::known) check_noise(given.noise.std, this->y);
  require(given.terms || !given.prior, "a Gaussian prior needs a basis; give degree or terms");
  if (!given.terms) return;
  basis.emplace(this->inputs, *given.terms);
  require(runs * basis->size() <= max_design_entries, runs, " runs of ", basis->size(),
          " terms are past the limit of ", max_design_entries,
          " for their product; lower the degree, or leave it for the fit to choose");
  require(!given.prior || given.prior->size() == basis->size(), "the prior is on ",
          given.prior ? given.prior->size() : 0, " coefficients, but the basis has ",
          basis->size());
}

Study Study::extended(const PointsRef& more_x, const Matrix& more_y,
                      const Matrix& more_noise) const {
  check_runs(inputs, more_x, more_y);
  require(more_y.cols() == y.cols(), "the new runs have ", more_y.cols(),
          " outputs, and the old ones ", y.cols());
  FitOptions all = options;
  if (more_noise.size() > 0) {
    require(options.noise.kind == Noise::Kind::known,
            "the fit had no known noise, so new runs cannot have it; fit all the runs with noise");
    check_noise(more_noise, more_y);
    all.noise.std = dense::stacked(expanded(options.noise.std, y), expanded(more_noise, more_y));
  } else {
    require(options.noise.std.rows() <= 1,
            "the fit had a noise for each run; give the new runs' noise too");
  }
  return {inputs, dense::stacked(x, Points(more_x)), dense::stacked(y, more_y), std::move(all)};
}

double Study::noise_variance(Index row, Index output) const {
  return options.noise.kind == Noise::Kind::known
             ? std::pow(broadcast(options.noise.std, row, output), 2)
             : 0;
}

namespace {

// The rows of each distinct point, in order of first appearance.
std::vector<std::vector<Index>> rows_by_point(const Points& x, const Matrix& y) {
  const auto before = [&](Index a, Index b) { return row_before(x, a, b); };
  std::map<Index, std::size_t, decltype(before)> places(before);
  std::vector<std::vector<Index>> groups;
  for (Index row = 0; row < x.rows(); ++row) {
    if (y.row(row).hasNaN()) continue;
    const auto [place, added] = places.emplace(row, groups.size());
    if (added) groups.emplace_back();
    groups[place->second].push_back(row);
  }
  return groups;
}

}  // namespace

MergedRuns::MergedRuns(const Study& study, const std::vector<Index>& outputs)
    : site_of_row(study.x.rows(), -1) {
  const Matrix y = study.y(Eigen::indexing::all, outputs);
  const std::vector<std::vector<Index>> groups = rows_by_point(study.x, y);
  const auto count = static_cast<Index>(groups.size());
  const Eigen::RowVectorXd tolerance =
      y.array().isNaN().select(0, y).cwiseAbs().colwise().maxCoeff().unaryExpr(&rounding);
  sites = {
      Points(count, study.x.cols()), Matrix(count, y.cols()), Vector(count), Vector(count), {}, 0};
  std::vector<Index> repeated;
  for (Index site = 0; site < count; ++site) {
    const std::vector<Index>& rows = groups[site];
    Eigen::ArrayXd variances(rows.size());
    for (std::size_t k = 0; k < rows.size(); ++k) {
      site_of_row[rows[k]] = site;
      variances[static_cast<Index>(k)] = study.noise_variance(rows[k], outputs[0]);
      if (rows.size() > 1) repeated.push_back(rows[k]);
    }
    // Exact runs, if there are any, take all the weight.
    Index best = 0;
    const double least = variances.minCoeff(&best);
    const Vector weights = (variances == least).select(1, least / variances);
    const Matrix shifts = y(rows, Eigen::indexing::all).rowwise() - y.row(rows[best]);
    for (Index k = 0; k < weights.size(); ++k) {
      if (variances[k] > 0 || (shifts.row(k).cwiseAbs().array() <= tolerance.array()).all())
        continue;
      repeats_disagree = true;
      if (study.options.noise.kind == Noise::Kind::known) {
        throw RowError(rows[k],
                       "it repeats an earlier run with another output, but the noise of both is 0; "
                       "give their noise, or learn it");
      }
    }
    sites.x.row(site) = study.x.row(rows[0]);
    sites.y.row(site) = y.row(rows[best]) + weights.transpose() * shifts / weights.sum();
    sites.known_variance[site] = least / weights.sum();
    sites.repeats[site] = static_cast<double>(rows.size());
  }
  learns_noise = repeats_disagree || study.options.noise.kind == Noise::Kind::learned;
  if (learns_noise) sites.contrasts = sites.repeats.sum() - static_cast<double>(count);
  if (!learns_noise) repeated.clear();
  sites.deviations = y(repeated, Eigen::indexing::all);
  for (Index k = 0; k < sites.deviations.rows(); ++k)
    sites.deviations.row(k) -= sites.y.row(site_of_row[repeated[k]]);
  const bool exact = count > 0 && !repeats_disagree && sites.known_variance.maxCoeff() == 0;
  for (Index k = 0; k < y.cols(); ++k) {
    constant.push_back(exact &&
                       sites.y.col(k).maxCoeff() - sites.y.col(k).minCoeff() <= tolerance[k]);
  }
}

}  // namespace bayeschaos
