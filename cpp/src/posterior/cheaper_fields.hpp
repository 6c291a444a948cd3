// A cheaper simulator's fields, as forms for those of a costlier one.
#pragma once

#include <optional>

#include "posterior/model.hpp"

namespace bayeschaos {

/// The cheaper model's mixing with the problem's outputs, matched by name, and series read at the
/// problem's positions. Empty unless it has fields for them, whose scale is left to the runs.
/// Throws std::invalid_argument if series lie at other positions and cannot be read at these.
std::optional<Mixing> cheaper_mixing(const Problem& problem);

}  // namespace bayeschaos
