// A covariance with nothing to learn, for a first look at runs that no model fits yet.
#pragma once

#include "basis/bumps.hpp"
#include "support/order.hpp"

namespace bayeschaos {

/// (left, right) Between points in standard variables: a plane of variance 1, and a smaller smooth
/// function. It has no constant and no noise.
inline Matrix plain_covariance(const Matrix& left, const Matrix& right) {
  const auto inputs = static_cast<double>(left.cols());
  const Bumps bumps{natural_order(left.cols()),
                    right,
                    Vector::Constant(left.cols(), 2 * std::sqrt(inputs)),
                    {0.6, 0.2, 0.005}};
  return dense::product(left, right.transpose()) / inputs + bump_values(bumps, left);
}

}  // namespace bayeschaos
