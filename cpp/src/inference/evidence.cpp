#include "inference/evidence.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

#include "inference/likelihood.hpp"

namespace bayeschaos {
namespace {

double energy_at(const Problem& problem, const Hyperprior& hyperprior, Likelihood& likelihood,
                 const Vector& z, Vector& gradient) {
  const Sites& sites = problem.sites;
  const Hyperparameters hyper = hyperprior.decode(z);
  const Vector diagonal = sites.diagonal(hyper.remainder, hyper.noise, hyper.scale);
  gradient = z;
  if (!hyper.spectrum.main.allFinite() || !(hyper.spectrum.interaction > 0) ||
      !diagonal.allFinite() || !likelihood.factor(hyper.spectrum, diagonal)) {
    return std::numeric_limits<double>::infinity();
  }
  double value = likelihood.log_determinant() / 2;
  Vector misfit = likelihood.misfit();
  Vector pure_error = Vector::Zero(misfit.size());
  HyperGradient by;
  if (hyper.noise > 0) {
    pure_error = sites.deviations.colwise().squaredNorm().transpose() / hyper.noise;
    misfit += pure_error;
    value += sites.contrasts / 2 * std::log(hyper.noise);
    by.noise = sites.contrasts / 2;
  }

  // Twice the derivative of the value in each output's misfit.
  Vector weights(misfit.size());
  const auto outputs = static_cast<double>(misfit.size());
  const double freedom = scale_freedom(sites);
  if (hyper.scale) {
    weights.setConstant(1 / (*hyper.scale * outputs));
    value += ((freedom - scale_prior_runs) * std::log(*hyper.scale) + weights.dot(misfit)) / 2;
    by.scale = (freedom - scale_prior_runs - weights.dot(misfit)) / 2;
  } else {
    misfit.array() += scale_prior_runs;
    weights = freedom / outputs * misfit.cwiseInverse();
    value += freedom / 2 * misfit.array().log().mean();
  }

  Vector by_diagonal;
  by.spectrum = likelihood.gradient(hyper.spectrum, weights, by_diagonal);
  by.remainder = hyper.remainder * by_diagonal.sum();
  by.noise +=
      hyper.noise * by_diagonal.cwiseQuotient(sites.repeats).sum() - weights.dot(pure_error) / 2;
  if (hyper.scale) by.scale -= by_diagonal.dot(sites.known_variance) / *hyper.scale;
  const Vector by_z = hyperprior.pull_back(z, hyper, std::move(by));
  if (!by_z.allFinite() || !std::isfinite(value)) return std::numeric_limits<double>::infinity();
  gradient += problem.independent_outputs * by_z;
  return problem.independent_outputs * value + z.squaredNorm() / 2;
}

}  // namespace

Sites Sites::subset(const std::vector<Index>& chosen) const {
  return {x(chosen, Eigen::indexing::all),
          y(chosen, Eigen::indexing::all),
          known_variance(chosen),
          repeats(chosen),
          deviations,
          contrasts};
}

Vector Sites::diagonal(double remainder, double noise, std::optional<double> scale) const {
  return remainder + noise / repeats.array() + known_variance.array() / scale.value_or(1);
}

double scale_freedom(const Sites& sites) {
  return static_cast<double>(sites.size()) + sites.contrasts - 1 + scale_prior_runs;
}

double Problem::cost(const FactorLayout& layout) const {
  const auto runs = static_cast<double>(sites.size());
  const auto outputs = static_cast<double>(sites.y.cols());
  if (!basis) {
    return runs * runs *
           (runs / 2 + 1.5 * (layout.size() + 4 * static_cast<double>(layout.inputs()) + outputs));
  }
  const auto terms = static_cast<double>(basis->size());
  const double side = std::min(runs, terms);
  return runs * terms * (side + 100 + 4 * outputs) + side * side * side / 3;
}

Objective Problem::energy(const Hyperprior& hyperprior, const Execution& execution) const {
  const std::shared_ptr<Likelihood> likelihood =
      basis ? basis_likelihood(*basis, sites.x, sites.y, execution)
            : product_likelihood(Factors(inputs, hyperprior.layout()).tabulate(sites.x), sites.y,
                                 execution);
  return [this, hyperprior, likelihood, execution](const Vector& z, Vector& gradient) {
    execution.check();
    return energy_at(*this, hyperprior, *likelihood, z, gradient);
  };
}

}  // namespace bayeschaos
