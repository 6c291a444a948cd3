// The scale on which an output is fitted: y = origin + size * curve(z), kept within its bounds.
//
//   power   z = sign(size) (exp(power u) - 1) / power, with u = log((y - origin) / size)
//   sinh    for an output that spans decades on both sides of its origin
//   tanh    for one that levels off at both ends
//
// Beyond `lowest` and `highest`, which are values of u for a power and otherwise of z, the curve
// goes on as a straight line. So it rises over all numbers, and no tail is wild.
#pragma once

#include "bayeschaos/types.hpp"

namespace bayeschaos {

struct Warp {
  /// The numbers are part of the file format.
  enum class Kind : std::uint8_t { power = 0, sinh = 1, tanh = 2 };

  double origin = 0;
  double size = 0;  ///< 0 for no curve.
  double power = 0;
  double lowest = 0;
  double highest = 0;
  Kind kind = Kind::power;
  /// The output is held at these; or if it is periodic, it starts again there.
  Range bounds = {};
  bool periodic = false;

  bool curved() const { return size != 0; }
  /// Whether y = z throughout.
  bool identity() const { return !curved() && !bounds.bounded(); }
  /// The curve alone.
  Warp unbounded() const { return {origin, size, power, lowest, highest, kind}; }
  /// The inverse of the curve.
  double fitted(double y) const;
  double physical(double z) const;
  /// Of the curve, in z.
  double slope(double z) const;
  /// In place.
  void to_physical(Eigen::Ref<Vector> values) const;
  /// The derivative of y of this order, from 1, in z. It is 0 where y is held at a bound.
  double derivative(double z, int order) const;
  /// Whether all these outputs lie between its straight ends.
  bool covers(const Vector& y) const;
  /// Whether it has the straight ends that it needs, and is finite there.
  bool valid() const;
};

}  // namespace bayeschaos
