#include "decisions/measurements.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "posterior/model.hpp"
#include "quadrature/lattice.hpp"
#include "support/message.hpp"
#include "support/normal.hpp"

namespace bayeschaos {
namespace {

// A field's outputs are of one quantity, and so share one spread.
Vector spreads_of(const Posterior& posterior) {
  const Matrix values = posterior(
      posterior.inputs().sample(std::clamp<Index>(4'000'000 / posterior.outputs(), 32, 512)), {1});
  Vector variances = (values.rowwise() - values.colwise().mean()).cwiseAbs2().colwise().mean();
  const Mixing* mixing = posterior.model().mixing();
  if (mixing == nullptr && posterior.model().groups().size() == 1)
    variances.setConstant(variances.mean());
  for (std::size_t k = 0; mixing != nullptr && !mixing->derivation && k < mixing->fields.size();
       ++k) {
    const Field& field = mixing->fields[k];
    if (field.one_quantity) variances(field.outputs).setConstant(variances(field.outputs).mean());
  }
  return (variances.array() > 0)
      .select(variances.cwiseSqrt(), values.row(0).cwiseAbs().cwiseMax(1e-100).transpose());
}

std::vector<Index> measured_outputs(const Posterior& posterior, const Matrix& measured) {
  require(measured.cols() == posterior.outputs(), "there are measurements of ", measured.cols(),
          " outputs, but the fit has ", posterior.outputs());
  require(!(measured.array().abs() > 1e150).any(),
          "a measurement is infinite; if it is missing, mark it with NaN");
  std::vector<Index> outputs;
  for (Index k = 0; k < measured.cols(); ++k) {
    if (!measured.col(k).array().isNaN().all()) outputs.push_back(k);
  }
  require(!outputs.empty() && static_cast<Index>(outputs.size()) <= CalibrateOptions::max_outputs,
          "from 1 to ", CalibrateOptions::max_outputs, " outputs must be measured, not ",
          outputs.size());
  return outputs;
}

Vector means_of(const Eigen::ArrayXXd& repeats) {
  return (repeats.isNaN().select(0, repeats).colwise().sum() /
          (!repeats.isNaN()).cast<double>().colwise().sum())
      .transpose();
}

// Twice the squared length of a smooth discrepancy, from its coordinate.
double squared_reach(double z) { return 0.3 * std::exp(2 * std::clamp(z, -8.0, 8.0)); }

// A normal law with a covariance of low rank, by Woodbury's identity.
class LowRankNormal {
 public:
  explicit LowRankNormal(const LowRank& covariance)
      : scales_((covariance.diagonal + 1e-14 * dense::row_squares(covariance.root))
                    .cwiseSqrt()
                    .cwiseInverse()),
        whitened_(scales_.asDiagonal() * covariance.root),
        factor_(Matrix::Identity(whitened_.cols(), whitened_.cols())) {
    if (factor_.size() > 0) dense::add_gram(factor_, 1, whitened_.transpose());
    const bool positive = factor_.size() == 0 || dense::cholesky(factor_);
    log_determinant =
        positive ? dense::log_determinant(factor_) - 2 * scales_.array().log().sum() : HUGE_VAL;
  }

  // (rows) The sums of squares of the standardised residuals.
  Vector misfits(const Matrix& residuals) const {
    Matrix scaled = residuals * scales_.asDiagonal();
    if (factor_.size() == 0 || log_determinant == HUGE_VAL) return dense::row_squares(scaled);
    Matrix weights = dense::product(scaled, whitened_);
    dense::forward_solve_rows(weights, factor_);
    dense::back_solve_rows(weights, factor_);
    scaled -= dense::product(weights, whitened_.transpose());
    return dense::row_squares(scaled) + dense::row_squares(weights);
  }

  double log_determinant;

