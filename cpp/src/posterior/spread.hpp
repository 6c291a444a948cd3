// How far a group's outputs may be from the predictor's values, by the members of its mixture.
#pragma once

#include "posterior/group.hpp"

namespace bayeschaos {

/// (points, some outputs) On the group's scale, and in each output's unit, so that the squares
/// neither overflow nor vanish.
struct MemberSpread {
  /// `values` are the predictor's for the outputs at these `places` in the group.
  MemberSpread(const Group& group, const Member& member, const Rows& points, const Matrix& values,
               const std::vector<Index>& places, FeatureCache& cache);

  Eigen::ArrayXXd variances;
  Eigen::ArrayXXd gaps;  ///< The squared distance of its mean from those values.
};

/// (points, the group's outputs) The means of those over the members, and of the variance's root.
struct MixtureSpread {
  /// By the group's shortlist where that holds, and elsewhere by every member.
  MixtureSpread(const Group& group, const Points& x, const Matrix& values,
                const Execution& execution);

  Eigen::ArrayXXd variances;
  Eigen::ArrayXXd gaps;
  Eigen::ArrayXXd stds;
};

/// At most `count` members, evenly spaced and with equal shares.
Shortlist evenly_listed(const Group& group, Index count);
/// The place of the output that a shortlist's ranges are of.
Index first_varying(const Group& group);
/// E[s]^2 / E[s^2] for the group's overall scale s.
double scale_evenness(const Group& group);

}  // namespace bayeschaos
