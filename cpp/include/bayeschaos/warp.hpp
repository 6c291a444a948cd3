// The scale on which an output is fitted.
//
// With u = log((y - origin) / size), the fitted value is z = sign(size) (exp(power u) - 1) / power:
// a power of the output, or its logarithm. For u beyond `lowest` or `highest` it goes on as a
// straight line, so that it rises over all numbers and no tail is wild.
#pragma once

#include "bayeschaos/types.hpp"

namespace bayeschaos {

struct Warp {
  double origin = 0;
  double size = 0;  ///< 0 for the output's own scale, where z = y.
  double power = 0;
  double lowest = 0;
  double highest = 0;

  bool identity() const { return size == 0; }
  double fitted(double y) const;
  double physical(double z) const;
  /// dy/dz.
  double slope(double z) const;
  /// In place.
  void to_physical(Eigen::Ref<Vector> values) const;
  /// The derivative of y of this order, from 1, in z.
  double derivative(double z, int order) const;
  /// Whether all these outputs lie between its straight ends.
  bool covers(const Vector& y) const;
  /// Whether it has the straight ends that it needs, and is finite there.
  bool valid() const;
};

}  // namespace bayeschaos
