#include "posterior/prior_kernel.hpp"

#include <algorithm>
#include <utility>

#include "basis/ranking.hpp"
#include "inference/product_kernel.hpp"

namespace bayeschaos {

PriorKernel::PriorKernel(const Inputs& inputs, const Hyperparameters& hyper)
    : spectrum_(hyper.spectrum), ridge_(hyper.ridge), factors_(inputs, spectrum_.layout) {}

PriorKernel::Tables PriorKernel::tabulate(const PointsRef& x) const {
  Tables tables{factors_.tabulate(x), {}};
  if (ridge_)
    tables.ridge =
        ridge_table(ridge_->spectrum.layout,
                    dense::product(standard_variables(factors_.inputs(), x), ridge_->directions));
  return tables;
}

Matrix PriorKernel::among(const Tables& tables, const Vector& diagonal,
                          const Execution& execution) const {
  Matrix matrix;
  covariance(spectrum_, tables.own, matrix, execution);
  if (ridge_) {
    Matrix more;
    covariance(ridge_->spectrum, tables.ridge, more, execution);
    matrix.array() += more.array() - Spectrum::constant_variance;
  }
  matrix.diagonal() += diagonal;
  return matrix;
}

Matrix PriorKernel::between(const Tables& left, const Tables& right) const {
  Matrix matrix = cross_covariance(spectrum_, left.own, right.own);
  if (ridge_)
    matrix.array() += cross_covariance(ridge_->spectrum, left.ridge, right.ridge).array() -
                      Spectrum::constant_variance;
  return matrix;
}

Vector PriorKernel::variances(const Tables& tables) const {
  Eigen::ArrayXd sums = prior_variance(spectrum_, tables.own);
  if (ridge_)
    sums += prior_variance(ridge_->spectrum, tables.ridge).array() - Spectrum::constant_variance;
  return sums;
}

ListedTerms PriorKernel::listed(Index count, double least) const {
  const Inputs& inputs = factors_.inputs();
  IndexSet terms = spectrum_.leading_terms(count, least);
  Vector variances = spectrum_.variances(terms);
  double total = spectrum_.total();
  std::vector<Combination> combinations;
  if (ridge_) {
    for (const auto& direction : ridge_->directions.colwise())
      combinations.push_back(along(direction));
    const Index size = inputs.size() + ridge_->directions.cols();
    const std::vector<Index> places = natural_order(size);
    const auto split = places.begin() + inputs.size();
    terms = renumbered(terms, {places.begin(), split}, size);
    const IndexSet own = ridge_->spectrum.leading_terms(std::min<Index>(count, 300), least);
    const IndexSet moved = renumbered(own, {split, places.end()}, size);
    for (Index j = 1; j < moved.size(); ++j) terms.push_back(moved[j]);
    variances =
        dense::stacked<Vector>(variances, ridge_->spectrum.variances(own).tail(own.size() - 1));
    total += ridge_->spectrum.total();
  }
  const double rest = std::max(0.0, total - variances.tail(variances.size() - 1).sum());
  return {{inputs, std::move(terms), std::move(combinations)}, std::move(variances), rest};
}

}  // namespace bayeschaos
