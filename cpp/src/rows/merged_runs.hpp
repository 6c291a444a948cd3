// The runs of some outputs, with failures left out and repeats merged, in physical units.
#pragma once

#include <vector>

#include "rows/problem.hpp"
#include "rows/sites.hpp"

namespace bayeschaos {

struct MergedRuns {
  /// The rows that are `doubted` are left out too. The bounds are those of the warps that are
  /// `held`, if any; and otherwise those that are declared, or that the runs show.
  MergedRuns(const Problem& problem, const std::vector<Index>& outputs,
             const std::vector<Index>& doubted = {}, const std::vector<Warp>* held = nullptr);

  Sites sites;
  /// (rows) Negative for a run that is left out.
  std::vector<Index> site_of_row;
  /// (outputs) Whether the runs are exact and differ by no more than rounding.
  std::vector<bool> constant;
  /// (outputs) Warps that have only bounds.
  std::vector<Warp> bounds;
  /// Whether exact runs at one point differ by more than rounding.
  bool repeats_disagree = false;
  bool learns_noise = false;
  /// Whether that noise is part of the output.
  bool random = false;

 private:
  /// With these rows at each site.
  void fill(const Problem& problem, const std::vector<Index>& outputs, const Matrix& y,
            const std::vector<std::vector<Index>>& groups, const std::vector<Warp>* held);
};

}  // namespace bayeschaos
