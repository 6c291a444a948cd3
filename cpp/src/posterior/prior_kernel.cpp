#include "posterior/prior_kernel.hpp"

#include <algorithm>
#include <utility>

#include "basis/ranking.hpp"
#include "inference/product_kernel.hpp"

namespace bayeschaos {

PriorKernel::PriorKernel(const Inputs& inputs, const Hyperparameters& hyper)
    : spectrum_(hyper.spectrum),
      ridge_(hyper.ridge),
      limits_(hyper.limits),
      factors_(inputs, spectrum_.layout) {
  limits_.resize(inputs.size() + (ridge_ ? ridge_->directions.cols() : 0));
}

PriorKernel::Tables PriorKernel::tabulate(const PointsRef& x) const {
  Points held = x;
  for (Index i = 0; i < x.cols(); ++i) {
    if (limits_[i].bounded())
      held.col(i) = x.col(i).cwiseMax(limits_[i].lowest).cwiseMin(limits_[i].highest);
  }
  Tables tables{factors_.tabulate(held), {}};
  if (!ridge_) return tables;
  Matrix sums = dense::product(standard_variables(factors_.inputs(), x), ridge_->directions);
  for (Index k = 0; k < sums.cols(); ++k)
    sums.col(k) =
        sums.col(k).cwiseMax(limits_[x.cols() + k].lowest).cwiseMin(limits_[x.cols() + k].highest);
  tables.ridge = ridge_table(ridge_->spectrum.layout, sums);
  return tables;
}

void PriorKernel::move_along(Index direction, const Vector& sums, Tables& tables) const {
  if (!ridge_) return;
  const FactorLayout& layout = ridge_->spectrum.layout;
  tables.ridge.middleCols(layout.first(direction), layout.top(direction)) =
      ridge_table(FactorLayout({layout.top(direction)}), sums);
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
  // An input with limits gives way to a combination of itself alone.
  std::vector<Combination> combinations;
  std::vector<Index> places = natural_order(static_cast<Index>(limits_.size()));
  for (Index k = 0; k < static_cast<Index>(limits_.size()); ++k) {
    if (k < inputs.size() && !limits_[k].bounded()) continue;
    places[k] = inputs.size() + static_cast<Index>(combinations.size());
    if (k < inputs.size()) {
      combinations.push_back({inputs.law(k), Vector::Unit(inputs.size(), k), false, limits_[k]});
    } else if (ridge_) {
      combinations.push_back({Law::normal(0, RidgePart::width),
                              ridge_->directions.col(k - inputs.size()), true, limits_[k]});
    }
  }
  const Index size = inputs.size() + static_cast<Index>(combinations.size());
  const auto split = places.begin() + inputs.size();
  IndexSet terms = spectrum_.leading_terms(count, least);
  Vector variances = spectrum_.variances(terms);
  double total = spectrum_.total();
  if (!combinations.empty()) terms = renumbered(terms, {places.begin(), split}, size);
  if (ridge_) {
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
