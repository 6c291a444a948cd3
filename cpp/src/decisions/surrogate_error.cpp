#include "decisions/surrogate_error.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "rows/periods.hpp"
#include "statistics/output_covariance.hpp"
#include "support/order.hpp"
#include "support/parallel.hpp"

namespace bayeschaos {
namespace {

constexpr Index most_rank = 32;

Posterior latent_of(const Posterior& posterior) {
  const Model& model = posterior.model();
  return model.mixing() != nullptr ? Posterior(model.shared_latent()) : posterior;
}

Function median_of(const Model& model, const std::vector<Index>& outputs) {
  if (model.mixing() == nullptr) return model.mean_function();
  return model.latent().mean_function().mixed(
      std::make_shared<const Mixing>(model.mixing()->only(outputs)));
}

}  // namespace

LowRank low_rank(Vector diagonal, const std::function<Vector(Index)>& column, double negligible) {
  const Eigen::ArrayXd least = 1e-10 * diagonal;
  Matrix root(diagonal.size(), std::min(diagonal.size(), most_rank));
  Index rank = 0;
  for (Index pivot = 0; rank < root.cols() && diagonal.sum() > negligible; ++rank) {
    if (!((diagonal.array() > least).select(diagonal, 0).maxCoeff(&pivot) > 0)) break;
    const auto found = root.leftCols(rank);
    root.col(rank) =
        (column(pivot) - Vector(found * found.row(pivot).transpose())) / std::sqrt(diagonal[pivot]);
    diagonal -= root.col(rank).cwiseAbs2();
  }
  return {root.leftCols(rank), diagonal.cwiseMax(0)};
}

ErrorSamples::ErrorSamples(const Posterior& posterior, Seed seed, const Execution& execution)
    : draws(posterior.draw(256, seed, execution)) {
  const Posterior latent = latent_of(posterior);
  const LeaveOneOut left = latent.leave_one_out(execution);
  scores = left.residuals.array() / left.variances.array().sqrt();
  for (const Doubt& doubt : latent.model().doubts()) scores(doubt.rows, doubt.outputs).setZero();
  // A small shape that one run alone has is a surprise without limit.
  scores = scores.array().isFinite().select(scores.cwiseMax(-5).cwiseMin(5), 0);
}

SurrogateError::SurrogateError(Posterior posterior, std::vector<Index> outputs, Vector measured)
    : posterior_(std::move(posterior)),
      outputs_(std::move(outputs)),
      measured_(std::move(measured)),
      pooled_{Matrix(measured_.size(), 0), Vector::Zero(measured_.size())},
      median_(median_of(posterior_.model(), outputs_)) {}

bool SurrogateError::is_few(const Posterior& posterior, Index measured) {
  // Under the user's prior a local error is exact, and cheap.
  const Model& model = posterior.model();
  return model.mixing() == nullptr && measured <= (model.problem().options.prior ? most_rank : 4);
}

Points SurrogateError::wrapped(Points differences) const {
  for (Index q = 0; q < differences.cols(); ++q) {
    const double period = posterior_.model().problem().output(outputs_[q]).period;
    if (period > 0)
      differences.col(q) =
          differences.col(q).unaryExpr([&](double y) { return nearest_turn(y, 0, period); });
  }
  return differences;
}

void SurrogateError::pool(const ErrorSamples& samples, const Points& x, const Vector& variances,
                          const Execution& execution) {
  const std::vector<Function>& draws = samples.draws;
  const auto count = static_cast<Index>(draws.size());
  const Points points =
      x(Eigen::ArrayX<Index>::NullaryExpr(count, [&](Index k) { return k % x.rows(); }),
        Eigen::indexing::all);
  Points errors(count, measured_.size());
  parallel_for(count, execution, [&](Index k) {
    errors.row(k) =
        Matrix(draws[k](points.row(k), {1}) - posterior_(points.row(k), {1}))(0, outputs_);
  });
  if (const Index runs = samples.scores.rows(); runs > 0) {
    const Estimate latent = latent_of(posterior_).predict(points, execution);
    const Matrix values = latent.value().reshaped<Eigen::RowMajor>(count, Eigen::AutoSize);
    Matrix moved = latent.std().reshaped<Eigen::RowMajor>(count, Eigen::AutoSize);
    for (Index k = 0; k < count; ++k)
      moved.row(k).array() *= samples.scores.row(k * runs / count).array();
    const Mixing* mixing = posterior_.model().mixing();
    const Mixing own = mixing != nullptr
                           ? mixing->only(outputs_)
                           : Mixing{natural_order(measured_.size()), outputs_, {}, {}, 0};
    errors = dense::stacked<Points>(errors, own(values + moved) - own(values));
  }
  const Matrix columns =
      wrapped(errors) *
      (static_cast<double>(errors.rows()) * variances).cwiseSqrt().cwiseInverse().asDiagonal();
  pooled_ = low_rank(
      columns.colwise().squaredNorm(),
      [&](Index k) -> Vector { return columns.transpose() * columns.col(k); }, 0.02);
  pooled_.root.array().colwise() *= variances.array().sqrt();
  pooled_.diagonal.array() *= variances.array();
}

SurrogateError::Misses SurrogateError::at(const Points& x) const {
  const Index size = measured_.size();
  const Model& model = posterior_.model();
  if (!local_) {
    Points values = median_(x, {1});
    if (model.mixing() == nullptr) values = Points(values(Eigen::indexing::all, outputs_));
    return {wrapped((-values).rowwise() + measured_.transpose()), {}};
  }
  const OutputCovariance fitted = output_covariance(model, outputs_, x, true, {1});
  Misses misses{Points(x.rows(), size),
                Points::Map(fitted.covariance.data(), x.rows(), size * size)};
  for (Index q = 0; q < size; ++q) {
    const Warp& warp = model.warps()[outputs_[q]];
    const auto physical = [&](const Warp& own, Vector z) {
      own.to_physical(z);
      return z;
    };
    const Vector z = fitted.mean.col(q);
    misses.residuals.col(q) = measured_[q] - physical(warp, z).array();
    if (!warp.curved()) continue;
    // A warp is taken as straight from the prediction towards the measurement, but no further than
    // the error reaches.
    const Eigen::ArrayXd reach = 4 * misses.covariances.col(q * size + q).sqrt();
    const Eigen::ArrayXd towards = (warp.fitted(measured_[q]) - z.array()).max(-reach).min(reach);
    const Vector steps = (towards.abs() > 1e-6).select(towards, 1e-6);
    const Eigen::ArrayXd slopes =
        (physical(warp.unbounded(), z + steps) - physical(warp.unbounded(), z))
            .cwiseQuotient(steps);
    for (Index k = 0; k < size; ++k) {
      misses.covariances.col(q * size + k) *= slopes;
      misses.covariances.col(k * size + q) *= slopes;
    }
  }
  misses.residuals = wrapped(std::move(misses.residuals));
  return misses;
}

}  // namespace bayeschaos
