#include "noise/quantile_map.hpp"

#include <algorithm>
#include <vector>

#include "support/normal.hpp"

namespace bayeschaos {
namespace {

// Each is one of the values. Between those, two samples that are nearly the same could differ much.
Vector weighted_quantiles(const Matrix& values, const Vector& weights, const Vector& levels) {
  std::vector<std::pair<double, double>> pairs;
  pairs.reserve(values.size());
  for (Index k = 0; k < values.size(); ++k)
    pairs.emplace_back(values(k), weights[k % weights.size()]);
  std::sort(pairs.begin(), pairs.end());
  const double whole = weights.sum() * static_cast<double>(values.cols());
  Vector out(levels.size());
  auto next = pairs.begin();
  double sum = next->second;
  for (Index k = 0; k < levels.size(); ++k) {
    while (next + 1 != pairs.end() && sum < levels[k] * whole) sum += (++next)->second;
    out[k] = next->first;
  }
  return out;
}

}  // namespace

// The last knots have a few runs beyond them.
QuantileMap::QuantileMap(const Matrix& from, const Vector& to, const Vector& weights, Range bounds)
    : bounds_(bounds) {
  const double reach = -normal_quantile(std::min(0.3, 2.3 / static_cast<double>(to.size())));
  const Vector levels =
      Vector::LinSpaced(2 + static_cast<Index>(6 * reach), -reach, reach).unaryExpr(&normal_cdf);
  from_ = weighted_quantiles(from, weights, levels);
  to_ = weighted_quantiles(to, weights, levels);
}

double QuantileMap::beyond(double value, Index end, Index inner, double bound) const {
  const double ratio = (to_[end] - bound) / (to_[inner] - bound);
  if (!(ratio > 0 && ratio < 1) || from_[end] == from_[inner]) return value - from_[end] + to_[end];
  return bound +
         (to_[end] - bound) * std::pow(ratio, (value - from_[end]) / (from_[end] - from_[inner]));
}

double QuantileMap::operator()(double value) const {
  if (from_.size() == 0) return value;
  const Index k = std::upper_bound(from_.begin(), from_.end(), value) - from_.begin();
  const Index span = std::min<Index>(3, from_.size() - 1);
  if (k == 0) return beyond(value, 0, span, bounds_.lowest);
  if (k == from_.size()) return beyond(value, k - 1, k - 1 - span, bounds_.highest);
  return to_[k - 1] + (value - from_[k - 1]) * (to_[k] - to_[k - 1]) / (from_[k] - from_[k - 1]);
}

}  // namespace bayeschaos
