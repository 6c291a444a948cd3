#include "bayeschaos/recurrence.hpp"

#include <cmath>

namespace bayeschaos {

Recurrence Recurrence::legendre(int degree) {
  Recurrence recurrence{Vector::Zero(degree), Vector(degree)};
  for (int n = 1; n <= degree; ++n) recurrence.b[n - 1] = n * std::sqrt(3 / (4.0 * n * n - 1));
  return recurrence;
}

Recurrence Recurrence::hermite(int degree) {
  Recurrence recurrence{Vector::Zero(degree), Vector(degree)};
  for (int n = 1; n <= degree; ++n) recurrence.b[n - 1] = std::sqrt(n);
  return recurrence;
}

void Recurrence::evaluate(double t, double* values, double* slopes) const {
  double value = 1;
  double slope = 0;
  double value_before = 0;
  double slope_before = 0;
  for (int n = 0; n < degree(); ++n) {
    values[n] = ((t - a[n]) * value - value_before) / b[n];
    slopes[n] = ((t - a[n]) * slope + value - slope_before) / b[n];
    value_before = b[n] * value;
    slope_before = b[n] * slope;
    value = values[n];
    slope = slopes[n];
  }
}

}  // namespace bayeschaos
