// Draws of the coefficients from one member of a mixture.
#pragma once

#include "posterior/group.hpp"

namespace bayeschaos {

class MemberDraws {
 public:
  MemberDraws(const Member& member, Index count, Random& random);

  /// (columns, terms)
  const Matrix& mean() const { return mean_; }
  /// (columns, terms) Draw k.
  Matrix coefficients(Index k) const { return mean_ + error(k); }
  /// The same less the mean.
  Matrix error(Index k) const;
  /// (columns, columns) A root of the overall scale in that draw.
  Matrix scale_root(Index k) const { return factors_[k] * root_; }

 private:
  Matrix root_;
  Matrix mean_;
  Matrix errors_;
  Vector factors_;
};

/// Which of `count` draws fall to member k of `members`: [first_draw(k), first_draw(k + 1)).
inline Index first_draw(Index k, Index members, Index count) { return k * count / members; }

}  // namespace bayeschaos
