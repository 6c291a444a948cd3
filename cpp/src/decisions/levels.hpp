// What a run of a cheaper simulator tells of the costly one.
//
// It is taken as a costly run that sees only a share of that one's error: the share that the
// cheaper level's own error, scaled, makes up at the point.
#pragma once

#include <vector>

#include "decisions/process.hpp"
#include "decisions/taken.hpp"

namespace bayeschaos {

class CheaperLevel {
 public:
  /// `weights` take the costly inputs to this level's, and `scale` its output to the costly one.
  CheaperLevel(const Posterior& posterior, Index output, Matrix weights, double scale, Seed seed,
               const Execution& execution);

  /// (points) The variance that it accounts for; 0 where it cannot be run again.
  Vector variances(const Points& x) const;
  void plan(const Points& x);

 private:
  Points own_points(const Points& x) const;

  Process process_;
  Taken taken_;
  Matrix weights_;
  double scale_;
};

/// Cheapest first.
std::vector<CheaperLevel> cheaper_levels(const Posterior& posterior, Index output, Seed seed,
                                         const Execution& execution);

}  // namespace bayeschaos
