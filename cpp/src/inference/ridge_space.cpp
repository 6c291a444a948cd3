#include "inference/ridge_space.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

#include "inference/hinge.hpp"
#include "inference/product_kernel.hpp"

namespace bayeschaos {
namespace {

// The shares of the variance that the two parts have. That of the inputs' own terms may vanish.
struct Shares {
  explicit Shares(double z) {
    const Hinge drop(-z, 0.5, 7);
    const double odds = std::exp(std::max(-3 + 2.5 * z - drop.value, -60.0));
    ridge = 1 / (1 + odds);
    own = odds * ridge;
    slope = 2.5 + drop.slope;
  }
  double ridge;
  double own;
  double slope;  // Of the logarithm of their ratio.
};

// (rows, directions) From a matrix with a column for each of a layout's factors.
Matrix summed_by_direction(const FactorLayout& layout, const Matrix& by_factor) {
  Matrix sums(by_factor.rows(), layout.inputs());
  for (Index k = 0; k < layout.inputs(); ++k)
    sums.col(k) = by_factor.middleCols(layout.first(k), layout.top(k)).rowwise().sum();
  return sums;
}

}  // namespace

RidgeSpace::RidgeSpace(PlainSpace plain, const std::vector<int>& top_degrees)
    : plain_(std::move(plain)), ridge_(FactorLayout(top_degrees), {false}) {}

Matrix RidgeSpace::weights(const Vector& z) const {
  return z.tail(inputs() * directions()).reshaped(inputs(), directions());
}

Hyperparameters RidgeSpace::decode(const Vector& z) const {
  const Shares shares(z[odds_place()]);
  Hyperparameters hyper = plain_.decode(plain_part(z));
  hyper.spectrum = hyper.spectrum.scaled(shares.own);
  hyper.ridge = {weights(z).colwise().normalized(),
                 ridge_.decode(ridge_part(z)).spectrum.scaled(shares.ridge)};
  return hyper;
}

Vector RidgeSpace::start_at(const Vector& z, const Matrix& directions) const {
  const Matrix lengthened = std::sqrt(inputs()) * directions.colwise().normalized();
  Vector start(odds_place() + 1 + directions.size());
  start << plain_part(z), Vector::Zero(ridge_.size() + 1), lengthened.reshaped();
  return start;
}

std::unique_ptr<KernelLikelihood> RidgeSpace::likelihood(const Execution& execution) const {
  const Problem& problem = *plain_.problem;
  return product_likelihood(
      Factors(problem.inputs, plain_.hyperprior.layout()).tabulate(problem.sites.x),
      problem.sites.y, execution);
}

double RidgeSpace::evaluate(KernelLikelihood& likelihood, const Matrix& t, const Vector& z,
                            Vector& gradient, const Execution& execution) const {
  constexpr double infinite = std::numeric_limits<double>::infinity();
  gradient = z;
  const Hyperparameters hyper = decode(z);
  if (!hyper.ridge || !(z.cwiseAbs().maxCoeff() < 40)) return infinite;
  const auto& [unit, spectrum] = *hyper.ridge;
  const Matrix sums = dense::product(t, unit);
  const Matrix table = ridge_table(spectrum.layout, sums);
  const Matrix ones = Matrix::Ones(rows(), directions());
  likelihood.set_addend(atom_covariance(spectrum, {table, table, ones}, execution));
  HyperGradient by;
  double value = misfit_energy(*plain_.problem, hyper, likelihood, by);
  if (!std::isfinite(value)) return infinite;
  const AtomGradient by_ridge = atom_covariance_gradient(spectrum, {table, table, ones},
                                                         likelihood.by_addend(), true, execution);
  const Shares shares(z[odds_place()]);
  gradient[odds_place()] +=
      shares.slope * (shares.ridge * by.spectrum.tail(inputs() + 1).sum() -
                      shares.own * by_ridge.spectrum.tail(directions() + 1).sum());
  gradient.head(plain_size()) +=
      plain_.hyperprior.pull_back(plain_part(z), plain_.decode(plain_part(z)), std::move(by));
  gradient.segment(plain_size(), ridge_.size()) += ridge_.pull_back(
      ridge_part(z), ridge_.decode(ridge_part(z)), {by_ridge.spectrum, 0, 0, 0, {}});

  const Matrix by_factor = by_ridge.by_left.cwiseProduct(ridge_table(spectrum.layout, sums, true)) *
                           spectrum.factor.asDiagonal();
  const Matrix by_unit =
      2 * dense::product(t.transpose(), summed_by_direction(spectrum.layout, by_factor));
  value += z.head(odds_place() + 1).squaredNorm() / 2;
  for (Index k = 0; k < directions(); ++k) {
    // A normal prior would draw the weights to zero, where they have no direction.
    const double length = weights(z).col(k).norm();
    const double excess = length - std::sqrt(inputs());
    value += excess * excess;
    gradient.segment(odds_place() + 1 + k * inputs(), inputs()) =
        by_unit.col(k) / length +
        (2 * excess - by_unit.col(k).dot(unit.col(k)) / length) * unit.col(k);
  }
  return gradient.allFinite() ? value : infinite;
}

Objective RidgeSpace::energy(const Execution& execution) const {
  return [space = *this, own = std::shared_ptr(likelihood(execution)), execution,
          t = standard_variables(plain_.problem->inputs, plain_.problem->sites.x)](
             const Vector& z, Vector& gradient) {
    execution.check();
    return space.evaluate(*own, t, z, gradient, execution);
  };
}

RidgeSpace::Local RidgeSpace::local(const Vector& z) const {
  constexpr double step = 1e-5;
  const Sites& sites = plain_.problem->sites;
  const Matrix t = standard_variables(plain_.problem->inputs, sites.x);
  const std::unique_ptr<KernelLikelihood> fit = likelihood({1});
  Vector unused;
  evaluate(*fit, t, z, unused, {1});
  const Spectrum spectrum =
      ridge_.decode(ridge_part(z)).spectrum.scaled(Shares(z[odds_place()]).ridge);
  const Matrix sums = dense::product(t, Matrix(weights(z).colwise().normalized()));
  const auto mean_at = [&](const Matrix& places) -> Vector {
    const Matrix cross = cross_covariance(spectrum, ridge_table(spectrum.layout, places),
                                          ridge_table(spectrum.layout, sums));
    return dense::product(Matrix(cross.array() - Spectrum::constant_variance),
                          fit->solved().transpose());
  };
  Matrix slopes(inputs() * directions(), rows());
  for (Index k = 0; k < directions(); ++k) {
    const Eigen::RowVectorXd shift = step * Eigen::RowVectorXd::Unit(directions(), k);
    const Vector along = (mean_at(sums.rowwise() + shift) - mean_at(sums.rowwise() - shift)) / 2;
    const Vector own = weights(z).col(k);
    const Matrix across = t - sums.col(k).lazyProduct(own.normalized().transpose());
    slopes.middleRows(k * inputs(), inputs()) =
        across.transpose() * (along / step / own.norm()).asDiagonal();
  }
  dense::forward_solve_rows(slopes, fit->root());
  const std::optional<double> scale = plain_.decode(plain_part(z)).scale;
  const double precision =
      scale ? 1 / *scale : scale_freedom(sites) / (fit->misfit()[0] + scale_prior_runs);
  return {mean_at(sums), precision * dense::product(slopes, slopes.transpose())};
}

Vector RidgeSpace::fresh_start(const Vector& carried) const {
  Vector z = carried;
  z.segment(plain_size(), ridge_.size()).setZero();
  return z;
}

Vector RidgeSpace::flat_start(const Vector& carried) const {
  Vector z = carried;
  z.segment(plain_size(), ridge_.size()) = ridge_.flat_start();
  return z;
}

// The runs may pin the weights far too tightly for the warm-up to find.
Vector RidgeSpace::pace(const Vector& mode, const Execution& /*execution*/) const {
  const Matrix curvature = local(mode).curvature;
  Vector paces(mode.size());
  paces << plain_.hyperprior.pace(), ridge_.pace(), 0.5,
      (1 + curvature.diagonal().array() / 2).rsqrt();
  // Each weight's own curvature is low if it is most of its direction.
  for (Index k = 0; k < directions(); ++k) {
    auto own = paces.segment(odds_place() + 1 + k * inputs(), inputs());
    own = own.cwiseMin(10 * own.minCoeff());
  }
  return paces;
}

std::vector<int> RidgeSpace::degrees() const {
  std::vector<int> tops = plain_.degrees();
  for (Index k = 0; k < directions(); ++k) tops.push_back(ridge_.layout().top(k));
  return tops;
}

double RidgeSpace::unexplained(const Vector& z) const {
  return plain_.unexplained(plain_part(z)) + 0.1 * Shares(z[odds_place()]).own;
}

std::vector<int> RidgeSpace::felt(const Vector& z) const {
  const Shares shares(z[odds_place()]);
  const Spectrum own = plain_.decode(plain_part(z)).spectrum.scaled(shares.own);
  std::vector<int> tops = shares.own < 1e-8
                              ? plain_.degrees()
                              : felt_degrees(own, plain_.unexplained(plain_part(z)), rows());
  const Spectrum ridge = ridge_.decode(ridge_part(z)).spectrum.scaled(shares.ridge);
  for (const int top : felt_degrees(ridge, unexplained(z), (rows() - inputs()) / 2))
    tops.push_back(top);
  return tops;
}

RidgeSpace RidgeSpace::with_degrees(const std::vector<int>& tops) const {
  const auto split = tops.begin() + inputs();
  return {plain_.with_degrees({tops.begin(), split}), {split, tops.end()}};
}

Vector RidgeSpace::carry_over(const RidgeSpace& other, const Vector& z) const {
  const Index rest = 1 + inputs() * directions();
  Vector carried(odds_place() + rest);
  carried << plain_.carry_over(other.plain_, other.plain_part(z)),
      ridge_.carry_over(other.ridge_, other.ridge_part(z)), z.tail(rest);
  return carried;
}

}  // namespace bayeschaos
