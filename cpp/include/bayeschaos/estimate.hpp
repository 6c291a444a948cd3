// Uncertain quantities: a value, a standard deviation and intervals for each.
#pragma once

#include <memory>
#include <vector>

#include "bayeschaos/warp.hpp"

namespace bayeschaos {

struct Interval {
  Vector low;
  Vector high;
};

class Estimate {
 public:
  /// Normal quantities.
  Estimate(Vector value, Vector std);
  /// Quantities that are normal on the scales of these warps, which repeat along them, given a
  /// standard deviation that may be uncertain itself. Each value is a median.
  struct Warped {
    Vector value;
    Vector std;
    std::vector<Warp> warps;
    /// (quantities, or empty) That of the logarithm of each standard deviation, which is normal.
    Vector unevenness = {};
    /// (quantities, or empty) The standard deviation is 1 + lean times as large above the value,
    /// and 1 - lean times below it.
    Vector lean = {};
  };
  explicit Estimate(Warped normal);
  /// From (draws, quantities). A quantity whose draws hold NaN is undefined, and NaN throughout.
  explicit Estimate(Matrix draws, Range range = {});
  /// With the mean and standard deviation known better than the draws give them.
  Estimate with_moments(Vector value, Vector std) const;

  Index size() const { return value_.size(); }
  /// The posterior mean; or its median, under a warp or where a run is in doubt.
  const Vector& value() const { return value_; }
  const Vector& std() const { return std_; }
  /// Equal tails, widened where needed to hold the value. Draws never lie on the edge of their
  /// range although the truth may, so an end within 5% of the width from an edge moves onto it.
  Interval interval(double level = 0.95) const;
  /// (draws, quantities) Empty for normal quantities.
  const Matrix& draws() const { return *draws_; }

  Range range() const { return range_; }
  /// Null unless it was made so.
  const Warped* warped() const { return warped_.get(); }

 private:
  Vector value_;
  Vector std_;
  std::shared_ptr<const Matrix> draws_;
  Range range_;
  std::shared_ptr<const Warped> warped_;
};

}  // namespace bayeschaos
