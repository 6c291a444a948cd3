// A part of the errors in what was seen, under one draw of its hyperparameters. Unlike a kernel, it
// is no part of the function.
#pragma once

#include "parts/kernel.hpp"
#include "rows/data.hpp"

namespace bayeschaos {

/// A row's value, times its gain, is the function's plus these errors.
struct RowErrors {
  explicit RowErrors(const Vector& known_variance)
      : variance(known_variance), gain(Vector::Ones(variance.size())), common(variance.size(), 0) {}

  Vector variance;  ///< (rows) Of the part that is independent.
  Vector gain;      ///< (rows)
  Matrix common;    ///< (rows, any) A root of the covariance of the part that rows have in common.
  Vector repeat_variance;  ///< Of each run in the PureError.
};

class NoisePart : public Part {
 public:
  /// `seen` is of the standardised output.
  virtual void add(const Data& data, const Seen& seen, RowErrors& errors) const = 0;
};

}  // namespace bayeschaos
