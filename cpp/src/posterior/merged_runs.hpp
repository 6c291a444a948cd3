// The runs of some outputs, with failures left out and repeats merged, in physical units.
#pragma once

#include <vector>

#include "inference/sites.hpp"
#include "posterior/study.hpp"

namespace bayeschaos {

struct MergedRuns {
  MergedRuns(const Study& study, const std::vector<Index>& outputs);

  Sites sites;
  /// (rows) Negative for a failed run.
  std::vector<Index> site_of_row;
  /// (outputs) Whether the runs are exact and differ by no more than rounding.
  std::vector<bool> constant;
  /// Whether exact runs at one point differ by more than rounding.
  bool repeats_disagree = false;
  bool learns_noise = false;
};

}  // namespace bayeschaos
