// The prior of one part's hyperparameters, as a function of standard normal coordinates z.
//
// The energy is minus the log posterior density of all the parts' coordinates.
#pragma once

#include <cmath>
#include <functional>
#include <memory>
#include <optional>

#include "parts/hinge.hpp"
#include "parts/parts.hpp"
#include "parts/sum.hpp"
#include "support/random.hpp"

namespace bayeschaos {

/// Ways to explain the runs, from which a search sets out.
enum class Start : std::uint8_t { smooth, rough, flat };

/// The prior of a variance. Its logarithm is mean + std z, less a hinge that lets it vanish.
struct VariancePrior {
  double mean = 0;
  double std = 0;    ///< If 0, it is fixed, and has no coordinate.
  double hinge = 0;  ///< Where that sets in, as -z.
  double steepness = 0;
  double smooth_start = 0;
  double rough_start = 0;

  double at(double z) const {
    return std::exp(std::max(mean + std * z - Hinge(-z, hinge, steepness).value, -60.0));
  }
  /// Of the logarithm.
  double slope(double z) const {
    return at(z) > std::exp(-60.0) ? std + Hinge(-z, hinge, steepness).slope : 0;
  }
};

using VectorRef = Eigen::Ref<Vector>;

/// One part's share of the evidence: a workspace for one thread, which refers to its rows.
class Contribution {
 public:
  virtual ~Contribution() = default;
  virtual void add(const Vector& z, double variance, Sum& sum) = 0;
  /// For the last call of `add`: adds the energy's gradient to by_z, and returns that in the
  /// logarithm of the variance.
  virtual double pull_back(const Vector& z, Adjoint& adjoint, VectorRef by_z) = 0;
};

/// Which of the draws that are kept is being decoded. What the runs cannot show is drawn here.
struct DrawNumber {
  Index draw;
  Index count;
  Random& random;
  /// The overall variance that its own are in units of; 1 unless that is integrated out.
  std::function<double()> scale;
};

class Hyperprior {
 public:
  virtual ~Hyperprior() = default;

  virtual Index size() const { return 0; }
  virtual Vector start(Start /*kind*/) const { return Vector::Zero(size()); }
  /// The point here that is like z under a prior that had the same place in another structure.
  virtual Vector carry_over(const Hyperprior& /*other*/, const Vector& z) const {
    return z.size() == size() ? z : start(Start::smooth);
  }
  /// The sampler's step in each coordinate; 0 where the runs may pin it so tightly that it must be
  /// measured.
  virtual Vector step_scales() const { return Vector::Ones(size()); }
  /// What the prior's energy has beyond that of standard normal coordinates.
  virtual double penalty(const Vector& /*z*/, VectorRef /*by_z*/) const {
    return 0;
  }  // NOLINT(performance-unnecessary-value-param)
  /// Multiply-adds for each pair of rows, roughly. If 0, it has only features and a diagonal.
  virtual double cost() const { return 0; }

  /// `rows` are the data's, and in a coregional fit may go on with those of later outputs.
  virtual std::unique_ptr<Contribution> contribution(const Data& /*data*/, const Rows& /*rows*/,
                                                     const Execution& /*execution*/) const {
    return nullptr;
  }
  /// Adds its part. `number` is null for a point that is not a draw.
  virtual void decode(const Vector& z, double variance, const DrawNumber* number,
                      Parts& parts) const = 0;
};

}  // namespace bayeschaos
