// What polynomials are taken in: the inputs, and then any combinations of them.
#pragma once

#include <algorithm>
#include <cmath>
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
  double bend(Index k) const {
    return k < inputs.size() ? 0 : combinations[k - inputs.size()].bend;
  }
};

/// Throws std::invalid_argument unless it is finite, and of so many inputs.
void check_gate(const Gate& gate, Index inputs);

/// The factor on tanh(bend t) that leaves a normal t with a variance near 1.
inline double bend_gain(double bend) { return std::sqrt(1 + 1.7 * bend * bend) / bend; }

/// A combination's sum at x, whose standard variables are t.
inline double sum_of(const Combination& combination, const double* x, const double* t) {
  if (combination.gate) return combination.gate->at(t) > 0 ? 1 : 0;
  const Eigen::Map<const Vector> parts(combination.standard ? t : x, combination.weights.size());
  return combination.weights.dot(parts);
}

/// What its law admits. A normal law only gives the sum a scale, and may stand for a heavy tail.
inline Range admitted_by(const Combination& combination) {
  const Law& law = combination.law;
  return law.definition().kind == LawDefinition::Kind::normal ? Range() : law.shape().admitted();
}

/// Whether it is a sum of the physical inputs, only shifted and scaled, and so has a tail of
/// theirs.
inline bool is_unbent_input(const Combination& combination) {
  return !combination.standard && combination.bend == 0 &&
         std::isinf(combination.limits.highest - combination.limits.lowest) &&
         combination.law.definition().kind == LawDefinition::Kind::normal;
}

/// The sum, kept to its limits and to that.
inline double combined(const Combination& combination, const double* x, const double* t) {
  const Range admitted = admitted_by(combination);
  const double held =
      std::clamp(sum_of(combination, x, t), combination.limits.lowest, combination.limits.highest);
  return std::clamp(held, admitted.lowest, admitted.highest);
}

/// Whether it is a gate, or beyond its limits there, and so has no slope.
inline bool is_held(const Combination& combination, const double* x, const double* t) {
  return combination.gate ||
         (combination.limits.bounded() && !combination.limits.holds(sum_of(combination, x, t)));
}

/// The derivative of its logarithm in that of the bend.
inline double bend_gain_slope(double bend) { return -1 / std::pow(bend * bend_gain(bend), 2); }

/// The inputs that are not fixed.
inline std::vector<Index> varying_inputs(const Inputs& inputs) {
  std::vector<Index> varying;
  for (Index i = 0; i < inputs.size(); ++i) {
    if (inputs.law(i).atoms() != 1) varying.push_back(i);
  }
  return varying;
}

/// Those of them whose values have an order.
inline std::vector<Index> ordered_inputs(const Inputs& inputs) {
  std::vector<Index> ordered;
  for (const Index i : varying_inputs(inputs)) {
    if (!inputs.law(i).is_categorical()) ordered.push_back(i);
  }
  return ordered;
}

inline bool has_categories(const Inputs& inputs) {
  return ordered_inputs(inputs).size() < varying_inputs(inputs).size();
}

/// The points' standard variables.
inline Matrix standard_variables(const Inputs& inputs, const PointsRef& x) {
  Matrix t = x;
  for (Index i = 0; i < t.cols(); ++i)
    inputs.law(i).shape().standardise_all({t.col(i).data(), t.rows()});
  return t;
}

}  // namespace bayeschaos
