#include "decisions/process.hpp"

#include <algorithm>
#include <cmath>

#include "posterior/projection.hpp"
#include "support/message.hpp"
#include "support/order.hpp"

namespace bayeschaos {
namespace {

// In the output's own units.
double typical_noise(const Posterior& posterior, Index output) {
  const Sites& sites = posterior.model().locate(output).first.runs.sites;
  if (sites.size() == 0) return 0;
  const bool mixed = posterior.model().is_mixed(output);
  return (mixed ? 0 : order_statistic(sites.known_variance.cwiseProduct(sites.repeats), 0.5)) +
         std::pow(posterior.noise().value()[output], 2);
}

void check_target(const Inputs& inputs, const Target& target) {
  require(!inputs.sampled(),
          "an optimum is sought within ranges, and these inputs are given by samples; give their "
          "ranges with `under`");
  std::vector<bool> averaged(inputs.size());
  for (const Index input : target.averaged) {
    require(input >= 0 && input < inputs.size(), "there is no input ", input);
    averaged[input] = true;
  }
  require(std::count(averaged.begin(), averaged.end(), false) > 0,
          "every input is averaged over, so none is left to choose");
  require(target.averaged.empty() || !inputs.dependent(),
          "an average over some inputs needs independent inputs");
}

// 1 for each term that has none of these inputs, and so outlasts the average.
Vector survivors(const Basis& basis, const std::vector<Index>& inputs) {
  return Vector::NullaryExpr(basis.size(), [&](Index j) {
    const Term term = basis.terms()[j];
    const auto listed = [&](Factor factor) {
      return std::count(inputs.begin(), inputs.end(), factor.input) > 0;
    };
    return std::any_of(term.begin(), term.end(), listed) ? 0.0 : 1.0;
  });
}

}  // namespace

Process::Process(const Posterior& posterior, Index output, ErrorSize size, Seed seed,
                 const Execution& execution)
    : laws(posterior.inputs()),
      errors(error_draws(posterior.model(), output, size, seed, execution)),
      mean(errors.mean),
      warp(std::exchange(mean.warp, {})),
      noise(typical_noise(posterior, output) /
            std::pow(posterior.model().typical_slope(output), 2)),
      scatter(posterior.model().is_random(output) ? noise : 0) {}

Process::Process(const Posterior& posterior, Index output, const Target& target, ErrorSize size,
                 Seed seed, const Execution& execution)
    : Process(posterior, output, size, seed, execution) {
  check_target(posterior.inputs(), target);
  require(!warp.periodic, "'", posterior.labels().outputs[output],
          "' has a period, and so no least or greatest value; optimise its distance from an aim");
  if (!target.averaged.empty()) {
    errors = projection_of(errors, laws, execution);
    mean = errors.mean;
    warp = {};
    noise = typical_noise(posterior, output);
  }
  // Runs crowd around an optimum.
  errors.remainder -= errors.distant;
  if (!target.negated) return;
  mean.coefficients *= -1;
  errors.root *= -1;
}

Moments Process::at(const PointsRef& x, const Execution& execution) const {
  if (x.rows() != 1) return {mean(x, execution), errors.basis.evaluate(errors.root, x, execution)};
  return {Vector::Constant(1, mean.at(x.data())),
          dense::product(errors.basis.design(x, {1}), errors.root)};
}

Vector Process::gradient(const Vector& x, double by_mean, const Vector& by_features) const {
  Vector of_mean(x.size());
  Vector of_errors(x.size());
  mean.at(x.data(), of_mean.data());
  errors.basis.evaluate_at(dense::product(errors.root, by_features), x.data(), of_errors.data());
  return by_mean * of_mean + of_errors;
}

Process Process::averaged(const Target& target) const {
  Process out = *this;
  if (target.averaged.empty()) return out;
  out.mean.coefficients.array() *= survivors(mean.basis, target.averaged).array();
  out.errors.root = survivors(errors.basis, target.averaged).asDiagonal() * errors.root;
  // About this share of the remainder is in the design variables alone.
  out.errors.remainder *= std::pow(0.5, static_cast<double>(target.averaged.size()) + 1);
  return out;
}

// The symmetric root of I - u u' / (u'u + unshared).
Conditioning::Conditioning(const Vector& features, double unshared) : scaled_(features) {
  const double whole = features.squaredNorm() + unshared;
  if (whole > 0) scaled_ /= std::sqrt(whole + std::sqrt(whole) * std::sqrt(unshared));
}

void Conditioning::apply(Matrix& rows) const {
  const Vector along = dense::product(rows, scaled_);
  for (Index j = 0; j < rows.cols(); ++j) dense::add_scaled(rows.col(j), -scaled_[j], along);
}

}  // namespace bayeschaos
