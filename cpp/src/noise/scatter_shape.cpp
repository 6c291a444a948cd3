#include "noise/scatter_shape.hpp"

#include <algorithm>
#include <numeric>

#include "support/normal.hpp"
#include "support/order.hpp"

namespace bayeschaos {
namespace {

constexpr Index band_count = 12;
constexpr double farthest_score = 8;
constexpr Index grid_size = 321;
constexpr double grid_step = 2 * farthest_score / (grid_size - 1);

double grid_score(Index k) { return grid_step * static_cast<double>(k) - farthest_score; }

// Past the last of the rising values, as a power of the normal score: 1 is a normal tail, and 2 an
// exponential one. Its slope is that of the last few values, times `factor`.
class EndTail {
 public:
  EndTail(const Vector& values, const Vector& above, double share, double power, double factor)
      : power_(power),
        last_(values[values.size() - 1]),
        start_(-normal_quantile(above[above.size() - 1])) {
    Index inner = values.size() - 1;
    while (inner > 0 && above[inner] < share) --inner;
    const double from = std::min(-normal_quantile(above[inner]), start_ - 0.3);
    slope_ = factor * (last_ - values[inner]) / (bent(start_) - bent(from));
  }

  double at(double score) const { return last_ + slope_ * (bent(score) - bent(start_)); }

 private:
  double bent(double score) const {
    return std::copysign(std::pow(std::abs(score), power_), score);
  }

  double power_;
  double last_;
  double start_;
  double slope_;
};

}  // namespace

ScatterShape::ScatterShape(Index along, const Vector& coordinate, double width)
    : along_(along), cuts_(band_count - 1), width_(width) {
  for (Index k = 0; k < cuts_.size(); ++k)
    cuts_[k] = order_statistic(coordinate, static_cast<double>(k + 1) / band_count);
  for (const double value : coordinate) bands_.push_back(band_of(value));
}

ScatterShape::ScatterShape(const Vector& residuals, const Matrix& coordinates,
                           const std::vector<Index>& sites)
    : ScatterShape(residuals.size()) {
  if (residuals.size() < 40) return;
  const std::vector<Index> order = falling_order(-residuals);
  const Vector plain = losses(residuals, order, sites);
  double best = 0;
  for (Index along = 0; along < coordinates.cols(); ++along) {
    for (const double width : {3.0, 1.5, 0.75}) {
      ScatterShape trial(along, coordinates.col(along), width);
      const Eigen::ArrayXd gains = plain - trial.losses(residuals, order, sites);
      const double sure = gains.sum() - 2 * std::sqrt((gains - gains.mean()).square().sum());
      if (!(sure > best)) continue;
      best = sure;
      *this = std::move(trial);
    }
  }
}

Index ScatterShape::band_of(double coordinate) const {
  return std::upper_bound(cuts_.begin(), cuts_.end(), coordinate) - cuts_.begin();
}

// A band that has no runs of its own takes those of the nearest that has.
Vector ScatterShape::weights_in(Index band) const {
  Index gap = band_count;
  for (const Index own : bands_) gap = std::min(gap, std::abs(own - band));
  return Vector::NullaryExpr(cuts_.size() + 1, [&](Index other) {
    const auto excess = static_cast<double>((other - band) * (other - band) - gap * gap);
    return excess > 9 * width_ * width_ ? 0
                                        : std::exp(-std::max(excess, 0.0) / (2 * width_ * width_));
  });
}

Vector ScatterShape::losses(const Vector& residuals, const std::vector<Index>& order,
                            const std::vector<Index>& sites) const {
  constexpr Index folds = 7;
  const Eigen::ArrayXd levels = Eigen::ArrayXd::LinSpaced(20, 0.025, 0.975);
  Vector out(residuals.size());
  for (Index band = 0; band <= cuts_.size(); ++band) {
    const Vector weights = weights_in(band);
    for (Index fold = 0; fold < folds; ++fold) {
      std::vector<double> sums;
      sums.reserve(order.size());
      for (const Index run : order)
        sums.push_back((sums.empty() ? 0 : sums.back()) +
                       (sites[run] % folds == fold ? 1e-9 : weights[bands_[run]]));
      const Eigen::ArrayXd quantiles = levels.unaryExpr([&](double level) {
        return residuals[order[std::lower_bound(sums.begin(), sums.end(), level * sums.back()) -
                               sums.begin()]];
      });
      for (Index run = 0; run < out.size(); ++run) {
        if (bands_[run] == band && sites[run] % folds == fold)
          out[run] = (levels * (residuals[run] - quantiles))
                         .max((levels - 1) * (residuals[run] - quantiles))
                         .sum();
      }
    }
  }
  return out;
}

Matrix ScatterShape::quantiles(const Vector& residuals, const Vector& shares,
                               Random* random) const {
  static const Vector levels =
      Vector::NullaryExpr(grid_size, [](Index k) { return normal_cdf(grid_score(k)); });
  const auto uniform = [&] { return random != nullptr ? random->uniform() : 0.5; };
  const auto normal = [&] { return random != nullptr ? random->normal() : 0; };
  const std::vector<Index> order = falling_order(-residuals);
  const double last_gap = random != nullptr ? -std::log(uniform()) : 1;

  const Eigen::Array2d powers{0.2 + 2.2 * uniform(), 0.2 + 2.2 * uniform()};
  const Eigen::Array2d factors = (0.3 * Eigen::Array2d{normal(), normal()}).exp();
  Matrix table(grid_size, cuts_.size() + 1);
  for (Index band = 0; band < table.cols(); ++band) {
    const Vector weights = weights_in(band);
    Vector values(residuals.size());
    Vector below(residuals.size());
    Index count = 0;
    double sum = 0;
    double before = 1;
    double whole = 0;
    for (Index k = 0; k < residuals.size(); ++k) {
      const double weight = weights[bands_[order[k]]];
      if (weight == 0) continue;
      values[count] = residuals[order[k]];
      below[count++] = sum += shares[order[k]] * (before + weight) / 2;
      whole += before = weight;
    }
    values.conservativeResize(count);
    below = Vector(below.head(count) / (sum + last_gap * (before + 1) / 2));
    const double share = std::min(0.4, 10 / whole);
    const EndTail upper(values, 1 - below.array(), share, powers[0], factors[0]);
    const EndTail lower(-values.reverse(), below.reverse(), share, powers[1], factors[1]);
    for (Index k = 0, next = 0; k < grid_size; ++k) {
      while (next < count && below[next] < levels[k]) ++next;
      table(k, band) = next == 0       ? -lower.at(-grid_score(k))
                       : next == count ? upper.at(grid_score(k))
                                       : values[next] - (values[next] - values[next - 1]) *
                                                            (below[next] - levels[k]) /
                                                            (below[next] - below[next - 1]);
    }
  }
  return table;
}

double ScatterShape::at(const Matrix& quantiles, double score, double coordinate) const {
  const double place = std::clamp((score + farthest_score) / grid_step, 0.0, grid_size - 1.000001);
  const auto k = static_cast<Index>(place);
  const double* own = &quantiles(k, band_of(coordinate));
  return own[0] + (place - static_cast<double>(k)) * (own[1] - own[0]);
}

}  // namespace bayeschaos
