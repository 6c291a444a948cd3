// The standard normal law.
#pragma once

#include <algorithm>
#include <cmath>
#include <limits>

namespace bayeschaos {

constexpr double pi = 3.141592653589793;

inline double normal_cdf(double z) { return std::erfc(-z / std::sqrt(2.0)) / 2; }

/// By Stirling's series, since std::lgamma writes to a global variable.
inline double log_gamma(double x) {
  if (x < 1.5) return log_gamma(x + 1) - std::log(x);
  return (x - 0.5) * std::log(x) - x + std::log(2 * pi) / 2 + 1 / (12 * x);
}

/// The mean of z less `bound`, given that z is above it.
inline double normal_excess(double bound) {
  if (bound < 8)
    return std::exp(-bound * bound / 2) / std::sqrt(2 * pi) / normal_cdf(-bound) - bound;
  // Laplace's continued fraction.
  double rest = 0;
  for (int k = 16; k > 0; --k) rest = k / (bound + rest);
  return rest;
}

inline double log_normal_cdf(double z) {
  return z > -8 ? std::log(normal_cdf(z))
                : -z * z / 2 - std::log(std::sqrt(2 * pi) * (normal_excess(-z) - z));
}

inline double normal_quantile(double probability) {
  const double tail = std::min(probability, 1 - probability);
  if (tail <= 0) return std::copysign(std::numeric_limits<double>::infinity(), probability - 0.5);
  // Hastings' approximation is good to 5e-4, and each Halley step triples the digits.
  const double t = std::sqrt(-2 * std::log(tail));
  double z = (2.515517 + t * (0.802853 + t * 0.010328)) /
                 (1 + t * (1.432788 + t * (0.189269 + t * 0.001308))) -
             t;
  for (int step = 0; step < 2; ++step) {
    const double newton = (normal_cdf(z) - tail) * std::sqrt(2 * pi) / std::exp(-z * z / 2);
    z -= newton / (1 + z * newton / 2);
  }
  return probability < 0.5 ? z : -z;
}

}  // namespace bayeschaos