 private:
  Vector scales_;
  Matrix whitened_;
  Matrix factor_;
};

}  // namespace

Measurements::Measurements(Posterior posterior, const Matrix& measured,
                           const CalibrateOptions& options)
    : posterior_(std::move(posterior)),
      options_(options),
      prior_(options.prior.value_or(posterior_.inputs())),
      outputs_(measured_outputs(posterior_, measured)),
      error_(posterior_, outputs_, means_of(measured(Eigen::indexing::all, outputs_))),
      noise_(prior_.size()),
      discrepancy_(noise_ + (options.noise.size() == 0 ? 1 : 0)),
      length_(discrepancy_ + (options.learns_discrepancy ? 1 : 0)),
      size_(length_ + (options.positions.size() > 0 ? 1 : 0)),
      end_(size_ + (options.surrogate_error &&
                            !SurrogateError::is_few(posterior_, static_cast<Index>(outputs_.size()))
                        ? 1
                        : 0)) {
  check();
  const Eigen::ArrayXXd given = measured(Eigen::indexing::all, outputs_);
  repeats_ = (!given.isNaN()).cast<double>().colwise().sum();
  const Vector means = means_of(given);
  scatter_ =
      given.isNaN().select(0, given.rowwise() - means.array().transpose()).square().colwise().sum();
  spreads_ = spreads_of(posterior_);
  if (options.positions.size() == 0) return;
  positions_ = options.positions(outputs_, Eigen::indexing::all);
  for (auto along : positions_.colwise())
    along /= std::max(along.maxCoeff() - along.minCoeff(), 1e-100);
}

void Measurements::check() const {
  const Index outputs = posterior_.outputs();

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
  require(!prior_.sampled(),
          "a calibration's prior needs laws with a formula, not samples; give one, or calibrate "
          "with all the measurements at once");
  const Inputs& inputs = posterior_.model().fitted_inputs();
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
  Points x =
      place_in_order(prior_, natural_order(noise_), z.leftCols(noise_).cwiseMax(-8).cwiseMin(8));
  for (Index i = 0; i < x.cols(); ++i) {
    const Range range = posterior_.model().fitted_inputs().law(i).support();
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

const LowRank& Measurements::correlation_at(double z) {
  constexpr double step = 0.02;
  const long nearest = std::lround(std::clamp(z, -8.0, 8.0) / step);
  const auto [place, added] = correlations_.try_emplace(nearest);
  const double square = squared_reach(step * static_cast<double>(nearest));
  if (added) {
    place->second = low_rank(Vector::Ones(positions_.rows()), [&](Index k) -> Vector {
      return (-dense::row_squares(positions_.rowwise() - positions_.row(k)) / square).array().exp();
    });
  }
  return place->second;
}

// With the noise and the discrepancy at z, which has one row.
Measurements::Fit Measurements::fit_of(const Matrix& residuals, LowRank covariance,
                                       const Matrix& z) {
  const Eigen::ArrayXd variances = noise_at(z)(0, outputs_).array().square();
  const Vector own = discrepancy_at(z)(0, outputs_);
  // The surrogate is far worse at some points than at most, and many outputs show that. They cannot
  // show that it is better: an error that looks like a change of the inputs leaves no residual.
  const double excess = pools() ? std::max(z(0, size_), 0.0) : 0;
  if (pools()) {
    const double factor = std::exp(excess);
    covariance.root *= factor;
    covariance.diagonal *= factor * factor;
  }
  covariance.diagonal.array() += variances / repeats_.array();
  if (length_ < size_) {
    const LowRank& smooth = correlation_at(z(0, length_));
    covariance.root.conservativeResize(Eigen::NoChange,
                                       covariance.root.cols() + smooth.root.cols());
    covariance.root.rightCols(smooth.root.cols()) = own.asDiagonal() * smooth.root;
    covariance.diagonal += own.cwiseAbs2().cwiseProduct(smooth.diagonal);
  } else {
    covariance.diagonal += own.cwiseAbs2();
  }
  const LowRankNormal law(covariance);
  const Eigen::ArrayXd misfits = law.misfits(residuals);
  // An error that is large enough explains anything, so how unlikely its size is counts as misfit.
  return {log_likelihood(misfits, Eigen::ArrayXd::Constant(1, law.log_determinant),
                         variances.transpose()),
          misfits + excess * excess};
}

Vector Measurements::log_likelihood(const Eigen::ArrayXd& misfits,
                                    const Eigen::ArrayXd& log_determinants,
                                    const Eigen::ArrayXXd& variances) const {
  Eigen::ArrayXd rest = log_determinants + repeats_.sum() * std::log(2 * pi);
  for (Index q = 0; q < repeats_.size(); ++q) {
    if (repeats_[q] > 1)
      rest += scatter_[q] / variances.col(q) + (repeats_[q] - 1) * variances.col(q).log() +
              std::log(repeats_[q]);
  }
  const Eigen::ArrayXd logs = -(misfits + rest.replicate(misfits.size() / rest.size(), 1)) / 2;
  return (logs > -1e200).select(logs, -1e200);
}

// Each point has a covariance of its own, and Gaussian elimination runs on all of them at once.
Measurements::Fit Measurements::local_fit(SurrogateError::Misses misses, const Matrix& z) const {
  const Index size = repeats_.size();
  const auto entry = [&](Index i, Index j) { return misses.covariances.col(i * size + j); };
  const Eigen::ArrayXXd variances = noise_at(z)(Eigen::indexing::all, outputs_).array().square();
  const Eigen::ArrayXXd own = discrepancy_at(z)(Eigen::indexing::all, outputs_);
  const Eigen::ArrayXd reaches =
      length_ < size_ ? Vector(z.col(length_).unaryExpr(&squared_reach)) : Vector();
  for (Index i = 0; i < size; ++i) {
    entry(i, i) += own.col(i).square();
    for (Index j = 0; j < i && reaches.size() > 0; ++j)
      entry(i, j) += own.col(i) * own.col(j) *
                     (-(positions_.row(i) - positions_.row(j)).squaredNorm() / reaches).exp();
    entry(i, i) *= 1 + 1e-13;
  }
  Eigen::ArrayXXd residuals = misses.residuals;
  Eigen::ArrayXd misfits = Eigen::ArrayXd::Zero(z.rows());
  Eigen::ArrayXd log_determinants = misfits;
  for (Index j = 0; j < size; ++j) {
    const Eigen::ArrayXd pivots = entry(j, j).max(0.0) + variances.col(j) / repeats_[j];
    misfits += residuals.col(j).square() / pivots;
    log_determinants += pivots.log();
    for (Index i = j + 1; i < size; ++i) {
      const Eigen::ArrayXd ratios = entry(i, j) / pivots;
      residuals.col(i) -= ratios * residuals.col(j);
      for (Index k = j + 1; k <= i; ++k) entry(i, k) -= ratios * entry(k, j);
    }
  }
  return {log_likelihood(misfits, log_determinants, variances), misfits};
}

// Rows whose noise and discrepancy are nearly equal share one factorisation: those are rounded, far
// more finely than the measurements can tell.
Measurements::Fit Measurements::pooled_fit(const Points& residuals, const Matrix& z) {
  const Index learned = end_ - noise_;
  if (learned == 0) return fit_of(residuals, error_.pooled(), z.topRows(1));
  Eigen::ArrayXd steps = Eigen::ArrayXd::Constant(learned, 0.1);
  steps.head(length_ - noise_) = 0.1 / std::sqrt(repeats_.sum());
  if (length_ < size_) steps.tail(end_ - discrepancy_) = 0.1;
  steps.tail(end_ - size_) = 0.5;
  Matrix rounded = z;
  rounded.rightCols(end_ - size_) = z.rightCols(end_ - size_).cwiseMax(0);
  std::map<std::vector<double>, std::vector<Index>> alike;
  for (Index row = 0; row < z.rows(); ++row) {
    auto own = rounded.row(row).tail(learned);
    own = (own.array().transpose() / steps).round() * steps;
    alike[{own.begin(), own.end()}].push_back(row);
  }
  Fit fit{Vector(z.rows()), Vector(z.rows())};
  for (const auto& [key, rows] : alike) {
    const Fit own =
        fit_of(residuals(rows, Eigen::indexing::all), error_.pooled(), rounded.row(rows[0]));
    fit.log_likelihood(rows) = own.log_likelihood;
    fit.misfit(rows) = own.misfit;
  }
  return fit;
}

Measurements::Fit Measurements::at(const Matrix& z) {
  Fit fit{Vector(z.rows()), Vector(z.rows())};
  const Index block = std::clamp<Index>(1'000'000 / posterior_.outputs(), 16, pools() ? 1000 : 256);
  for (Index first = 0; first < z.rows(); first += block) {
    const Matrix some = z.middleRows(first, std::min(block, z.rows() - first));
    SurrogateError::Misses misses = error_.at(inputs_at(some));
    const Fit own = misses.covariances.size() > 0 ? local_fit(std::move(misses), some)
                                                  : pooled_fit(misses.residuals, some);
    fit.log_likelihood.segment(first, some.rows()) = own.log_likelihood;
    fit.misfit.segment(first, some.rows()) = own.misfit;
  }
  return fit;
}

}  // namespace bayeschaos
