// A smooth function as cubic pieces that match its values and slopes, for use in bulk.
#pragma once

#include <utility>
#include <vector>

#include "bayeschaos/types.hpp"

namespace bayeschaos {

class CubicTable {
 public:
  /// `function` gives the value and the slope.
  template <class WithSlope>
  CubicTable(Range range, Index pieces, const WithSlope& function)
      : range_(range), density_(static_cast<double>(pieces) / (range.highest - range.lowest)) {
    for (Index k = 0; k <= pieces + 1; ++k) {
      knots_.push_back(function(range.lowest + static_cast<double>(k) / density_));
      knots_.back().second /= density_;
    }
  }

  bool holds(double x) const { return range_.holds(x); }

  double operator()(double x) const {
    const double place = (x - range_.lowest) * density_;
    const auto k = static_cast<Index>(place);
    const double s = place - static_cast<double>(k);
    const auto [value, slope] = knots_[k];
    const double rise = knots_[k + 1].first - value;
    return value +
           s * (rise + (1 - s) * ((1 - s) * (slope - rise) - s * (knots_[k + 1].second - rise)));
  }

 private:
  Range range_;
  double density_;
  std::vector<std::pair<double, double>> knots_;
};

}  // namespace bayeschaos
