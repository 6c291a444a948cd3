// Curves whose features move, as curves that stand still on a template's axis.
//
// A run's timing takes the template's axis s to the positions t. It is straight between knots. Its
// first number is t at the middle knot, and the others weigh the columns of `paces` to give the
// logarithm of dt/ds. So one number is a shift, and two are a shift and a stretch.
#pragma once

#include "mixing/spline.hpp"

namespace bayeschaos {

struct Alignment {
  /// The numbers in a timing.
  Index size() const { return 1 + paces.cols(); }

  Vector knots;    ///< Rising.
  Matrix paces;    ///< (knots - 1, size - 1)
  Spline axis;     ///< Its nodes are where aligned curves are kept.
  Vector typical;  ///< (nodes) The template, which runs are matched to.
};

class Timing {
 public:
  /// It refers to the alignment.
  Timing(const Alignment& alignment, const Vector& numbers);

  /// Where these places on the template's axis lie in the run.
  Vector positions(const Vector& places) const;
  /// The inverse of that.
  Vector places(const Vector& positions) const;
  /// (positions, size) The derivatives of those places in the numbers.
  Matrix slopes(const Vector& positions) const;

 private:
  const Alignment& alignment_;
  Vector widths_;  // Of the pieces, in the run.
  Vector knots_;   // In the run.
};

/// The broken line through the points (from, to), at x. It goes on straight past its ends.
Vector broken_line(const Vector& from, const Vector& to, const Vector& x);

}  // namespace bayeschaos
