#include "rows/problem.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "rows/bounds.hpp"
#include "rows/periods.hpp"
#include "support/dense.hpp"
#include "support/message.hpp"
#include "support/order.hpp"

namespace bayeschaos {
namespace {

// Beyond these, the variance of an output cannot be represented.
constexpr double largest_output = 1e150;
constexpr double smallest_output = 1e-130;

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

void name_outputs(Labels& labels, Index outputs) {
  for (Index k = 0, missing = labels.outputs.empty() ? outputs : 0; k < missing; ++k) {
    labels.outputs.push_back(outputs == 1 ? "y" : text("y", k));
  }
  require(static_cast<Index>(labels.outputs.size()) == outputs, "there are ", labels.outputs.size(),
          " names for ", outputs, " outputs");
  labels.flat = labels.flat && outputs == 1;
}

void check_series(const std::vector<Series>& all, Index outputs) {
  Index end = 0;
  for (const auto& [name, first, positions] : all) {
    require(first >= end && positions.rows() > 0 && positions.rows() <= outputs - first, "the ",
            positions.rows(), " positions of '", name, "' do not suit the ", outputs, " outputs");
    require(positions.cols() <= 3 && (positions.array().abs() < largest_output).all(),
            "the positions of '", name, "' must be finite, and in at most three dimensions");
    end = first + positions.rows();
  }
}

Matrix expanded(const Matrix& std, const Matrix& y) {
  return std.replicate(y.rows() / std.rows(), y.cols() / std.cols());
}

}  // namespace

Problem::Problem(Inputs inputs, Points x, Matrix y, FitOptions options)
    : inputs(std::move(inputs)), x(std::move(x)), y(std::move(y)), options(std::move(options)) {
  const Index runs = this->x.rows();
  const FitOptions& given = this->options;
  require(runs <= max_runs, "there are ", runs, " runs; the limit is ", max_runs);
  require(this->y.cols() <= max_outputs, "there are ", this->y.cols(), " outputs; the limit is ",
          max_outputs);
  require(runs * std::max(this->y.cols(), this->inputs.size()) <= max_values, runs,
          " runs times the inputs, or times the outputs, are past the limit of ", max_values);
  check_runs(this->inputs, this->x, this->y);
  require(runs > 0 || !given.observations.empty(), "there are no runs");
  if (given.noise.kind == Noise::Kind::known) check_noise(given.noise.std, this->y);
  require(given.terms || !given.prior, "a Gaussian prior needs a basis; give degree or terms");
  require(given.terms || !given.sparse, "the sparse prior needs a basis; give degree or terms");
  require(!given.prior || !given.sparse, "a fit has one prior: Gaussian or sparse");
  name_outputs(this->options.labels, this->y.cols());
  check_series(given.series, this->y.cols());
  // A curve may have a gap in every run.
  if (given.series.empty()) check_has_values(natural_order(this->y.cols()));

  check_knowledge(*this);
  check_outputs(*this);
  unwrap_periods(*this);
  const double size =
      runs == 0 ? 0 : this->y.array().isNaN().select(0, this->y).cwiseAbs().maxCoeff();
  require(size == 0 || size > smallest_output, "the output is at most ", size,
          ", too small for its variance to be represented; change its unit");
  if (!given.terms || given.ridge) return;
  // The user's prior has an entry for every term, so none may be dropped from under it.
  basis.emplace(this->inputs, given.prior ? *given.terms : given.terms->within(this->inputs));
  require(runs * basis->size() <= max_design_entries, runs, " runs of ", basis->size(),
          " terms are past the limit of ", max_design_entries,
          " for their product; lower the degree, or leave it for the fit to choose");
  require(!given.prior || given.prior->size() == basis->size(), "the prior is on ",
          given.prior ? given.prior->size() : 0, " coefficients, but the basis has ",
          basis->size());
}

Problem Problem::extended(const Inputs& laws, const PointsRef& more_x, const Matrix& more_y,
                          const Extras& extras) const {
  const Matrix& more_noise = extras.noise_std;
  check_runs(laws, more_x, more_y);
  require(more_y.cols() == y.cols(), "the new runs have ", more_y.cols(),
          " outputs, and the old ones ", y.cols());
  check_bounds(*this, more_y);
  FitOptions all = options;
  if (more_noise.size() > 0) {
    require(options.noise.kind == Noise::Kind::known,
            "the fit had no known noise, so new runs cannot have it; fit all the runs with noise");
    check_noise(more_noise, more_y);
    all.noise.std = dense::stacked(expanded(options.noise.std, y), expanded(more_noise, more_y));
  } else {
    require(options.noise.std.rows() <= 1 || more_y.rows() == 0,
            "the fit had a noise for each run; give the new runs' noise too");
  }
  check_gradients(extras.gradients, more_y.rows(), y.cols(), inputs.size());
  if (options.gradients.size() + extras.gradients.size() > 0) {
    all.gradients.setConstant(y.rows() + more_y.rows(), y.cols() * inputs.size(), std::nan(""));
    if (options.gradients.size() > 0) all.gradients.topRows(y.rows()) = options.gradients;
    if (extras.gradients.size() > 0) all.gradients.bottomRows(more_y.rows()) = extras.gradients;
  }
  all.observations.insert(all.observations.end(), extras.observations.begin(),
                          extras.observations.end());
  return {laws, dense::stacked(x, Points(more_x)), dense::stacked(given_y(), more_y),
          std::move(all)};
}

void Problem::check_has_values(const std::vector<Index>& outputs) const {
  for (const Index k : outputs) {
    const auto of_it = [k](const Observation& observation) { return observation.output == k; };
    require(!y.col(k).array().isNaN().all() ||
                std::any_of(options.observations.begin(), options.observations.end(), of_it),
            "output '", options.labels.outputs[k], "' has no value: ", y.rows(), " of ", y.rows(),
            " failed (NaN)");
  }
}

const Output& Problem::output(Index k) const {
  static const Output unknown;
  return options.outputs.empty() ? unknown : options.outputs[k];
}

bool Problem::fused() const {
  return options.cheaper || options.smoothness || options.ridge || options.coregional ||
         options.gradients.size() > 0 || !options.observations.empty();
}

bool Problem::may_share() const {
  return options.noise.kind != Noise::Kind::known && !options.prior && !options.sparse && !fused();
}

Index Problem::periodic_outputs() const {
  return std::count_if(options.outputs.begin(), options.outputs.end(),
                       [](const Output& output) { return output.period > 0; });
}

bool Problem::may_warp() const {
  const std::optional<Cheaper>& cheaper = options.cheaper;
  return options.transform && !options.terms &&
         (!cheaper || !cheaper->discrepancy || !cheaper->scale);
}

bool Problem::prior_is_given() const {
  return options.prior || (options.cheaper && !options.cheaper->discrepancy);
}

bool Problem::prior_is_free() const {
  return !prior_is_given() && !options.terms && !options.smoothness && !options.ridge;
}

double Problem::possible_points() const {
  double points = 1;
  for (Index i = 0; i < inputs.size(); ++i)
    points *= inputs.law(i).atoms() > 0 ? static_cast<double>(inputs.law(i).atoms()) : HUGE_VAL;
  return points;
}

double Problem::noise_variance(Index row, Index output) const {
  return options.noise.kind == Noise::Kind::known
             ? std::pow(broadcast(options.noise.std, row, output), 2)
             : 0;
}

}  // namespace bayeschaos
