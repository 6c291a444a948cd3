// The local minimiser that the core is given. The Python package supplies NLopt's from its wheel,
// and a plain CMake build from the system's library.
#pragma once

#include <functional>

#include "bayeschaos/types.hpp"

namespace bayeschaos {

/// Returns the value at a point, and writes the gradient there.
using Objective = std::function<double(const Vector& point, Vector& gradient)>;

/// The last two keep every coordinate from -1 to 1.
enum class Method : std::uint8_t { lbfgs = 0, lbfgs_in_box = 1, slsqp_in_box = 2 };

struct StopRule {
  int evaluations;
  double tolerance;  ///< Absolute, on the change of the value in one step.
  Method method = Method::lbfgs;
};

/// Searches downhill from `start`. It returns nothing, because minimisers give up on round-off:
/// the objective keeps the best point. It must pass on what the objective throws, and may be
/// called from several threads at once.
using Minimiser = std::function<void(const Objective&, const Vector& start, StopRule)>;

/// NLopt's; empty in a build without NLopt.
Minimiser default_minimiser();

}  // namespace bayeschaos
