// Choosing an output's scale by its evidence, the Jacobian included.
#pragma once

#include "bayeschaos/warp.hpp"
#include "inference/search.hpp"
#include "inference/sites.hpp"

namespace bayeschaos {

/// How much log evidence a warp must gain. Its statistics are slower, and it is taken as certain.
constexpr double warp_margin = 3;

/// With straight ends that suit these values; the identity unless all lie on one side of the
/// origin.
Warp warp_about(const Vector& y, double origin, double power);
/// Whether they have one sign, and differ by enough for a power of them to matter.
bool is_wide(const Vector& y);

/// For one output's exact runs, in physical units.
Warp best_warp(const Inputs& inputs, Sites sites, const Learner& learner);

}  // namespace bayeschaos
