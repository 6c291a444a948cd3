// A basis that is orthonormal under the inputs' law, and polynomials in it:
//
//   f(x) = sum over terms j of coefficient[j] * product over inputs i of p(i, degree[j, i])(x[i]).
//
// So the mean of f is coefficient[0], and its variance is the sum of the other squares. A fit's
// basis may also have terms in combinations of the inputs, and bumps, which are not orthonormal.
// Calls that take points throw std::invalid_argument for a wrong shape, and RowError for a value
// that its law does not admit.
#pragma once

#include <array>
#include <memory>
#include <optional>
#include <vector>

#include "bayeschaos/execution.hpp"
#include "bayeschaos/index_set.hpp"
#include "bayeschaos/inputs.hpp"
#include "bayeschaos/warp.hpp"

namespace bayeschaos {

/// One side of a boundary: where offset + weights't + t' curvature t > 0, in the standard
/// variables.
struct Gate {
  double offset;
  Vector weights;
  Matrix curvature = {};  ///< (inputs, inputs), or empty for a plane.

  /// That sum at one point, with no allocation.
  double at(const double* t) const;
  /// (points) 1 on this side, and 0 on the other.
  Vector open(const Matrix& t) const;
  Gate opposite() const { return {-offset, -weights, -curvature}; }
  bool operator==(const Gate& other) const;
};

/// A weighted sum of the inputs, which a basis treats as one more input with a law of its own.
struct Combination {
  Law law;
  Vector weights;  ///< (inputs)
  /// Whether the sum is of the inputs' standard variables, and not of their physical values.
  bool standard;
  /// Beyond these the sum is held at them.
  Range limits = {};
  /// Above 0, its standard variable t is replaced by a multiple of tanh(bend t), which levels off.
  double bend = 0;
  /// If set, it is this gate's 0 or 1 in place of a sum, and the weights only say how much each
  /// input takes part.
  std::optional<Gate> gate = std::nullopt;

  bool operator==(const Combination& other) const {
    return standard == other.standard && weights == other.weights && law == other.law &&
           limits.lowest == other.limits.lowest && limits.highest == other.limits.highest &&
           bend == other.bend && gate == other.gate;
  }
};

/// A function about each centre. With r the distance from it in units of the lengths, and
/// e = exp(-r^2 / 2), it is weights[0] e + weights[1] e^4 + weights[2] e^16.
struct Bumps {
  std::vector<Index> coordinates;  ///< Among the inputs and then the combinations.
  Matrix centres;                  ///< (bumps, coordinates) In their standard variables.
  Vector lengths;                  ///< (coordinates)
  std::array<double, 3> weights;

  Index size() const { return centres.rows(); }
};

class Basis {
 public:
  /// The terms are of the inputs and then of the combinations. The bumps come after the terms.
  Basis(const Inputs& inputs, IndexSet terms, std::vector<Combination> combinations = {},
        std::vector<Bumps> bumps = {});

  const Inputs& inputs() const;
  const IndexSet& terms() const;
  const std::vector<Combination>& combinations() const;
  const std::vector<Bumps>& bumps() const;
  /// The terms and the bumps.
  Index size() const;
  bool orthonormal() const { return combinations().empty() && bumps().empty(); }

  /// (points, size) Every function at every point.
  Matrix design(const PointsRef& x, const Execution& execution = {}) const;
  /// (points, columns) A polynomial for each column of coefficients, in bounded memory.
  Matrix evaluate(const Matrix& coefficients, const PointsRef& x,
                  const Execution& execution = {}) const;
  /// (points, inputs) The gradient of one, in physical units.
  Points gradient(const Vector& coefficients, const PointsRef& x,
                  const Execution& execution = {}) const;
  /// The value at one point, and its gradient unless that is null. It allocates nothing, unless it
  /// throws; it takes 16 bytes of stack for each degree of each input.
  double evaluate_at(const Vector& coefficients, const double* x, double* gradient) const;

 private:
  struct Plan;
  std::shared_ptr<const Plan> plan_;
};

struct Polynomial {
  Basis basis;
  Vector coefficients;
  /// The sum of the terms is on this scale. Every call gives the output on its own.
  Warp warp = {};

  Vector operator()(const PointsRef& x, const Execution& execution = {}) const;
  Points gradient(const PointsRef& x, const Execution& execution = {}) const;
  /// For a solver's inner loop: thread-safe, and with no allocation. x and `gradient` have an
  /// entry for each input.
  double at(const double* x, double* gradient = nullptr) const;

  /// These take the inputs as independent, and throw std::invalid_argument if there is a
  /// warp, or the basis has combinations.
  double mean() const;
  double variance() const;
};

}  // namespace bayeschaos
