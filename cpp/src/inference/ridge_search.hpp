// Whether a ridge part raises the evidence, and along which directions.
#pragma once

#include <optional>

#include "inference/ridge_space.hpp"

namespace bayeschaos {

struct RidgeFound {
  Search<RidgeSpace> search;
  double energy;  ///< At its mode, with the directions integrated out.
};

/// `plain` is the finished search without one, for one output and no fixed basis.
std::optional<RidgeFound> search_ridge(const Search<PlainSpace>& plain, const Learner& learner);

}  // namespace bayeschaos
