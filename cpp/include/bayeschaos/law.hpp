// The probability law of one input.
//
// Polynomials are taken in a standard variable t with mean 0 and variance 1: the input, or its
// logarithm for the log-normal and log-uniform laws, shifted and scaled.
#pragma once

#include <string>

#include "bayeschaos/recurrence.hpp"

namespace bayeschaos {

class Law {
 public:
  /// Each throws std::invalid_argument if the parameters describe no law.
  static Law uniform(double lower, double upper);
  static Law log_uniform(double lower, double upper);
  static Law normal(double mean, double std);
  /// `mu` and `sigma` are the mean and standard deviation of the logarithm.
  static Law log_normal(double mu, double sigma);
  static Law log_normal_from_moments(double mean, double std);

  double quantile(double probability) const;
  double cdf(double x) const;
  /// t = (x - centre) / scale, with the logarithm of x for the logarithmic laws.
  double standardise(double x) const;
  double centre() const { return centre_; }
  double scale() const { return scale_; }
  /// dt/dx.
  double standard_slope(double x) const;
  Recurrence recurrence(int degree) const;

  /// Whether x could be a value of this input. Rounding at a bound is allowed for.
  bool admits(double x) const { return x >= lowest_ && x <= highest_; }
  /// As a call that builds it, such as "Uniform(0, 1)".
  const std::string& description() const { return description_; }

 private:
  enum class Shape : std::uint8_t { uniform, normal };
  Law(Shape shape, bool logarithmic, double centre, double scale, std::string description);
  double physical(double t) const;

  Shape shape_;
  bool logarithmic_;
  double centre_;
  double scale_;
  double lowest_ = 0;
  double highest_ = 0;
  std::string description_;
};

}  // namespace bayeschaos
