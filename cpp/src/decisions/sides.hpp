// Limits as one-sided bounds on processes, on the scales of their warps.
#pragma once

#include "bayeschaos/limits.hpp"
#include "decisions/process.hpp"
#include "decisions/region.hpp"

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
/// The outputs that the limits name, each once, after these.
std::vector<Index> with_limited(std::vector<Index> outputs, const std::vector<Limit>& limits);

/// (runs, outputs) The runs' values, or for the output of a noisy process, the fit's there.
Matrix without_noise(const Posterior& posterior, const std::vector<Index>& outputs,
                     const std::vector<Process>& processes);
/// (runs) How far each is outside the limits, in its outputs' spreads; 0 within them, and infinite
/// if it lacks one of their outputs.
Vector violations(const Posterior& posterior, const Matrix& runs, const std::vector<Limit>& limits);

/// Where the first process is least while the sides are kept, in the region's box, by an augmented
/// Lagrangian. Each process is its mean plus its features times its `weights`, unless those are
/// empty. The sides are kept by `caution` standard deviations. The energy is the first process's
/// value, or infinite if they cannot be kept.
Mode least_within(const std::vector<Process>& processes, const std::vector<Vector>& weights,
                  const std::vector<Side>& sides, double caution, const Region& region,
                  const Vector& start, const Minimiser& minimiser);

}  // namespace bayeschaos
