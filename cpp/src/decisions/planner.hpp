// A goal's processes and its criterion, given the runs that are planned so far.
#pragma once

#include <array>
#include <memory>
#include <vector>

#include "decisions/criterion.hpp"

namespace bayeschaos {

class Planner {
 public:
  /// `runs` is about how many will be planned.
  Planner(const Posterior& posterior, const SuggestOptions& options, Index runs,
          const Execution& execution);
  Planner(const Planner&) = delete;
  Planner& operator=(const Planner&) = delete;

  /// The fit that is planned for, and its output that matters most.
  const Posterior& posterior() const { return posterior_; }
  /// Where runs may be. For a chance of failure it reaches as far as the limits lie.
  const Region& region() const { return region_; }
  Index output() const { return outputs_[0]; }
  bool noisy() const { return processes_[0].noise > 0; }
  Points hints() const { return criterion_->hints(); }
  /// Under limits, expected improvement creeps along them or leaps to corners. So of three runs,
  /// one is the optimum of the mean, and the next is that with a margin. This is the one for a run
  /// of this number; empty for the third, or if it would gain nothing.
  Points step(Index turn) const { return steps_[turn % 3]; }

  /// Once a chance of failure is settled, what is left to fear is another way of failing, which no
  /// run has shown. These are points as far out as the known failures, where the fit expects none;
  /// and how far it expects each to be from one. Empty until then.
  struct Probes {
    Points x;
    Eigen::ArrayXd margins;
  };
  const Probes& probes() const { return probes_; }

  /// Of the first process.
  Vector means(const PointsRef& x) const { return processes_[0].mean(x, {1}); }
  void set_handicap(double handicap) { criterion_->set_handicap(handicap); }

  std::vector<Moments> moments(const PointsRef& x, const Execution& execution = {1}) const;
  Vector log_gain(const std::vector<Moments>& at) const {
    return criterion_->log_gain(at, nullptr);
  }
  /// The same at one point, with its gradient there.
  double log_gain(const Vector& x, Vector& gradient) const;
  /// Of the first process.
  Vector variances(const std::vector<Moments>& at) const;

  /// Takes a run at x as done, and brings `others` up to date. It sees this share of the error
  /// there.
  void plan(const Points& x, double share, std::vector<Moments>& others);

 private:
  void aim_at_failure(const Goal& goal, const std::vector<Limit>& limits, Random& random,
                      const Execution& execution);
  void aim_within_limits(const Goal& goal, std::size_t objectives, Random& random);
  Points find_steps(const std::vector<Side>& sides, const Points& starts, const Points& kept);

  Posterior posterior_;
  Region region_;
  std::vector<Index> outputs_;
  std::vector<Process> processes_;
  std::unique_ptr<Criterion> criterion_;
  std::array<Points, 3> steps_;
  Probes probes_;
};

/// Whether the goal is about a best point, which runs will crowd around.
inline bool seeks_optimum(const Goal& goal) { return goal.kind >= Goal::Kind::improvement; }

/// The rows of the runs that have all of these outputs, and lie within the laws.
std::vector<Index> finished_rows(const Posterior& posterior, const std::vector<Index>& outputs);

}  // namespace bayeschaos
