// What the runs of a field show besides its shapes: bounds, constant outputs, and the rest.
#pragma once

#include "fields/encoding.hpp"

namespace bayeschaos {

/// Sets a field's bounds, and the limits of each output.
void set_limits(const FieldRuns& runs, Field& field);

/// (outputs) The standard deviation of what an encoding misses of the runs, and of its filled gaps.
Vector rest_of(const FieldRuns& runs, const Encoding& encoding);

}  // namespace bayeschaos
