#include "posterior/limits.hpp"

#include <algorithm>
#include <cmath>
#include <set>
#include <utility>

#include "gaussian/kernel_factor.hpp"
#include "inference/evidence.hpp"
#include "inference/search.hpp"
#include "laws/shape.hpp"
#include "posterior/prior_kernel.hpp"

namespace bayeschaos {
namespace {

// In normal scores.
constexpr double stride = 0.08;
constexpr Index strides = 45;
// The share of the output's variance that an error in one tail may add.
constexpr double bearable = 0.003;

// (points, inputs and directions) The inputs in their own units, and then the ridge's sums.
Matrix coordinates_at(const Inputs& inputs, const Points& x, const Hyperparameters& hyper) {
  if (!hyper.ridge) return x;
  const Matrix sums = dense::product(standard_variables(inputs, x), hyper.ridge->directions);
  Matrix all(x.rows(), x.cols() + sums.cols());
  all << x, sums;
  return all;
}

// One draw, conditioned on the runs.
class Conditioned {
 public:
  Conditioned(const Inputs& inputs, const Sites& sites, const Hyperparameters& hyper)
      : prior_(inputs, hyper), runs_(prior_.tabulate(sites.x)), kernel_(factor(sites, hyper)) {
    scale_ =
        hyper.scale.value_or((kernel_.misfit()(0, 0) + scale_prior_runs) / scale_freedom(sites));
  }

  // At the point with coordinate k set to each of these values.
  void add_moments(const Points& point, Index k, const Vector& values, Matrix& sums) const {
    Points x = point.replicate(values.size(), 1);
    if (k < x.cols()) x.col(k) = values;
    PriorKernel::Tables tables = prior_.tabulate(x);
    if (k >= x.cols()) prior_.move_along(k - x.cols(), values, tables);
    Matrix cross = prior_.between(tables, runs_);
    sums.col(0) += dense::product(cross, kernel_.weights());
    sums.col(1) += scale_ * (prior_.variances(tables) - kernel_.explained(std::move(cross)));
  }

 private:
  KernelFactor factor(const Sites& sites, const Hyperparameters& hyper) const {
    const Matrix matrix = prior_.among(runs_, sites.diagonal(hyper), {1});
    return {jittered_cholesky(matrix, rounding_floor(sites.size()) * matrix.diagonal()), sites.y};
  }

  PriorKernel prior_;
  PriorKernel::Tables runs_;
  KernelFactor kernel_;
  double scale_ = 1;
};

// Beyond the last run, which is at `point` and has the value `edge` in coordinate k.
double limit_of(const std::vector<Conditioned>& members, const Points& point, Index k,
                const Law& law, double edge, double side) {
  const double last = std::clamp(law.shape().tails(edge).score(), -8.0, 8.0);
  // The first two are inside the runs, to show the trend.
  const Eigen::ArrayXd beyond = stride * Eigen::ArrayXd::LinSpaced(strides, 0, strides - 1);
  Eigen::ArrayXd scores(strides + 2);
  scores << last - 2 * side, last - side, last + side * beyond;
  const Vector values =
      scores.unaryExpr([&](double z) { return law.from_score(std::clamp(z, -8.0, 8.0)); });
  Matrix moments = Matrix::Zero(values.size(), 2);
  for (const Conditioned& member : members) member.add_moments(point, k, values, moments);
  moments /= static_cast<double>(members.size());
  const Eigen::ArrayXd growth = moments.col(1).tail(strides).array() - moments(2, 1);
  const double trend = moments(2, 0) - moments(1, 0);
  // A steep trend that quickens may go on doing so, and is allowed errors to match.
  const double before = moments(1, 0) - moments(0, 0);
  const double rate =
      std::abs(trend) > 1 ? std::log(std::clamp(std::abs(trend / before), 1.0, 20.0)) : 0;
  const Eigen::ArrayXd quickening = trend * beyond * ((rate * (1 + beyond) / 2).exp() - 1);
  const Eigen::ArrayXd most = std::pow(0.05 + 0.4 * std::abs(trend), 2) + 4 * quickening.square();
  const Eigen::ArrayXd excess =
      (growth - most).max(0.0) * (-scores.tail(strides).square() / 2).exp();
  if (!(stride / std::sqrt(2 * pi) * excess.sum() > bearable)) return side * HUGE_VAL;
  // The mean may swerve well before its error bar shows it.
  const Eigen::ArrayXd swerve =
      moments.col(0).tail(strides).array() - moments(2, 0) - trend * beyond - quickening;
  Index stop = 0;
  while (stop + 1 < strides && growth[stop + 1] + std::pow(swerve[stop + 1], 2) < most[stop + 1])
    ++stop;
  return values[stop + 2];
}

// Some of them, with those that lie furthest out.
Sites enough_sites(const Sites& sites, const Matrix& coordinates) {
  const std::vector<Index> some = thin(sites.size(), 500);
  std::set<Index> chosen(some.begin(), some.end());
  for (const auto& column : coordinates.colwise()) {
    const auto [least, greatest] = std::minmax_element(column.begin(), column.end());
    chosen.insert({least - column.begin(), greatest - column.begin()});
  }
  return sites.subset({chosen.begin(), chosen.end()});
}

bool may_explode(const Inputs& inputs, const Hyperparameters& hyper, Index k) {
  if (k >= inputs.size()) return true;
  const Range range = inputs.law(k).support();
  return inputs.law(k).atoms() == 0 && hyper.spectrum.layout.top(k) > 2 &&
         std::isinf(range.highest - range.lowest);
}

}  // namespace

void set_limits(const Inputs& inputs, const Sites& sites, std::vector<Hyperparameters>& draws) {
  const Matrix coordinates = coordinates_at(inputs, sites.x, draws[0]);
  std::vector<Conditioned> members;
  std::vector<Range> limits(coordinates.cols());
  bool any = false;
  for (Index k = 0; k < coordinates.cols(); ++k) {
    if (!may_explode(inputs, draws[0], k)) continue;
    for (const Index draw : thin(static_cast<Index>(draws.size()), members.empty() ? 4 : 0))
      members.emplace_back(inputs, enough_sites(sites, coordinates), draws[draw]);
    const Law law = k < inputs.size() ? inputs.law(k) : along({}).law;
    const auto limit = [&](double side) {
      Index site = 0;
      (side * coordinates.col(k)).maxCoeff(&site);
      return limit_of(members, sites.x.row(site), k, law, coordinates(site, k), side);
    };
    limits[k] = {limit(-1), limit(1)};
    any = any || limits[k].bounded();
  }
  for (std::size_t d = 0; d < draws.size() && any; ++d) {
    // Each draw has directions of its own, and must still see every run where it is.
    const Matrix own = coordinates_at(inputs, sites.x, draws[d]);
    draws[d].limits = limits;
    for (Index k = 0; k < own.cols(); ++k)
      draws[d].limits[k] = {std::min(limits[k].lowest, own.col(k).minCoeff()),
                            std::max(limits[k].highest, own.col(k).maxCoeff())};
  }
}

bool within_limits(const Inputs& inputs, const Points& x, const Hyperparameters& hyper) {
  if (hyper.limits.empty()) return true;
  const Matrix all = coordinates_at(inputs, x, hyper);
  for (Index k = 0; k < all.cols(); ++k) {
    if (all.col(k).minCoeff() < hyper.limits[k].lowest ||
        all.col(k).maxCoeff() > hyper.limits[k].highest)
      return false;
  }
  return true;
}

}  // namespace bayeschaos
