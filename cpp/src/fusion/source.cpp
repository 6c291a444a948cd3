#include "fusion/source.hpp"

#include <algorithm>
#include <utility>

#include "basis/ranking.hpp"
#include "functionals/responses.hpp"
#include "fusion/stationary.hpp"
#include "gaussian/kernel_factor.hpp"

namespace bayeschaos {
namespace {

// The covariance of the coefficients is a product of one for each coordinate, and is dense.
Listing smooth_listing(const Source& source, Smoothness::Kind kind, const Spectrum& spectrum,
                       const Fused& fused, Index count) {
  std::vector<Matrix> factors;
  std::vector<Vector> ratios;
  for (Index i = 0; i < source.size(); ++i) {
    const int top = spectrum.layout.top(i);
    const Matrix& factor = factors.emplace_back(
        Stationary(source.law(i), top, kind).project(fused.lengths[i], fused.periods[i]));
    ratios.emplace_back((factor.diagonal().tail(top) / factor(0, 0)).cwiseMax(0));
  }
  IndexSet terms(source.size());
  if (source.terms) {
    terms = *source.terms;
  } else {
    append_ranked(terms, ratios, {1, std::min<Index>(count, 800), 1e-16});
  }
  const Eigen::MatrixXi degrees = terms.degrees();
  Matrix covariance = Matrix::Constant(terms.size(), terms.size(), spectrum.interaction);
  for (Index i = 0; i < source.size(); ++i)
    covariance.array() *= factors[i](degrees.col(i), degrees.col(i)).array();
  const double dropped = std::max(0.0, spectrum.interaction - covariance.trace());
  const Vector jitter = Vector::Constant(terms.size(), 1e-16 * spectrum.interaction);
  covariance(0, 0) += Spectrum::constant_variance;
  auto root = std::make_shared<const Matrix>(jittered_cholesky(covariance, jitter));
  return {{source.basis(terms, fused), root, Vector::Ones(root->cols())}, dropped};
}

}  // namespace

const Law& Source::law(Index coordinate) const {
  static const Law of_direction = along({}).law;
  return ridge ? of_direction : inputs.law(coordinate);
}

Coordinates Source::coordinates(const Fused& fused) const {
  Coordinates all{inputs, {}};
  for (const auto& direction : fused.directions.colwise())
    all.combinations.push_back(along(direction));
  return all;
}

std::vector<Index> Source::used() const {
  std::vector<Index> places = natural_order(size());
  for (Index& place : places) place += ridge ? inputs.size() : 0;
  return places;
}

Basis Source::basis(const IndexSet& own_terms, const Fused& fused) const {
  if (!ridge) return {inputs, own_terms};
  return {inputs, renumbered(own_terms, used(), inputs.size() + size()),
          coordinates(fused).combinations};
}

Listing Source::listing(const Spectrum& spectrum, const Fused& fused, Index count,
                        double least) const {
  if (smoothness) return smooth_listing(*this, smoothness->kind, spectrum, fused, count);
  const IndexSet listed = terms ? *terms : spectrum.leading_terms(count, least);
  const Vector variances = spectrum.variances(listed);
  const double dropped = spectrum.total() - variances.tail(listed.size() - 1).sum();
  return {{basis(listed, fused), nullptr, variances.cwiseSqrt()},
          terms && !learns_directions() ? 0 : std::max(dropped, 0.0)};
}

Vector Source::dropped_variances(const Spectrum& spectrum, const Fused& fused,
                                 const Listing& listing, const Facts& facts,
                                 const Matrix& rows) const {
  if (smoothness || listing.dropped == 0) {
    Vector roughness = facts.roughness;
    facts.of_slopes(roughness).setConstant(remainder_frequency_variance(inputs.size()));
    return listing.dropped * roughness;
  }
  Vector left = Vector::Zero(facts.size());
  for (Index j = 1; j < rows.cols(); ++j) left -= (listing.block.std[j] * rows.col(j)).cwiseAbs2();
  for (Index first = 0, count = 0; first < facts.size(); first += count) {
    std::size_t parts = 0;
    for (count = 0; first + count < facts.size() && parts < 48; ++count)
      parts += facts.functionals[first + count].parts.size();
    left.segment(first, count) +=
        covariance(&facts.functionals[first], count, {1})->evaluate(spectrum, fused).diagonal();
  }
  return left.cwiseMax(0);
}

}  // namespace bayeschaos
