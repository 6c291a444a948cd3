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

/// The first `held` positions, and then the others by falling value.
inline std::vector<Index> falling_order(const Vector& values, Index held = 0) {
  std::vector<Index> order = natural_order(values.size());
  std::stable_sort(order.begin() + held, order.end(),
                   [&](Index a, Index b) { return values[a] > values[b]; });
  return order;
}

}  // namespace bayeschaos
