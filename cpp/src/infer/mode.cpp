#include "infer/mode.hpp"

#include <cmath>

#include "support/message.hpp"

namespace bayeschaos {

Mode find_mode(const Objective& energy, const Vector& start, StopRule stop,
               const Minimiser& minimiser) {
  Mode best{start, HUGE_VAL};
  const Objective keeping = [&](const Vector& point, Vector& gradient) {
    const double value = energy(point, gradient);
    if (value < best.energy) best = {point, value};
    // A line search backs away from a high wall, but not from infinity.
    return std::isfinite(value) ? value : 1e10;
  };
  if (start.size() == 0) {
    Vector none;
    keeping(start, none);
    return best;
  }
  require(static_cast<bool>(minimiser), "this build has no NLopt; set FitOptions::minimiser");
  minimiser(keeping, start, stop);
  return best;
}

// The runs may pin a coordinate to many digits, so a step shrinks until it stays near the mode.
Matrix curvature_at(const Objective& energy, const Vector& point,
                    const std::vector<Index>& coordinates) {
  const auto count = static_cast<Index>(coordinates.size());
  Matrix curvature(count, count);
  if (count == 0) return curvature;
  Vector here;
  Vector there;
  const double least = energy(point, here);
  for (Index k = 0; k < count; ++k) {
    double step = 1e-3;
    while (
        !(energy(point + step * Vector::Unit(point.size(), coordinates[k]), there) < least + 1) &&
        step > 1e-8)
      step /= 10;
    curvature.col(k) = (there - here)(coordinates) / step;
  }
  return (curvature + curvature.transpose()) / 2;
}

}  // namespace bayeschaos
