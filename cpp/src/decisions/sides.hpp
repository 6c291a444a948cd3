// Limits as one-sided bounds on processes, on the scales of their warps.
#pragma once

#include "bayeschaos/limits.hpp"
#include "decisions/process.hpp"

namespace bayeschaos {

/// It is broken where sign * (the process - bound) is above 0.
struct Side {
  std::size_t process;
  std::size_t limit;
  double sign;
  double bound;
};

/// `outputs` are those of the processes. An end that an output's own bound keeps has no side.
std::vector<Side> sides_of(const std::vector<Limit>& limits, const std::vector<Index>& outputs,
                           const std::vector<Process>& processes);
/// The outputs that no limit names.
std::vector<Index> objectives_of(const Posterior& posterior, const std::vector<Limit>& limits);
/// The outputs that the limits name, each once, after these.
std::vector<Index> with_limited(std::vector<Index> outputs, const std::vector<Limit>& limits);

/// (runs, outputs) The runs' values, or for the output of a noisy process, the fit's there. A run
/// outside the laws is NaN.
Matrix without_noise(const Posterior& posterior, const std::vector<Index>& outputs,
                     const std::vector<Process>& processes);
/// (runs) How far each is outside the limits, in its outputs' spreads; 0 within them, and infinite
/// if it lacks one of their outputs.
Vector violations(const Posterior& posterior, const Matrix& runs, const std::vector<Limit>& limits);

/// Throws std::invalid_argument unless the target's limits have probabilities just if it averages.
void check_limits(const Posterior& posterior, const Target& target);
/// The processes of these outputs for a search, the first `objectives` of them as the target asks.
std::vector<Process> processes_for(const Posterior& posterior, const std::vector<Index>& outputs,
                                   std::size_t objectives, const Target& target, Index draws,
                                   Seed seed, const Execution& execution);

}  // namespace bayeschaos
