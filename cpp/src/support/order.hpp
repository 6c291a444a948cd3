// Lists of positions.
#pragma once

#include <algorithm>
#include <numeric>
#include <vector>

#include "bayeschaos/types.hpp"

namespace bayeschaos {

/// 0, 1, ... size - 1.
inline std::vector<Index> natural_order(Index size) {
  std::vector<Index> order(size);
  std::iota(order.begin(), order.end(), 0);
  return order;
}

/// At most `count` places below `size`, evenly spaced.
inline std::vector<Index> thin(Index size, Index count) {
  std::vector<Index> kept(std::min(count, size));
  const auto parts = static_cast<Index>(kept.size());
  for (Index k = 0; k < parts; ++k) kept[k] = (k + 1) * size / parts - 1;
  return kept;
}

/// The value with this share of the others below it.
inline double order_statistic(Vector values, double share) {
  const auto place =
      values.begin() +
      std::min(static_cast<Index>(share * static_cast<double>(values.size())), values.size() - 1);
  std::nth_element(values.begin(), place, values.end());
  return *place;
}

/// The first `held` positions, and then the others by falling value.
inline std::vector<Index> falling_order(const Vector& values, Index held = 0) {
  std::vector<Index> order = natural_order(values.size());
  std::stable_sort(order.begin() + held, order.end(),
                   [&](Index a, Index b) { return values[a] > values[b]; });
  return order;
}

}  // namespace bayeschaos
