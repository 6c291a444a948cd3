#include "decisions/measurements.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "posterior/model.hpp"
#include "support/message.hpp"
#include "support/normal.hpp"

namespace bayeschaos {
namespace {

// A field's outputs are of one quantity, and so share one spread.
Vector spreads_of(const Posterior& posterior) {
  const Matrix values = posterior(posterior.inputs().sample(512), {1});
  Vector variances = (values.rowwise() - values.colwise().mean()).cwiseAbs2().colwise().mean();
  if (posterior.model().groups().size() == 1) variances.setConstant(variances.mean());
  return (variances.array() > 0)
      .select(variances.cwiseSqrt(), values.row(0).cwiseAbs().cwiseMax(1e-100).transpose());
}

Matrix squared_distances(const Matrix& positions) {
  Matrix squares = Matrix::Zero(positions.rows(), positions.rows());
  for (const auto& along : positions.colwise()) {
    const double range = along.maxCoeff() - along.minCoeff();
    if (range > 0)
      squares +=
          ((along.replicate(1, along.size()).rowwise() - along.transpose()) / range).cwiseAbs2();
  }
  return squares;
}

}  // namespace

Measurements::Measurements(Posterior posterior, const Matrix& measured,
                           const CalibrateOptions& options)
    : posterior_(std::move(posterior)),
      options_(options),
      prior_(options.prior.value_or(posterior_.inputs())),
      noise_(prior_.size()),
      discrepancy_(noise_ + (options.noise.size() == 0 ? 1 : 0)),
      length_(discrepancy_ + (options.learns_discrepancy ? 1 : 0)),
      end_(length_ + (options.positions.size() > 0 ? 1 : 0)) {
  require(measured.cols() == posterior_.outputs(), "there are measurements of ", measured.cols(),
          " outputs, but the fit has ", posterior_.outputs());
  require(!(measured.array().abs() > 1e150).any(),
          "a measurement is infinite; if it is missing, mark it with NaN");
  for (Index k = 0; k < measured.cols(); ++k) {
    if (!measured.col(k).array().isNaN().all()) outputs_.push_back(k);
  }
  check();
  const Eigen::ArrayXXd given = measured(Eigen::indexing::all, outputs_);
  repeats_ = (!given.isNaN()).cast<double>().colwise().sum();
  const Vector means =
      given.isNaN().select(0, given).colwise().sum().transpose() / repeats_.array();
  scatter_ =
      given.isNaN().select(0, given.rowwise() - means.array().transpose()).square().colwise().sum();
  spreads_ = spreads_of(posterior_);
  error_ = std::make_unique<SurrogateError>(posterior_, outputs_, means, !options.surrogate_error);
  if (options.positions.size() > 0)
    distances_ = squared_distances(options.positions(outputs_, Eigen::indexing::all));
}

void Measurements::check() const {
  const Index outputs = posterior_.outputs();
  require(!outputs_.empty() && static_cast<Index>(outputs_.size()) <= CalibrateOptions::max_outputs,
          "from 1 to ", CalibrateOptions::max_outputs, " outputs must be measured, not ",
          outputs_.size());
  const Vector& noise = options_.noise;
  require(noise.size() == 0 || (noise.size() == outputs && noise(outputs_).allFinite() &&
                                noise(outputs_).minCoeff() > 0),
          "noise is a standard deviation for each measured output, finite and positive");
  const Vector& discrepancy = options_.discrepancy;
  require(discrepancy.size() == 0 ||
              (!options_.learns_discrepancy && discrepancy.size() == outputs &&
               discrepancy(outputs_).allFinite() && discrepancy(outputs_).minCoeff() >= 0),
          "the discrepancy is either learned, or a standard deviation for each measured output");
  require(options_.positions.size() == 0 ||
              ((discrepancy.size() > 0 || options_.learns_discrepancy) &&
               options_.positions.rows() == outputs && options_.positions.allFinite()),
          "positions are for a discrepancy, with a finite row for each of the ", outputs,
          " outputs");
  const Inputs& inputs = posterior_.inputs();
  require(prior_.size() == inputs.size(), "the prior has ", prior_.size(), " inputs, and the fit ",
          inputs.size());
  for (Index i = 0; i < inputs.size(); ++i) {
    require(inputs.law(i).admits(prior_.law(i).from_score(-4)) &&
                inputs.law(i).admits(prior_.law(i).from_score(4)),
            "the prior of '", inputs.name(i), "' reaches beyond ", inputs.law(i).description(),
            ", which the fit is for");
  }
}

Points Measurements::inputs_at(const Matrix& z) const {
  Points x = prior_.from_scores(z.leftCols(noise_).cwiseMax(-8).cwiseMin(8));
  for (Index i = 0; i < x.cols(); ++i) {
    const Range range = posterior_.inputs().law(i).support();
    x.col(i) = x.col(i).cwiseMax(range.lowest).cwiseMin(range.highest);
  }
  return x;
}

Matrix Measurements::noise_at(const Matrix& z) const {
  if (noise_ == discrepancy_) return options_.noise.transpose().replicate(z.rows(), 1);
  return Vector(0.05 * (2 * z.col(noise_)).array().exp()).lazyProduct(spreads_.transpose());
}

Matrix Measurements::discrepancy_at(const Matrix& z) const {
  if (options_.learns_discrepancy)
    return Vector(0.1 * (1.5 * z.col(discrepancy_)).array().exp())
        .lazyProduct(spreads_.transpose());
  if (options_.discrepancy.size() == 0) return Matrix::Zero(z.rows(), spreads_.size());
  return options_.discrepancy.transpose().replicate(z.rows(), 1);
}

// Next to a run the surrogate is surer, and the determinant favours that once for each output. But
// errors fill only about as many directions as there are inputs, so it counts only for that many.
void Measurements::fill(const Matrix& z, Index first, Fit& fit) const {
  const Index size = repeats_.size();
  const double share = error_->widened()
                           ? std::min(1.0, static_cast<double>(noise_) / static_cast<double>(size))
                           : 1;
  const SurrogateError::Misses misses = error_->at(inputs_at(z));
  const Matrix noise = noise_at(z)(Eigen::indexing::all, outputs_);
  const Matrix discrepancy = discrepancy_at(z)(Eigen::indexing::all, outputs_);
  for (Index row = 0; row < z.rows(); ++row) {
    const Vector own = discrepancy.row(row);
    const Eigen::ArrayXd variances = noise.row(row).array().square();
    Matrix others = own.cwiseAbs2().asDiagonal();
    if (length_ < end_)
      others = own.lazyProduct(own.transpose()).array() *
               (-distances_.array() / (0.3 * std::exp(2 * z(row, length_)))).exp();
    others.diagonal().array() += variances / repeats_.array();
    Matrix covariance = others + misses.covariance.middleRows(row * size, size);
    others += (error_->widened() ? misses.usual : misses.covariance).middleRows(row * size, size);
    covariance.diagonal() *= 1 + 1e-12;
    others.diagonal() *= 1 + 1e-12;
    fit.log_likelihood[first + row] = -1e200;
    fit.misfit[first + row] = HUGE_VAL;
    if (!dense::cholesky(covariance) || !dense::cholesky(others)) continue;
    Matrix residuals = misses.residuals.row(row);
    dense::forward_solve_rows(residuals, covariance);
    fit.misfit[first + row] = residuals.squaredNorm();
    const double determinant =
        share * dense::log_determinant(covariance) + (1 - share) * dense::log_determinant(others);
    const double repeated = (scatter_.array() / variances +
                             (repeats_.array() - 1) * variances.log() + repeats_.array().log())
                                .sum();
    fit.log_likelihood[first + row] = std::max(
        -1e200,
        -(residuals.squaredNorm() + determinant + repeated + repeats_.sum() * std::log(2 * pi)) /
            2);
  }
}

Measurements::Fit Measurements::at(const Matrix& z) const {
  Fit fit{Vector(z.rows()), Vector(z.rows())};
  const Index block = std::clamp<Index>(
      1'000'000 / (repeats_.size() * repeats_.size() + posterior_.outputs()), 16, 256);
  for (Index first = 0; first < z.rows(); first += block)
    fill(z.middleRows(first, std::min(block, z.rows() - first)), first, fit);
  return fit;
}

}  // namespace bayeschaos
