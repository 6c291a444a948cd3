// Linear functionals of the output: values, derivatives, averages, integrals, and sums of these.
//
// A functional is a weighted sum of parts, and a part does one thing to each input. It can be
// observed (see fit.hpp), and it has a posterior (see posterior.hpp).
#pragma once

#include <vector>

#include "bayeschaos/inputs.hpp"

namespace bayeschaos {

/// What is done to one input, in its physical units.
struct Action {
  /// The numbers are part of the file format.
  enum class Kind : std::uint8_t { at = 0, over_law = 1, over_range = 2 };
  static constexpr int max_order = 12;

  Kind kind = Kind::over_law;
  int order = 0;
  double from = 0;
  double to = 0;

  /// Takes the derivative of this order at x; 0 takes the value.
  static Action at(double x, int order = 0) { return {Kind::at, order, x, x}; }
  /// Averages over the input's law.
  static Action over_law() { return {}; }
  /// Averages evenly over a range. Times its length, that is the integral.
  static Action over_range(double from, double to) { return {Kind::over_range, 0, from, to}; }
};

struct Functional {
  static constexpr Index max_parts = 5000;

  struct Part {
    double weight;
    std::vector<Action> actions;  ///< (inputs)
  };
  std::vector<Part> parts;

  static Functional value(const Vector& x);
  /// Once in each input that is listed, so {0, 0} is the second derivative in the first input.
  static Functional derivative(const Vector& x, const std::vector<Index>& inputs);
  static Functional mean(Index inputs);
  /// Over a box. An input whose two bounds are equal is held there.
  static Functional integral(const Vector& lower, const Vector& upper);

  /// Throws std::invalid_argument unless it can be applied to a function of these inputs.
  void check(const Inputs& inputs) const;
};

Functional operator+(Functional a, const Functional& b);
Functional operator*(double factor, Functional functional);

/// A functional of one output is `value`, with a normal error of this standard deviation.
struct Observation {
  Functional functional;
  double value;
  double std = 0;
  Index output = 0;
};

}  // namespace bayeschaos
