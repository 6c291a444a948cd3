// The standard normal law.
#pragma once

#include <algorithm>
#include <cmath>
#include <limits>

namespace bayeschaos {

constexpr double pi = 3.141592653589793;

inline double normal_cdf(double z) { return std::erfc(-z / std::sqrt(2.0)) / 2; }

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
