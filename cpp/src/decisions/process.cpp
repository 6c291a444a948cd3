#include "decisions/process.hpp"

#include <algorithm>
#include <cmath>

#include "support/message.hpp"

namespace bayeschaos {
namespace {

double typical_noise(const Posterior& posterior, Index output) {
  Vector known = posterior.model().locate(output).first.runs.sites.known_variance;
  if (known.size() == 0) return 0;
  known.array() *= posterior.model().locate(output).first.runs.sites.repeats.array();
  std::nth_element(known.begin(), known.begin() + known.size() / 2, known.end());
  return known[known.size() / 2] + std::pow(posterior.noise().value()[output], 2);
}

// 1 for each term that has none of these inputs, and so outlasts the average.
Vector survivors(const Basis& basis, const std::vector<Index>& inputs) {
  require(
      basis.combinations().empty() && !basis.inputs().dependent(),
      "an average over some inputs needs independent inputs, and a fit with no ridge or subspace");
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
    : mean(posterior.mean_function().polynomial(output)),
      warp(mean.warp),
      errors(error_draws(posterior.model(), output, size, seed, execution)),
      noise(typical_noise(posterior, output)) {
  mean.warp = {};
}

Moments Process::at(const PointsRef& x, const Execution& execution) const {
  if (x.rows() != 1) return {mean(x, execution), errors.basis.evaluate(errors.root, x, execution)};
  const Vector terms = errors.basis.design(x, {1}).transpose();
  return {Vector::Constant(1, mean.at(x.data())),
          Vector(errors.root.transpose() * terms).transpose()};
}

Vector Process::gradient(const Vector& x, double by_mean, const Vector& by_features) const {
  Vector of_mean(x.size());
  Vector of_errors(x.size());
  mean.at(x.data(), of_mean.data());
  errors.basis.evaluate_at(errors.root * by_features, x.data(), of_errors.data());
  return by_mean * of_mean + of_errors;
}

Process Process::turned(const Target& target) const {
  Process out = *this;
  if (target.negated) {
    out.mean.coefficients *= -1;
    out.errors.root *= -1;
  }
  return out;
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
  const Vector along = rows * scaled_;
  rows.noalias() -= along * scaled_.transpose();
}

Posterior posterior_for(const Posterior& posterior, const Target& target,
                        const Execution& execution) {
  std::vector<bool> averaged(posterior.inputs().size());
  for (const Index input : target.averaged) {
    require(input >= 0 && input < posterior.inputs().size(), "there is no input ", input);
    averaged[input] = true;
  }
  require(std::count(averaged.begin(), averaged.end(), false) > 0,
          "every input is averaged over, so none is left to choose");
  return target.averaged.empty() ? posterior : posterior.untransformed(execution);
}

}  // namespace bayeschaos
