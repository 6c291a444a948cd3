// The probability law of one input.
//
// Polynomials are taken in a standard variable t with mean 0 and variance 1. It is the input,
// shifted and scaled; or its logarithm, for the log-normal and log-uniform laws; or its normal
// score, for a law whose tails are too heavy for polynomials to be dense.
#pragma once

#include <functional>
#include <memory>
#include <string>

#include "bayeschaos/recurrence.hpp"

namespace bayeschaos {

/// A continuous law, as Law::from_density needs it.
struct Density {
  /// At many points. It need not be normalised, and may be minus infinity.
  std::function<Vector(const Vector&)> log_density;
  Range support;
  /// Two or more points in the bulk of the law, such as its deciles, and some in each narrow peak.
  Vector landmarks;
};

/// A law as plain data, from which it can be built again.
struct LawDefinition {
  /// The numbers are part of the file format.
  enum class Kind : std::uint8_t {
    uniform = 0,         // points: lower, upper
    log_uniform = 1,     // the same
    normal = 2,          // points: mean, standard deviation
    log_normal = 3,      // the same, of the logarithm
    discrete = 4,        // points: the atoms, rising; values: their probabilities
    heavy_discrete = 5,  // the same, expanded in the normal score
    empirical = 6,       // the same as discrete, as a sample of some wider law
    density = 7,         // points: lower bound, the ends of the pieces, upper bound; values: the
                         // log density at 16 Gauss-Legendre nodes a piece
    heavy_density = 8,   // the same, expanded in the normal score
  };

  Kind kind;
  Vector points;
  Vector values;
  std::string description;
  std::string unit{};
};

class Shape;

class Law {
 public:
  /// These throw std::invalid_argument if the parameters describe no law.
  explicit Law(LawDefinition definition);
  static Law uniform(double lower, double upper);
  static Law log_uniform(double lower, double upper);
  static Law normal(double mean, double std);
  /// `mu` and `sigma` are the mean and standard deviation of the logarithm.
  static Law log_normal(double mu, double sigma);
  static Law log_normal_from_moments(double mean, double std);
  static Law fixed(double value);
  static Law discrete(const Vector& values, const Vector& probabilities,
                      const std::string& description = "", bool heavy_tailed = false);
  static Law empirical(const Vector& samples);
  /// Tabulates the density to about 13 digits; the function is not kept.
  static Law from_density(const Density& density, const std::string& description);
  /// Conditional on lying between the bounds, either of which may be infinite.
  Law truncated(double lower, double upper) const;
  /// The same law, described otherwise. The unit is only a label, and may be empty.
  Law labelled(std::string description, std::string unit) const;

  double quantile(double probability) const;
  double cdf(double x) const;
  /// The value below which lies as much probability as below z in the standard normal law.
  double from_score(double z) const;
  Range support() const;
  /// How many values it takes; 0 if it is continuous.
  Index atoms() const;

  double standardise(double x) const;
  /// dt/dx.
  double standard_slope(double x) const;
  double physical(double t) const;
  /// The highest degree of a basis: k atoms allow less than k, and precision may allow less still.
  int max_degree() const;
  /// Throws std::invalid_argument past what the law defines, or precision allows.
  Recurrence recurrence(int degree) const;

  /// Whether x could be a value of this input. Rounding at a bound is allowed for.
  bool admits(double x) const { return x >= admitted_.lowest && x <= admitted_.highest; }
  /// For messages, such as "Uniform(0, 1)".
  const std::string& description() const { return definition_->description; }
  const std::string& unit() const { return definition_->unit; }
  const LawDefinition& definition() const { return *definition_; }
  const Shape& shape() const { return *shape_; }
  /// Whatever their descriptions and units.
  bool operator==(const Law& other) const;

 private:
  Law between(double lower, double upper) const;

  std::shared_ptr<const LawDefinition> definition_;
  std::shared_ptr<const Shape> shape_;
  Range admitted_;
};

}  // namespace bayeschaos
