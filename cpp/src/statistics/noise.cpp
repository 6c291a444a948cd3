// The errors of the runs themselves: in their values, and in their gradients.
#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "bayeschaos/posterior.hpp"
#include "noise/gradient_error.hpp"
#include "noise/learned_noise.hpp"
#include "posterior/member_draws.hpp"
#include "posterior/model.hpp"
#include "statistics/mixed_outputs.hpp"
#include "support/dense.hpp"
#include "support/message.hpp"
#include "support/order.hpp"

namespace bayeschaos {
namespace {

constexpr Index count = 480;
constexpr Index max_sites = 300;
constexpr double ratio_spread = 3;  // Of its logarithm.

// (draws, outputs) Factors on a member's standard deviation of noise.
Matrix shared_factors(const Group& group, const Member& member, Index draws, Random& random) {
  const Scale& scale = member.scale;
  Vector shares = Vector::Ones(draws);
  for (double& share : shares) share /= scale.freedom > 0 ? random.chi_squared(scale.freedom) : 1;
  return shares.cwiseSqrt().lazyProduct(
      scale.squares(group.error_loadings(member)).cwiseSqrt().transpose());
}

// Of the covariance that the signal has between these sites, in units of their noise.
dense::Eigenpairs signal_over_noise(const Component& component, const Rows& points,
                                    const Vector& weights) {
  Matrix covariance = (component.rest() * weights.cwiseAbs2()).asDiagonal();
  for (const Component::LoadedPiece& share : component.shares()) {
    FeatureCache cache;
    dense::add_gram(covariance, 1,
                    Matrix(weights.asDiagonal() * share.piece->at(points, cache) *
                           share.piece->features.std.asDiagonal()));
  }
  return dense::eigenpairs(covariance);
}

// A field's outputs share one ratio of signal to noise, which would make each one's noise grow with
// its signal. Here each has a ratio of its own, log-normal about the shared one, on a grid.
Matrix own_factors(const Group& group, const Member& member, const LearnedNoise& noise, Index draws,
                   Random& random) {
  const std::vector<Index> some = thin(group.runs.sites.size(), max_sites);
  const Sites sites = group.runs.sites.subset(some);
  const Vector weights = (sites.repeats.array() / noise.at(sites.places).array()).sqrt();
  const dense::Eigenpairs signal =
      signal_over_noise(*member.component, {group.data->rows.inputs, sites.x}, weights);
  const Matrix rotated =
      dense::product(signal.vectors.transpose(),
                     Matrix(weights.asDiagonal() * group.seen.values(some, Eigen::indexing::all)));
  const Matrix repeats = noise.at(sites.pure_error.places).array().rsqrt().matrix().asDiagonal() *
                         group.seen.deviations;
  const Matrix squares =
      dense::product(dense::stacked(rotated, repeats), group.map->standard_loadings()).cwiseAbs2();
  const Vector scores = Vector::LinSpaced(81, -4, 4);
  Matrix precisions = Matrix::Ones(scores.size(), squares.rows());
  precisions.leftCols(sites.size()) = (1 + Vector((ratio_spread * scores).array().exp())
                                               .lazyProduct(signal.values.cwiseMax(0).transpose())
                                               .array())
                                          .inverse();
  const Matrix misfits = dense::product(precisions, squares).cwiseMax(1e-300);
  const Eigen::ArrayXd costs = scores.array().square() - precisions.array().log().rowwise().sum();
  const double freedom = std::max(sites.observations() - 1, 3.0);
  Matrix factors(draws, misfits.cols());
  for (Index q = 0; q < misfits.cols(); ++q) {
    const Eigen::ArrayXd energies = (costs + freedom * misfits.col(q).array().log()) / 2;
    Eigen::ArrayXd below = (energies.minCoeff() - energies).exp();
    std::partial_sum(below.begin(), below.end(), below.begin());
    for (double& factor : factors.col(q)) {
      const double target = random.uniform() * below[below.size() - 1];
      const Index place = std::lower_bound(below.begin(), below.end(), target) - below.begin();
      factor =
          group.state.scale.unit[q] * std::sqrt(misfits(place, q) / random.chi_squared(freedom));
    }
  }
  return factors;
}

// `values` is (points, outputs) on the scales of the warps, whose slopes there take the noise to
// the outputs' own units.
Estimate noise_at(const Model& model, const Matrix& places, const Matrix& values) {
  const Index outputs = model.outputs();
  const auto learns = [](const Group& group) {
    return group.state.draws[0].noise<LearnedNoise>() != nullptr;
  };
  if (outputs > 1000 && std::none_of(model.groups().begin(), model.groups().end(), learns))
    return Estimate(Matrix::Zero(2, places.rows() * outputs), not_negative);
  require(count * places.rows() * outputs <= dense::max_values,
          "that is too many points to draw the noise at; ask for fewer at a time");
  Matrix draws = Matrix::Zero(count, places.rows() * outputs);
  Random random(model.problem().options.seed, Stream::statistics);
  for (const Group& group : model.groups()) {
    const auto members = static_cast<Index>(group.members.size());
    for (Index k = 0; k < members; ++k) {
      const auto* noise = group.state.draws[k].noise<LearnedNoise>();
      if (noise == nullptr) continue;
      const Index first = first_draw(k, members, count);
      const Index size = first_draw(k + 1, members, count) - first;
      const bool field = group.size() > 1 && group.state.scale.unit.maxCoeff() > 0;
      const Matrix factors = field ? own_factors(group, group.members[k], *noise, size, random)
                                   : shared_factors(group, group.members[k], size, random);
      const Vector std = noise->at(places).cwiseSqrt();
      for (Index q = 0; q < factors.cols(); ++q) {
        const Index output = group.state.outputs[q];
        const Vector slopes = values.col(output).unaryExpr(
            [warp = group.state.scale.warp(q)](double z) { return warp.slope(z); });
        draws(Eigen::seqN(first, size), Eigen::seqN(output, places.rows(), outputs)) =
            factors.col(q).lazyProduct(std.cwiseProduct(slopes).transpose());
      }
    }
  }
  return Estimate(std::move(draws), not_negative);
}

// The same for any model. `values` are then of its latent functions.
Estimate of_outputs(const Model& model, const Matrix& places, Matrix values) {
  Estimate latent = noise_at(model.latent(), places, values);
  if (model.mixing() == nullptr) return latent;
  for (Index k = 0; k < values.cols(); ++k) model.latent().warps()[k].to_physical(values.col(k));
  return mixed::noise(model, latent, values);
}

}  // namespace

Estimate Posterior::gradient_error() const {
  if (model_->latent().problem().options.gradients.size() == 0)
    return Estimate(Matrix::Zero(2, outputs()), not_negative);
  Matrix draws = Matrix::Zero(count, outputs());
  for (Index output = 0; output < outputs(); ++output) {
    const std::vector<Parts>& parts = model_->locate(output).first.state.draws;
    for (Index draw = 0; draw < count; ++draw) {
      const auto* error = parts[draw % parts.size()].noise<GradientError>();
      if (error != nullptr) draws(draw, output) = error->share();
    }
  }
  return Estimate(std::move(draws), not_negative);
}

Estimate Posterior::noise() const {
  Matrix typical(1, model_->latent().outputs());
  for (const Group& group : model_->groups())
    typical(0, group.state.outputs) = group.state.scale.offset;
  return of_outputs(*model_, Matrix::Zero(1, 2 * inputs().size()), typical);
}

Estimate Posterior::noise(const PointsRef& x) const {
  model_->fitted_inputs().check(x);
  return of_outputs(*model_, noise_places(model_->fitted_inputs(), x),
                    model_->latent().fitted_mean(x, {1}));
}

}  // namespace bayeschaos
