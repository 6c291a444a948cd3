// The timings that lay each run on a template, which is itself the mean of the runs so laid.
//
// A run is taken as gain * template + level. Its timing is found by Gauss-Newton steps, with a
// prior about what the other runs' timings predict from the inputs. So a timing that a run
// leaves open, as when its feature lies past its end, is still a smooth function of the inputs.
#pragma once

#include <optional>

#include "fields/field_runs.hpp"
#include "mixing/alignment.hpp"

namespace bayeschaos {

struct Registration {
  Alignment alignment;
  Matrix timings;  ///< (runs, alignment.size)
};

/// Where the timings start from.
enum class Guess : std::uint8_t {
  search,  ///< The shift and stretch that fit best.
  start,   ///< The stretch about the first position that fits best.
  knots,   ///< Equal shares of each curve's rise and fall are laid on each other.
};

/// With timings of this size. Empty if the runs are level.
std::optional<Registration> register_runs(const FieldRuns& runs, Guess guess, Index size);
/// With timings of another size, starting from these.
Registration resized(const FieldRuns& runs, Registration from, Index size);
/// With a far weaker prior, now that each run lies on the right feature.
Registration loosened(const FieldRuns& runs, Registration now);
/// The timings of runs on a template that is held.
Matrix timings_on(const Alignment& alignment, const FieldRuns& runs);
/// With nodes that reach all of these runs, as finely as their positions.
Alignment spanning(const Registration& registration, const FieldRuns& runs);

}  // namespace bayeschaos
