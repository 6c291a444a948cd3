// A few posterior draws at the same points, which share one design matrix.
#pragma once

#include <functional>
#include <optional>

#include "posterior/member_draws.hpp"
#include "posterior/scatter.hpp"

namespace bayeschaos {

constexpr Index draws_a_set = 16;

/// Of one member of a group. It refers to the member and the points.
class GroupDraws {
 public:
  /// With a `scatter`, its runs can be drawn.
  GroupDraws(const Group& group, const Member& member, const Points& x, Random& random,
             const Scatter* scatter = nullptr);

  /// (points, the group's outputs) Draw k on the scales of the warps, without its remainder. It is
  /// fastest for rising k.
  Matrix values(Index k);
  /// (columns, outputs) A root of the covariance of that remainder.
  Matrix remainder_root(Index k) const;
  /// From those values to the outputs' own units, in place. If there are (points, any) correlated
  /// scores, a random simulator's scatter is added.
  void to_physical(Index k, const OutputScale& scale, const Matrix& scores, Random& random,
                   Matrix& values) const;

  /// Draw k at other points, from their design.
  Matrix design(const Points& x) const { return basis_.design(x, {1}); }
  Matrix values(Index k, const Matrix& design) const;
  /// (outputs) What its variances are in units of.
  Eigen::RowVectorXd scale_variances(Index k) const;
  const OutputMap& map() const { return *member_.map; }

 private:
  void prune();

  const Member& member_;
  const Points& x_;
  MemberDraws draws_;
  // Without the many terms that are small beside their error.
  Basis basis_;
  std::vector<Index> kept_;
  double dropped_ = 0;
  // The columns of a batch of draws.
  Index first_ = -1;
  Matrix sums_;
  std::optional<ScatterDraws> scatter_;
};

/// A remainder at that many points, with unit variance.
using RemainderShape = std::function<Vector(Index points, Random&)>;

/// Of the latent functions that a mixing uses: set `set` of `sets`, which take the members in turn.
class MixedDraws {
 public:
  /// The remainders are white unless a shape is given.
  MixedDraws(const Model& latent, const Mixing& mixing, const Points& x, Index set, Index sets,
             Random& random, const RemainderShape& shape = {}, const Scatter* scatter = nullptr);

  /// (points, outputs) Draw k, with its remainders times `remainder`, and the scatter at these
  /// correlated scores.
  Matrix values(Index k, double remainder, const Matrix& scores = {});

 private:
  const Mixing& mixing_;
  Matrix latent_;
  std::vector<GroupDraws> groups_;
  std::vector<Matrix> remainders_;  // (points, columns) of each.
  Vector deviates_;
  Random for_scatter_;
};

}  // namespace bayeschaos
