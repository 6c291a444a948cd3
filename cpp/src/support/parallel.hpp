// Threads. Callers fix how work is cut into tasks, so the thread count never changes a result.
#pragma once

#include <functional>

#include "bayeschaos/execution.hpp"
#include "bayeschaos/types.hpp"

namespace bayeschaos {

/// Runs task(0) ... task(count - 1). If tasks throw, the earliest one's exception is rethrown.
void parallel_for(Index count, const Execution& execution, const std::function<void(Index)>& task);

/// Runs task(first, size) over consecutive ranges of at most `grain` that cover [0, count).
void parallel_ranges(Index count, Index grain, const Execution& execution,
                     const std::function<void(Index, Index)>& task);

}  // namespace bayeschaos
