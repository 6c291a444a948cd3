// The mean of max(z - y, 0) for a standard normal y, which every kind of improvement is built from.
#pragma once

#include <cmath>

#include "support/normal.hpp"

namespace bayeschaos {

struct Shortfall {
  explicit Shortfall(double z) {
    const double log_density = -z * z / 2 - std::log(2 * pi) / 2;
    if (z > -3) {
      const double value = std::exp(log_density) + z * normal_cdf(z);
      log = std::log(value);
      by_mean = normal_cdf(z) / value;
      by_std = std::exp(log_density) / value;
      return;
    }
    // The two terms cancel in the tail. Laplace's continued fraction gives their difference.
    double tail = 0;
    for (int k = 60; k > 1; --k) tail = k / (tail - z);
    by_mean = tail - z;
    by_std = 1 - z * by_mean;
    log = log_density - std::log(by_std);
  }

  double log;
  /// The distribution function and the density at z, each over the shortfall.
  double by_mean;
  double by_std;
};

}  // namespace bayeschaos
