#include "inference/evidence.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

namespace bayeschaos {
namespace {

std::unique_ptr<Likelihood> likelihood_of(const Problem& problem, const FactorLayout& layout,
                                          const Execution& execution) {
  const Sites& sites = problem.sites;
  if (!problem.basis)
    return product_likelihood(Factors(problem.inputs, layout).tabulate(sites.x), sites.y,
                              execution);
  const bool alike = sites.places.cols() == 0 &&
                     sites.known_variance.minCoeff() == sites.known_variance.maxCoeff();
  const auto make =
      alike && sites.size() > problem.basis->size() ? gram_likelihood : basis_likelihood;
  return make(*problem.basis, sites.x, sites.y, execution);
}

}  // namespace

double misfit_energy(const Problem& problem, const Hyperparameters& hyper, Likelihood& likelihood,
                     HyperGradient& by) {
  const Sites& sites = problem.sites;
  const Vector diagonal = sites.diagonal(hyper);
  if (!hyper.spectrum.main.allFinite() || !(hyper.spectrum.main.minCoeff() > 0) ||
      !diagonal.allFinite() || !likelihood.factor(hyper.spectrum, diagonal)) {
    return std::numeric_limits<double>::infinity();
  }
  const Matrix pure_error = sites.scatter.whitened(hyper).cwiseAbs2();
  double value = (likelihood.log_determinant() + sites.scatter.log_determinant(hyper)) / 2;
  const double misfit = (likelihood.misfit() + pure_error.colwise().sum().transpose()).mean();

  // Outputs that share hyperparameters share the scale here too. Given scales of their own, they
  // would agree on a covariance that fails wildly for the few that are rougher than the rest.
  const double freedom = scale_freedom(sites);
  double precision = 0;  // Twice the derivative of the value in the misfit.
  if (hyper.scale) {
    precision = 1 / *hyper.scale;
    value += ((freedom - scale_prior_runs) * std::log(*hyper.scale) + precision * misfit) / 2;
    by.scale = (freedom - scale_prior_runs - precision * misfit) / 2;
  } else {
    precision = freedom / (misfit + scale_prior_runs);
    value += freedom / 2 * std::log(misfit + scale_prior_runs);
  }
  const Vector weights =
      Vector::Constant(sites.y.cols(), precision / static_cast<double>(sites.y.cols()));

  Vector by_diagonal;
  by.spectrum = likelihood.gradient(hyper.spectrum, weights, by_diagonal);
  by.remainder = hyper.remainder * by_diagonal.sum();
  add_noise_gradient(sites, hyper, by_diagonal, pure_error * weights, by);
  if (hyper.scale) by.scale -= by_diagonal.dot(sites.known_variance) / *hyper.scale;
  return value;
}

double energy_at(const Problem& problem, const Hyperprior& hyperprior, Likelihood& likelihood,
                 const Vector& z, Vector& gradient) {
  const Hyperparameters hyper = hyperprior.decode(z);
  gradient = z;
  HyperGradient by;
  const double value = misfit_energy(problem, hyper, likelihood, by);
  if (!std::isfinite(value)) return std::numeric_limits<double>::infinity();
  const Vector by_z = hyperprior.pull_back(z, hyper, std::move(by));
  if (!by_z.allFinite()) return std::numeric_limits<double>::infinity();
  gradient += problem.independent_outputs * by_z;
  return problem.independent_outputs * value + z.squaredNorm() / 2;
}

double scale_freedom(const Sites& sites) {
  return std::max(sites.observations() - 1 + scale_prior_runs, 3.0);
}

void add_noise_gradient(const Sites& sites, const Hyperparameters& hyper, const Vector& by_diagonal,
                        const Vector& pure_error, HyperGradient& by) {
  // A long step can take a learned noise to 0 by underflow, and its slopes still need a gradient.
  if (hyper.noise == 0 && hyper.noise_slopes.size() == 0) return;
  const Vector by_site =
      by_diagonal.array() * hyper.noise_at(sites.places).array() / sites.repeats.array();
  const Vector by_repeat = (sites.scatter.freedom - pure_error) / 2;
  by.noise = by_site.sum() + by_repeat.sum();
  by.noise_slopes =
      sites.places.transpose() * by_site + sites.scatter.places.transpose() * by_repeat;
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
      likelihood_of(*this, hyperprior.layout(), execution);
  return [this, hyperprior, likelihood, execution](const Vector& z, Vector& gradient) {
    execution.check();
    return energy_at(*this, hyperprior, *likelihood, z, gradient);
  };
}

}  // namespace bayeschaos
