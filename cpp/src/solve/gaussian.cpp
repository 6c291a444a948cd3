#include "bayeschaos/gaussian.hpp"

#include <cmath>
#include <utility>

#include "solve/factorisation.hpp"
#include "support/dense.hpp"
#include "support/message.hpp"
#include "support/normal.hpp"

namespace bayeschaos {
namespace {

// Past this many coefficients the precision form is too large to be a fallback.
constexpr Index fallback_size = 3000;

Observations whitened(const GaussianPrior& prior, Observations data) {
  require(data.rows.rows() > 0, "there are no observations");
  require(data.rows.cols() == prior.size(), "the observations are of ", data.rows.cols(),
          " coefficients, but the prior is on ", prior.size());
  require(data.values.rows() == data.rows.rows() && data.noise_variance.size() == data.rows.rows(),
          "each observation needs one row, one value and one noise variance");
  require(data.values.allFinite(), "the observed values must be finite");
  require(data.noise_variance.allFinite() && data.noise_variance.minCoeff() >= 0,
          "noise variances must be finite and not negative");
  if (!prior.mean().isZero(0)) data.values.colwise() -= Vector(data.rows * prior.mean());
  data.rows = prior.whiten(std::move(data.rows));
  return data;
}

std::shared_ptr<const Factorisation> factorise(Observations data, Form form,
                                               const Execution& execution) {
  const Index size = data.rows.cols();
  if (form == Form::kernel || (form == Form::automatic && data.rows.rows() <= size)) {
    const bool fussy = form == Form::automatic && size <= fallback_size;
    if (auto kernel = kernel_form(data, fussy, execution)) return kernel;
  }
  return precision_form(std::move(data), execution);
}

}  // namespace

GaussianPrior::GaussianPrior(Vector mean, Matrix root)
    : mean_(std::move(mean)), root_(std::move(root)) {
  require(size() > 0 && mean_.allFinite(), "the prior mean must be finite, and not empty");
  require(
      root_.rows() == size() && (root_.cols() == 1 || root_.cols() == size()) && root_.allFinite(),
      "the prior's root must be finite, and square or one column");
}

GaussianPrior GaussianPrior::independent(Vector mean, const Vector& std) {
  require(std.size() == mean.size(), "the prior has ", mean.size(), " means but ", std.size(),
          " standard deviations");
  require(std.allFinite() && (std.array() >= 0).all(),
          "the prior's standard deviations must be finite and not negative");
  return {std::move(mean), std};
}

GaussianPrior GaussianPrior::correlated(Vector mean, const Matrix& covariance) {
  require(covariance.rows() == mean.size() && covariance.cols() == mean.size(), "the prior has ",
          mean.size(), " means, but its covariance is ", covariance.rows(), " by ",
          covariance.cols());
  require(covariance.allFinite() && covariance.isApprox(covariance.transpose(), 1e-10),
          "the prior covariance must be finite and symmetric");
  std::optional<Matrix> root = dense::semidefinite_root(covariance);
  if (!root) throw std::invalid_argument("the prior covariance has a negative eigenvalue");
  return {std::move(mean), std::move(*root)};
}

Matrix GaussianPrior::whiten(Matrix rows) const {
  if (root_.cols() > 1) return dense::product(rows, root_);
  for (Index j = 0; j < rows.cols(); ++j) {
    if (root_(j, 0) != 1) rows.col(j) *= root_(j, 0);
  }
  return rows;
}

Matrix GaussianPrior::colour(const Matrix& columns) const {
  if (root_.cols() > 1) return dense::product(root_, columns);
  return root_.col(0).asDiagonal() * columns;
}

GaussianPosterior::GaussianPosterior(GaussianPrior prior, Observations observations, Form form,
                                     const Execution& execution)
    : prior_(std::move(prior)) {
  adopt(factorise(whitened(prior_, std::move(observations)), form, execution));
}

void GaussianPosterior::adopt(std::shared_ptr<const Factorisation> factorisation) {
  factorisation_ = std::move(factorisation);
  mean_ = prior_.colour(factorisation_->mean()).colwise() + prior_.mean();
  if (!mean_.allFinite())
    throw NumericalError("conditioning overflowed; rescale the prior or the data");
}

GaussianPosterior GaussianPosterior::updated(const Observations& more) const {
  require(more.values.cols() == mean_.cols(), "the new values have ", more.values.cols(),
          " columns, and the old ones ", mean_.cols());
  const Observations& old = factorisation_->data();
  const Observations added = whitened(prior_, more);
  Observations all{dense::stacked(old.rows, added.rows), dense::stacked(old.values, added.values),
                   dense::stacked(old.noise_variance, added.noise_variance)};
  auto extended = factorisation_->extended(all);
  GaussianPosterior posterior = *this;
  posterior.adopt(extended ? extended : factorise(std::move(all), Form::automatic, {1}));
  return posterior;
}

Form GaussianPosterior::form() const { return factorisation_->form(); }

Matrix GaussianPosterior::covariance() const {
  return prior_.colour(prior_.colour(factorisation_->covariance()).transpose());
}

Vector GaussianPosterior::variance_of(const Matrix& rows) const {
  require(rows.cols() == prior_.size(), "each row needs ", prior_.size(), " entries, not ",
          rows.cols());
  return factorisation_->variance_of(prior_.whiten(rows));
}

Matrix GaussianPosterior::draw_errors(Index count, Seed seed) const {
  require(count >= 0, "the number of draws cannot be negative");
  Random random(seed, Stream::functions);
  return prior_.colour(factorisation_->draw_errors(count, random));
}

Dual GaussianPosterior::dual() const { return factorisation_->dual(); }

std::vector<Matrix> GaussianPosterior::precision_blocks(
    const std::vector<std::vector<Index>>& sets) const {
  const Index count = factorisation_->data().rows.rows();
  for (const std::vector<Index>& set : sets) {
    for (const Index k : set) require(k >= 0 && k < count, "there is no observation ", k);
  }
  return factorisation_->precision_blocks(sets);
}

double GaussianPosterior::log_determinant() const { return factorisation_->log_determinant(); }

Matrix GaussianPosterior::misfit() const { return factorisation_->misfit(); }

double GaussianPosterior::log_evidence() const {
  const Matrix& values = factorisation_->data().values;
  return -(static_cast<double>(values.size()) * std::log(2 * pi) +
           static_cast<double>(values.cols()) * log_determinant() + misfit().trace()) /
         2;
}

EvidenceGradient GaussianPosterior::evidence_gradient() const {
  const auto columns = static_cast<double>(mean_.cols());
  const EvidenceGradient each = evidence_gradient(Vector::Constant(mean_.cols(), 1 / columns));
  return {columns * each.by_log_variance, columns * each.by_noise_variance};
}

EvidenceGradient GaussianPosterior::evidence_gradient(const Vector& misfit_weights) const {
  require(misfit_weights.size() == mean_.cols(), "each column of values needs one weight");
  const Dual solved = dual();
  return {(factorisation_->mean().cwiseAbs2() * misfit_weights - factorisation_->explained()) / 2,
          (solved.weights.cwiseAbs2() * misfit_weights - solved.precision) / 2};
}

}  // namespace bayeschaos
