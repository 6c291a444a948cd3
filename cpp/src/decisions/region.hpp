// Where the inputs have probability, as the image of the box from -1 to 1.
//
// An independent uniform input has its whole range. The others' normal scores stay within `reach`
// each, and together within a ball that holds about as much probability.
#pragma once

#include <functional>

#include "bayeschaos/inputs.hpp"
#include "bayeschaos/minimiser.hpp"
#include "infer/mode.hpp"
#include "support/random.hpp"

namespace bayeschaos {

class Region {
 public:
  explicit Region(Inputs inputs, double reach = 3.1);

  const Inputs& inputs() const { return inputs_; }
  /// These two go between (points, inputs) in the box and in physical units.
  Points place(const Points& box) const;
  Points box(const Points& x) const;
  /// In the box: most as the inputs' law has them, and some on its faces.
  Points spread(Index count, Random& random) const;
  /// In the box: around these of its points, at many distances.
  Points around(const Points& centres, Index count, Random& random) const;

  /// Of a function of the physical point, with its gradient, plus one without: `rough` gives values
  /// at several points, and may be empty.
  Mode minimise(const Objective& smooth, const std::function<Vector(const Points&)>& rough,
                const Vector& start, StopRule stop, const Minimiser& minimiser) const;

 private:
  Inputs inputs_;
  double reach_;
  double radius_ = 0;
  std::vector<bool> flat_;
  Matrix root_;  // Of the copula.
};

}  // namespace bayeschaos
