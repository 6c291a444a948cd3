#include "bayeschaos/law.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

#include "support/message.hpp"
#include "support/normal.hpp"

namespace bayeschaos {
namespace {

constexpr double uniform_bound = 1.7320508075688772;  // of the uniform law with variance 1
// A table written with three or four digits oversteps a bound by up to about 1% of the range.
constexpr double uniform_reach = 1.02 * uniform_bound;
// The normal density underflows here, so a value further out is in the wrong column or unit.
constexpr double normal_reach = 40;

void require_range(const std::string& law, double lower, double upper) {
  require(std::isfinite(upper - lower), law, ": the bounds must be finite");
  require(lower < upper, law, ": lower must be less than upper");
}

void require_spread(const std::string& law, double centre, double spread) {
  require(std::isfinite(centre) && std::isfinite(spread), law, ": the parameters must be finite");
  require(spread > 0, law, ": the standard deviation must be positive");
}

}  // namespace

Law::Law(Shape shape, bool logarithmic, double centre, double scale, std::string description)
    : shape_(shape),
      logarithmic_(logarithmic),
      centre_(centre),
      scale_(scale),
      description_(std::move(description)) {
  using Limits = std::numeric_limits<double>;
  const double reach = shape == Shape::uniform ? uniform_reach : normal_reach;
  lowest_ = std::max(physical(-reach), logarithmic ? Limits::min() : Limits::lowest());
  highest_ = std::min(physical(reach), Limits::max());
}

Law Law::uniform(double lower, double upper) {
  const std::string name = text("Uniform(", lower, ", ", upper, ")");
  require_range(name, lower, upper);
  const double half = (upper - lower) / 2;
  return {Shape::uniform, false, lower + half, half / uniform_bound, name};
}

Law Law::log_uniform(double lower, double upper) {
  const std::string name = text("LogUniform(", lower, ", ", upper, ")");
  require_range(name, lower, upper);
  require(lower > 0, name, ": the bounds are those of the input itself, and must be positive");
  const double half = (std::log(upper) - std::log(lower)) / 2;
  return {Shape::uniform, true, std::log(lower) + half, half / uniform_bound, name};
}

Law Law::normal(double mean, double std) {
  const std::string name = text("Normal(", mean, ", ", std, ")");
  require_spread(name, mean, std);
  return {Shape::normal, false, mean, std, name};
}

Law Law::log_normal(double mu, double sigma) {
  const std::string name = text("LogNormal(mu=", mu, ", sigma=", sigma, ")");
  require_spread(name, mu, sigma);
  require(std::abs(mu) + sigma * sigma < std::log(std::numeric_limits<double>::max()) / 2, name,
          ": its variance is out of range. mu and sigma describe the logarithm; for the input's "
          "own mean and standard deviation, give mean= and std=");
  return {Shape::normal, true, mu, sigma, name};
}

Law Law::log_normal_from_moments(double mean, double std) {
  const std::string name = text("LogNormal(mean=", mean, ", std=", std, ")");
  require_spread(name, mean, std);
  require(mean > 0, name, ": the mean must be positive");
  const double variance = std::log1p(std / mean * (std / mean));
  return {Shape::normal, true, std::log(mean) - variance / 2, std::sqrt(variance), name};
}

double Law::physical(double t) const {
  const double value = centre_ + scale_ * t;
  return logarithmic_ ? std::exp(value) : value;
}

double Law::quantile(double probability) const {
  require(probability >= 0 && probability <= 1, "a probability must be from 0 to 1, not ",
          probability);
  return physical(shape_ == Shape::uniform ? uniform_bound * (2 * probability - 1)
                                           : normal_quantile(probability));
}

double Law::cdf(double x) const {
  if (logarithmic_ && x <= 0) return 0;
  const double t = standardise(x);
  return shape_ == Shape::uniform ? std::clamp((t / uniform_bound + 1) / 2, 0.0, 1.0)
                                  : normal_cdf(t);
}

double Law::standardise(double x) const {
  return ((logarithmic_ ? std::log(x) : x) - centre_) / scale_;
}

double Law::standard_slope(double x) const { return 1 / (logarithmic_ ? scale_ * x : scale_); }

Recurrence Law::recurrence(int degree) const {
  return shape_ == Shape::uniform ? Recurrence::legendre(degree) : Recurrence::hermite(degree);
}

}  // namespace bayeschaos
