// What polynomials are taken in: the inputs, and then any combinations of them.
#pragma once

#include <algorithm>
#include <vector>

#include "bayeschaos/basis.hpp"
#include "laws/shape.hpp"

namespace bayeschaos {

struct Coordinates {
  Inputs inputs;
  std::vector<Combination> combinations;

  static Coordinates of(const Basis& basis) { return {basis.inputs(), basis.combinations()}; }

  Index size() const { return inputs.size() + static_cast<Index>(combinations.size()); }
  const Law& law(Index k) const {
    return k < inputs.size() ? inputs.law(k) : combinations[k - inputs.size()].law;
  }
};

/// A combination's sum at x, whose standard variables are t.
inline double sum_of(const Combination& combination, const double* x, const double* t) {
  const Eigen::Map<const Vector> parts(combination.standard ? t : x, combination.weights.size());
  return combination.weights.dot(parts);
}

/// The same, kept to its limits and to what its law admits.
inline double combined(const Combination& combination, const double* x, const double* t) {
  const Range admitted = combination.law.shape().admitted();
  const double held =
      std::clamp(sum_of(combination, x, t), combination.limits.lowest, combination.limits.highest);
  return std::clamp(held, admitted.lowest, admitted.highest);
}

/// Whether it is beyond its limits there, and so has no slope.
inline bool is_held(const Combination& combination, const double* x, const double* t) {
  return combination.limits.bounded() && !combination.limits.holds(sum_of(combination, x, t));
}

/// Along a direction of length 1 in the standard variables, whose sum is close to normal.
inline Combination along(const Vector& direction) {
  static const Law standard_normal = Law::normal(0, 1);
  return {standard_normal, direction, true};
}

}  // namespace bayeschaos
