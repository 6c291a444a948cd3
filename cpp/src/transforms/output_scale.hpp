// From the outputs' own units to the scale on which they are fitted.
#pragma once

#include <algorithm>
#include <vector>

#include "bayeschaos/warp.hpp"
#include "rows/data.hpp"

namespace bayeschaos {

/// A standardised output is (warp(y) - offset) / unit. The unit of a constant output is 0.
struct OutputScale {
  Eigen::RowVectorXd offset;
  Eigen::RowVectorXd unit;
  /// One for each output, or empty if none has one.
  std::vector<Warp> warps = {};

  bool warped() const { return !warps.empty(); }
  /// Whether that is by more than bounds.
  bool curved() const {
    return std::any_of(warps.begin(), warps.end(), [](const Warp& each) { return each.curved(); });
  }
  Warp warp(Index output) const { return warped() ? warps[output] : Warp(); }
  /// The unit of each output, but 1 for a constant one.
  Eigen::RowVectorXd safe_unit() const { return (unit.array() > 0).select(unit, 1); }
  /// From (points, outputs) on the scales of the warps, in place.
  void to_physical(Matrix& values) const;
  /// Gives each warp the bounds of one of these.
  void confine(const std::vector<Warp>& bounded);
};

/// Warp::fitted of many values.
struct WarpedValues {
  WarpedValues(const Warp& warp, const Eigen::ArrayXd& y);

  Eigen::ArrayXd z;
  Eigen::ArrayXd log_slopes;  ///< Of dy/dz.
};

/// On the scales of these warps. A gradient converts by the chain rule, and a noise by the slope at
/// its run. With any warp there may be no rows but values and gradients.
Seen warped(const Data& data, Seen seen, const std::vector<Warp>& warps);
/// From the scales of the warps.
Seen standardised(const Data& data, Seen seen, const OutputScale& scale);
/// Both of those, for what the data saw.
Seen on_scale(const Data& data, const OutputScale& scale);
/// With the mean and the standard deviation of the first `runs` rows, which are on those scales.
OutputScale scale_about(const Matrix& values, Index runs, std::vector<Warp> warps);

}  // namespace bayeschaos
