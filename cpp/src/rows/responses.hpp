// What an action on one input makes of that input's polynomials.
#pragma once

#include "bayeschaos/functional.hpp"

namespace bayeschaos {

/// How a law's standard variable follows from the input.
enum class Stretch : std::uint8_t { linear, logarithm, score };
Stretch stretch_of(const Law& law);

/// Between the few values of a discrete law, the runs say nothing of the simulator.
inline bool has_slopes(const Law& law) {
  return law.atoms() == 0 || (law.atoms() > 12 && !law.only_atoms());
}

/// (degree) The action applied to the polynomials of degree 1 and up.
Vector responses(const Law& law, double bend, const Recurrence& recurrence, const Action& action);
/// (centres) The action applied to exp(-precision (t - centre)^2 / 2). At a point it is divided by
/// that Gaussian's value there.
Eigen::ArrayXd gaussian_responses(const Law& law, const Eigen::ArrayXd& centres, double precision,
                                  const Action& action);

/// Whether it takes no derivative.
bool is_level(const Functional::Part& part);
/// Whether it averages over any input.
bool is_average(const Functional::Part& part);
/// Whether it is the value at one point.
inline bool is_value(const Functional& functional) {
  const Functional::Part& part = functional.parts[0];
  return functional.parts.size() == 1 && part.weight == 1 && is_level(part) && !is_average(part);
}
/// The functional of the constant 1.
double level_of(const Functional& functional);

/// The size of a functional, as the standard deviation that it would have for a function of
/// unit variance that is neither smooth nor rough.
double typical_size(const Inputs& inputs, const Functional& functional);

/// Its variance for a remainder of unit variance. That is quick, so derivatives magnify it and
/// averages shrink it.
double roughness(const Inputs& inputs, const Functional& functional);

/// The variance of the remainder's frequency along one of so many standard variables.
inline double remainder_frequency_variance(Index inputs) {
  return 64 / static_cast<double>(inputs);
}

}  // namespace bayeschaos
