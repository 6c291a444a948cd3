// What a run is worth, from the processes' moments at its point.
#pragma once

#include <memory>
#include <vector>

#include "bayeschaos/suggest.hpp"
#include "decisions/region.hpp"
#include "decisions/sides.hpp"
#include "statistics/tail_proposal.hpp"

namespace bayeschaos {

class Criterion {
 public:
  virtual ~Criterion() = default;

  /// (points) The logarithm of the gain. There are moments for each process; `by`, unless it is
  /// null, gets the gradient in them.
  virtual Vector log_gain(const std::vector<Moments>& at, std::vector<Moments>* by) const = 0;
  /// Told of each run that is planned, with its moments and what it does to each process.
  virtual void plan(const std::vector<Moments>& at, const std::vector<Conditioning>& changes) = 0;
  /// Points that are likely to be near good runs.
  virtual Points hints() const { return {}; }
  /// Has improvement count from this far behind the best run.
  virtual void set_handicap(double /*handicap*/) {}
};

/// These refer to the processes.
std::unique_ptr<Criterion> variance_reduction(const std::vector<Process>& processes,
                                              const Vector& weights, const Goal& goal,
                                              Random& random, const Execution& execution);
std::unique_ptr<Criterion> information_gain(const std::vector<Process>& processes);
/// `runs` are those that did not fail.
std::unique_ptr<Criterion> expected_improvement(const Process& process, const Points& runs);
/// `choices` are where the optimum may be.
std::unique_ptr<Criterion> knowledge_gradient(const Process& process, const Target& target,
                                              const Points& choices, const Execution& execution);
std::unique_ptr<Criterion> hypervolume_improvement(const std::vector<Process>& processes,
                                                   const Points& runs);

/// `inner` is for the first processes, and null if no run has kept the limits.
std::unique_ptr<Criterion> constrained(std::unique_ptr<Criterion> inner, std::size_t objectives,
                                       const std::vector<Process>& processes,
                                       std::vector<Side> sides, Points hints);

/// The error of an answer, as rows on the weights of each process; and where it arises.
struct ErrorRows {
  std::vector<Matrix> rows;
  Points hints;
  double relative = HUGE_VAL;  ///< Its standard deviation over the answer, if that is known.
};
/// (points) The spread of a process, given its features; raised if few of its `gaps` to a level are
/// within that, which would leave any choice to those few.
Eigen::ArrayXd edge_width(const Eigen::ArrayXd& gaps, const Matrix& features, double remainder);
/// (points) In proportion to the density that each is at that level.
Eigen::ArrayXd edge_density(const Eigen::ArrayXd& gaps, const Eigen::ArrayXd& widths);
/// Of the chance of failure.
ErrorRows failure_rows(const std::vector<Process>& processes, const std::vector<Side>& sides,
                       bool all, const TailProposal& proposal, Random& random,
                       const Execution& execution);
std::unique_ptr<Criterion> error_reduction(const std::vector<Process>& processes,
                                           const ErrorRows& rows, const Execution& execution);

/// In the region's box: points all over it, and more around those of least mean.
Points likely_optima(const Process& process, const Region& region, const Points& runs,
                     Random& random);

/// Stands for no gain, whose logarithm would be infinite.
constexpr double least_gain = 1e-300;

}  // namespace bayeschaos
