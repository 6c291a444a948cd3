// The posterior of a boundary between two regimes, given the side that each run is on.
//
// A boundary is where a polynomial of degree 1 or 2 in some of the inputs is 0. Its coefficients
// are normal, and the prior favours few inputs and a plane.
#pragma once

#include <vector>

#include "bayeschaos/basis.hpp"
#include "support/inequalities.hpp"
#include "support/random.hpp"

namespace bayeschaos {

/// One choice of inputs and of degree.
struct BoundaryForm {
  /// (points, coefficients) Times their prior standard deviations.
  Matrix design(const Matrix& t) const;
  Gate gate(const Vector& coefficients, Index all_inputs) const;
  /// Minus the logarithm of its prior probability.
  double charge(Index varying_inputs) const;

  std::vector<Index> inputs;
  bool curved;
};

class Boundaries {
 public:
  /// `t` is (runs, inputs), and `sides` is 1 or -1 for each run. Only `varying` inputs take part.
  Boundaries(const Matrix& t, const Vector& sides, const std::vector<Index>& varying, Seed seed);

  /// Minus the logarithm of the prior probability that a boundary parts the runs so; infinite if
  /// none does, and then there is no other call.
  double charge() const { return charge_; }
  /// One in the middle of those that do.
  Gate central() const;
  /// Draw k of `count`, which is the same in every call.
  Gate draw(Index k, Index count) const;

 private:
  struct Fitted {
    BoundaryForm form;
    Matrix design;  // Times the sides.
    Vector mean;
    Matrix root;  // Of the covariance.
    double charge;
  };

  /// Keeps it if it parts the runs. Returns its charge, which allows for runs on the wrong side.
  double add(const BoundaryForm& form, const Matrix& t, const Vector& sides, Index varying);

  Index inputs_;
  Seed seed_;
  std::vector<Fitted> forms_;  // The likeliest first.
  double charge_ = HUGE_VAL;
};

}  // namespace bayeschaos
