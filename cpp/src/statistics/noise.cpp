// The errors of the runs themselves: in their values, and in their gradients.
#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "bayeschaos/posterior.hpp"
#include "posterior/member_draws.hpp"
#include "posterior/model.hpp"
#include "support/dense.hpp"
#include "support/message.hpp"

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
  return shares.cwiseSqrt().lazyProduct(scale.squares(group.map->loadings).cwiseSqrt().transpose());
}

// Of the covariance that the signal has between these sites, in units of their noise.
dense::Eigenpairs signal_over_noise(const Component& component, const Spectrum& spectrum,
                                    const Points& x, const Vector& weights) {
  const Basis& basis = component.basis();
  const Matrix rows = weights.asDiagonal() * basis.design(x, {1}) *
                      spectrum.variances(basis.terms()).cwiseSqrt().asDiagonal();
  Matrix covariance = (component.beyond_listed() * weights.cwiseAbs2()).asDiagonal();
  dense::add_gram(covariance, 1, rows);
  return dense::eigenpairs(covariance);
}

// A field's outputs share one ratio of signal to noise, which would make each one's noise grow with
// its signal. Here each has a ratio of its own, log-normal about the shared one, on a grid.
Matrix own_factors(const Group& group, const Member& member, const Hyperparameters& hyper,
                   Index draws, Random& random) {
  const Sites sites = group.sites.subset(thin(group.sites.size(), max_sites));
  const Vector weights = (sites.repeats.array() / hyper.noise_at(sites.places).array()).sqrt();
  const dense::Eigenpairs signal =
      signal_over_noise(*member.component, hyper.spectrum, sites.x, weights);
  const Matrix rotated =
      dense::product(signal.vectors.transpose(), Matrix(weights.asDiagonal() * sites.y));
  const Matrix squares = dense::product(dense::stacked(rotated, sites.scatter.whitened(hyper)),
                                        group.standard_loadings())
                             .cwiseAbs2();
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
      factor = group.state.unit[q] * std::sqrt(misfits(place, q) / random.chi_squared(freedom));
    }
  }
  return factors;
}

Estimate noise_at(const Model& model, const Matrix& places) {
  const Index outputs = model.outputs();
  require(count * places.rows() * outputs <= dense::max_values,
          "that is too many points to draw the noise at; ask for fewer at a time");
  Matrix draws(count, places.rows() * outputs);
  Random random(model.study().options.seed, Stream::statistics);
  for (const Group& group : model.groups()) {
    const auto members = static_cast<Index>(group.members.size());
    for (Index k = 0; k < members; ++k) {
      const Hyperparameters& hyper = group.state.draws[k];
      const Index first = first_draw(k, members, count);
      const Index size = first_draw(k + 1, members, count) - first;
      const bool field =
          group.state.outputs.size() > 1 && hyper.noise > 0 && hyper.relevant.empty();
      const Matrix factors = field ? own_factors(group, group.members[k], hyper, size, random)
                                   : shared_factors(group, group.members[k], size, random);
      const Eigen::RowVectorXd std = hyper.noise_at(places).cwiseSqrt();
      for (Index q = 0; q < factors.cols(); ++q)
        draws(Eigen::seqN(first, size), Eigen::seqN(group.state.outputs[q], places.rows(),
                                                    outputs)) = factors.col(q).lazyProduct(std);
    }
  }
  return Estimate(std::move(draws), not_negative);
}

}  // namespace

Estimate Posterior::gradient_error() const {
  Matrix draws = Matrix::Zero(count, outputs());
  for (const Group& group : model_->groups()) {
    for (Index draw = 0; draw < count; ++draw) {
      const SlopeError& error = fused_of(group.state.draws[draw % group.members.size()]).slopes;
      draws(draw, group.state.outputs[0]) = std::sqrt(
          error.scatter + error.bias + std::pow(error.sign * std::exp(-error.log_gain) - 1, 2));
    }
  }
  return Estimate(std::move(draws), not_negative);
}

Estimate Posterior::noise() const {
  return noise_at(*model_, Matrix::Zero(1, 2 * inputs().size()));
}

Estimate Posterior::noise(const PointsRef& x) const {
  inputs().check(x);
  return noise_at(*model_, noise_places(inputs(), x));
}

}  // namespace bayeschaos
