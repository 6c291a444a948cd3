// What a posterior says of the simulator's structure, and of the cheaper one behind it.
#pragma once

#include <vector>

#include "bayeschaos/posterior.hpp"

namespace bayeschaos {

/// The eigenvectors of the mean of (gradient gradient') over the inputs' law, by falling
/// eigenvalue. Gradients are in the standard variables, as a Ridge's directions are.
struct ActiveDirections {
  Estimate directions;  ///< (count * inputs) Of length 1, and with the largest entry positive.
  Estimate shares;      ///< (count) Of the sum of all eigenvalues.
  /// (count) Entry k is the largest angle, in degrees, from the span of the first k + 1 directions
  /// as they are reported to the true span.
  Estimate angles;
};

ActiveDirections active_directions(const Posterior& posterior, Index count, Index output = 0,
                                   const Execution& execution = {});

/// How one output stands to its cheaper simulator. The first two are on the scales of their warps.
struct CheaperCheck {
  Estimate scale;
  /// The share of this output's variance that the scaled cheaper one does not explain.
  double discrepancy;
  /// The expected error of a prediction, as a root mean square over the inputs' law.
  double error;
  /// The same from a fit without the cheaper simulator; NaN if there is too little for one.
  double error_alone;
  bool contradicted;
};

/// (outputs) Empty if the fit had no cheaper simulator. It takes as long as a fit.
std::vector<CheaperCheck> check_cheaper(const Posterior& posterior,
                                        const Execution& execution = {});

/// (observations) How far each is from what a fit without any of them predicts, in standard
/// deviations; or from what this fit makes of it, if there are too few runs for that.
Vector observation_surprises(const Posterior& posterior, const Execution& execution = {});

}  // namespace bayeschaos
