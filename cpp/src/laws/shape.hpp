// What each kind of law implements. Law checks arguments, and forwards to one of these.
#pragma once

#include <memory>

#include "bayeschaos/law.hpp"
#include "support/normal.hpp"

namespace bayeschaos {

/// The probability on each side of a point. Both are kept, so that either may be tiny.
struct Tails {
  double below;
  double above;

  static Tails of_score(double z) { return {normal_cdf(z), normal_cdf(-z)}; }
  double score() const { return below < above ? normal_quantile(below) : -normal_quantile(above); }
};

/// Standardised points at which a nested rule may put nodes.
struct Candidates {
  Vector points;
  Vector log_weights;  ///< The density in t, or the probability.
};

/// The bound of the uniform law with variance 1.
constexpr double uniform_bound = 1.7320508075688772;
/// A table written with three or four digits oversteps a bound by up to about 1% of the range, or
/// this many standard deviations.
constexpr double rounding_reach = 0.02 * uniform_bound;

class Shape {
 public:
  virtual ~Shape() = default;

  virtual Range support() const = 0;
  virtual Range admitted() const = 0;
  virtual Index atoms() const { return 0; }
  virtual double quantile(Tails tails) const = 0;
  /// x itself counts as below.
  virtual Tails tails(double x) const = 0;
  virtual double from_score(double z) const { return quantile(Tails::of_score(z)); }
  /// The same to five digits or more, for sampling in bulk.
  virtual double sample_at(double z) const { return from_score(z); }
  /// In place.
  virtual void sample_all(Eigen::Ref<Vector> scores) const {
    for (double& score : scores) score = sample_at(score);
  }
  /// Up to a constant; only for a continuous law.
  virtual double log_density(double x) const = 0;

  virtual double standardise(double x) const = 0;
  /// In place.
  virtual void standardise_all(Eigen::Map<Eigen::ArrayXd> values) const {
    for (double& value : values) value = standardise(value);
  }
  virtual double standard_slope(double x) const = 0;
  virtual double physical(double t) const = 0;
  /// How many steps of the recurrence are known: the most nodes of a Gauss rule.
  virtual int known_steps() const = 0;
  virtual int max_degree() const { return known_steps(); }
  virtual Recurrence recurrence(int steps) const = 0;
  virtual Candidates candidates() const = 0;
};

std::shared_ptr<const Shape> classical_shape(const LawDefinition& definition);
std::shared_ptr<const Shape> atoms_shape(const LawDefinition& definition);
std::shared_ptr<const Shape> density_shape(const LawDefinition& definition);

/// Whether it is continuous, and has no bound at one end or both.
inline bool is_unbounded(const Law& law) {
  return law.atoms() == 0 && std::isinf(law.support().highest - law.support().lowest);
}

/// Those of the standard normal law.
Candidates normal_candidates(double reach);

}  // namespace bayeschaos
