// Design for reliability: the least mean of an objective over the uncertain inputs u, among the
// designs d at which each limit is broken with no more than its probability p.
//
// That holds if q(d) <= 0, where q is the level that the limit's excess g(d, u) passes with
// probability p. Any small change of g, from the design or from an error of the fit, moves q by its
// mean over the edge g = q. So a few points of the edge stand for the limit, as an ordinary
// constraint, and they are found again at each new design until that stays put.
#pragma once

#include "decisions/criterion.hpp"
#include "decisions/within.hpp"

namespace bayeschaos {

class ReliableDesign {
 public:
  /// The first process is the objective's. It refers to all of these.
  ReliableDesign(const Posterior& posterior, const Target& target,
                 const std::vector<Process>& processes, std::vector<Side> sides, Seed seed,
                 const Execution& execution);

  /// The best design that keeps the limits by two standard deviations of the fit's error.
  Optimum optimum() const;
  /// What decides where the true optimum is, and its value.
  ErrorRows error_rows() const;
  /// How far out in the uncertain inputs the edges lie, in normal scores.
  double reach() const;

 private:
  // Weighted values of the uncertain inputs, most of them near one limit's edge.
  using Sample = TailProposal::Sample;
  // q(d) is about weights . (the process at d and each row of u) - bound.
  struct Edge {
    std::size_t process;
    Points u;
    Vector weights;
    double bound;
  };
  struct Excess {
    Vector values;
    Vector signs;  // Of the nearer side.
    double level;  // q
  };
  struct Design {
    Within found;
    std::vector<Sample> samples;
    std::vector<Edge> edges;
  };

  Points joined(const Vector& x, const Points& u) const;
  Vector physical(const Vector& point) const;
  Excess excess(std::size_t limit, const Vector& means) const;
  Excess excess(std::size_t limit, const Vector& x, const Sample& sample) const;
  std::size_t process_of(std::size_t limit) const;
  std::vector<Sample> samples_at(const Vector& x, Index points, Index stream = 0) const;
  Edge edge_at(std::size_t limit, const Vector& x, const Sample& sample) const;
  Eigen::RowVectorXd features(const Edge& edge, const Vector& x) const;
  Surface averaged(const Surface& surface, const Edge& edge) const;
  Within solved(const std::vector<Edge>& edges, const std::vector<Vector>& weights, double caution,
                double risk, const Vector& start) const;
  Design settled(const Vector& start, double caution, Index points, int rounds) const;
  std::vector<Within> draws(Index count) const;
  Estimate probabilities(const Vector& x) const;

  const Target& target_;
  const std::vector<Process>& processes_;
  std::vector<Side> sides_;
  std::vector<std::size_t> limits_;  // Those that have a side.
  Process objective_;                // Averaged.
  Inputs uncertain_;
  Region region_;
  CrashModel crashes_;
  const Minimiser& minimiser_;
  Seed seed_;
  Execution execution_;
  Design best_;
};

}  // namespace bayeschaos
