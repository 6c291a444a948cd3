// The runs of a field that diverged. They must be set aside before its shapes are found.
#pragma once

#include "fields/division.hpp"

namespace bayeschaos {

/// The problem's rows, rising. If any run stands out, some outputs are fitted as one group, whose
/// noise has a heavy tail.
std::vector<Index> diverged_rows(const Problem& problem, const Segment& segment,
                                 const Execution& execution);

}  // namespace bayeschaos
