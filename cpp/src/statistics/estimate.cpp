#include "bayeschaos/estimate.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include "bayeschaos/recurrence.hpp"
#include "support/dense.hpp"
#include "support/message.hpp"
#include "support/normal.hpp"

namespace bayeschaos {
namespace {

// Draw k of n, in order, has on average k / (n + 1) of the law below it.
double sorted_quantile(const Vector& sorted, double probability) {
  const auto count = static_cast<double>(sorted.size());
  const double place = std::clamp(probability * (count + 1) - 1, 0.0, count - 1);
  const auto below = static_cast<Index>(place);
  const Index above = std::min(below + 1, sorted.size() - 1);
  return sorted[below] + (place - static_cast<double>(below)) * (sorted[above] - sorted[below]);
}

// The z with this probability below -z, for a normal value times a log-normal one, of variance 1.
double mixed_reach(double tail, double unevenness) {
  static const Rule rule = Recurrence::hermite(24).gauss();
  const Eigen::ArrayXd scales = (unevenness * (rule.nodes.array() - unevenness)).exp();
  const auto below = [&](double z) {
    return rule.weights.dot((-z / scales).unaryExpr(&normal_cdf).matrix());
  };
  double log_reach = 0;
  for (int power = 4; power > -24; --power)
    log_reach += std::ldexp(below(std::exp(log_reach)) > tail ? 1.0 : -1.0, power);
  return std::exp(log_reach);
}

// (quantities) The same, interpolated in a table that is filled as it is needed.
Vector reaches(double tail, const Vector& unevenness) {
  constexpr double step = 0.05;
  std::array<double, 61> table{-normal_quantile(tail)};
  return unevenness.unaryExpr([&](double own) {
    const double place = own > 0 ? std::min(own / step, table.size() - 1.001) : 0;
    const auto first = static_cast<std::size_t>(place);
    for (const std::size_t k : {first, first + 1}) {
      if (table[k] == 0) table[k] = mixed_reach(tail, step * static_cast<double>(k));
    }
    return table[first] + (place - static_cast<double>(first)) * (table[first + 1] - table[first]);
  });
}

}  // namespace

Estimate::Estimate(Vector value, Vector std)
    : value_(std::move(value)), std_(std::move(std)), draws_(std::make_shared<const Matrix>()) {
  require(value_.size() == std_.size(), "each value needs one standard deviation");
}

Estimate::Estimate(Warped normal) : Estimate(normal.value, normal.std) {
  require(!normal.warps.empty(), "a warped estimate needs a warp");
  if (normal.unevenness.size() == 0) normal.unevenness.setZero(size());
  require(normal.unevenness.size() == size(), "each value needs one unevenness");
  if (normal.lean.size() == 0) normal.lean.setZero(size());
  require(normal.lean.size() == size(), "each value needs one lean");
  static const Rule rule = Recurrence::hermite(7).gauss();
  const auto count = static_cast<Index>(normal.warps.size());
  for (Index q = 0; q < std::min(count, size()); ++q) {
    const Warp& warp = normal.warps[q];
    if (warp.identity()) continue;
    const auto own = Eigen::seq(q, size() - 1, count);
    const Eigen::ArrayXd std = normal.std(own);
    const auto at = [&](double z) {
      Vector y = normal.value(own);
      if (z != 0) y.array() += (z + std::abs(z) * normal.lean(own).array()) * std;
      warp.to_physical(y);
      return y;
    };
    const Vector median = at(0);
    Eigen::ArrayXd units = std.max(1e-300);
    if (warp.curved()) units = std::abs(warp.size);
    Eigen::ArrayXd squares = Eigen::ArrayXd::Zero(std.size());
    for (Index node = 0; node < rule.nodes.size(); ++node)
      squares += rule.weights[node] * ((at(rule.nodes[node]) - median).array() / units).square();
    value_(own) = median;
    std_(own) = units * squares.sqrt();
  }
  warped_ = std::make_shared<const Warped>(std::move(normal));
}

Estimate::Estimate(Matrix draws, Range range)
    : value_(draws.cols()), std_(draws.cols()), range_(range) {
  require(draws.rows() > 1, "an estimate needs two or more draws");
  for (Index k = 0; k < size(); ++k) {
    // Measured from the first draw, so that equal draws give their value exactly.
    const Eigen::ArrayXd shifted = draws.col(k).array() - draws(0, k);
    value_[k] = draws(0, k) + shifted.mean();
    std_[k] = dense::length(shifted - shifted.mean()) / std::sqrt(draws.rows() - 1);
    if (std::isnan(value_[k])) std_[k] = value_[k];
  }
  draws_ = std::make_shared<const Matrix>(std::move(draws));
}

Estimate Estimate::with_moments(Vector value, Vector std) const {
  require(value.size() == size() && std.size() == size(), "each quantity needs its two moments");
  Estimate estimate = *this;
  estimate.value_ = std::move(value);
  estimate.std_ = std::move(std);
  return estimate;
}

Interval Estimate::interval(double level) const {
  require(level > 0 && level < 1, "the level must be between 0 and 1, such as 0.95, not ", level);
  const double tail = (1 - level) / 2;
  if (draws_->size() == 0) {
    const double reach = -normal_quantile(tail);
    if (!warped_) return {value_ - reach * std_, value_ + reach * std_};
    const Vector distances = reaches(tail, warped_->unevenness).cwiseProduct(warped_->std);
    const auto end = [&](double side) -> Vector {
      Vector ends = warped_->value.array() + (side + warped_->lean.array()) * distances.array();
      const auto count = static_cast<Index>(warped_->warps.size());
      for (Index q = 0; q < std::min(count, size()); ++q) {
        if (warped_->warps[q].identity()) continue;
        auto own = ends(Eigen::seq(q, size() - 1, count));
        Vector values = own;
        warped_->warps[q].to_physical(values);
        own = values;
      }
      return ends;
    };
    return {end(-1), end(1)};
  }
  Interval interval{value_, value_};
  for (Index k = 0; k < size(); ++k) {
    if (std::isnan(value_[k])) continue;
    Vector sorted = draws_->col(k);
    std::sort(sorted.begin(), sorted.end());
    const double low = std::min(sorted_quantile(sorted, tail), value_[k]);
    const double high = std::max(sorted_quantile(sorted, 1 - tail), value_[k]);
    const double near = std::isinf(high - low) ? 0 : (high - low) / 20;
    interval.low[k] = low - range_.lowest <= near ? range_.lowest : low;
    interval.high[k] = range_.highest - high <= near ? range_.highest : high;
  }
  return interval;
}

}  // namespace bayeschaos
