// The probability law of one input.
//
// Polynomials are taken in a standard variable t with mean 0 and variance 1. It is the input,
// shifted and scaled; or its logarithm, for the log-normal and log-uniform laws; or its normal
// score, for a law whose tails are too heavy for polynomials to be dense.
#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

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
    categorical = 9,     // the same as discrete, but in no order, and with nothing between them
    integer = 10,        // the same as discrete, with nothing between them
  };

  Kind kind;
  Vector points;
  Vector values;
  std::string description;
  std::string unit{};
  /// If categories have names, all of them. The atoms are then places among these.
  std::vector<std::string> categories{};
};

class Shape;

class Law {
 public:
  static constexpr Index max_categories = 40;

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
  /// Its values are 0, 1 ... for these names. A probability may be 0; with none, they are equal.
  static Law categorical(const std::vector<std::string>& names, const Vector& probabilities = {});
  /// The same, for categories that are known by numbers.
  static Law categorical(const Vector& values, const Vector& probabilities = {});
  /// Each whole number from `lowest` to `highest` is as likely as any other.
  static Law integer(Index lowest, Index highest);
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
  bool is_categorical() const { return definition_->kind == LawDefinition::Kind::categorical; }
  /// Whether nothing between its atoms is a value of the input.
  bool only_atoms() const { return only_atoms_; }

  double standardise(double x) const;
  /// dt/dx.
  double standard_slope(double x) const;
  double physical(double t) const;
  /// The highest degree of a basis: k atoms allow less than k, and precision may allow less still.
  int max_degree() const;
  /// Throws std::invalid_argument past what the law defines, or precision allows.
  Recurrence recurrence(int degree) const;

  /// Whether x could be a value of this input. Rounding at a bound is allowed for.
  bool admits(double x) const {
    return x >= admitted_.lowest && x <= admitted_.highest && (!only_atoms_ || is_atom(x));
  }
  /// The nearest value that it admits.
  double nearest(double x) const;
  /// For messages, such as "Uniform(0, 1)".
  const std::string& description() const { return definition_->description; }
  const std::string& unit() const { return definition_->unit; }
  const LawDefinition& definition() const { return *definition_; }
  const Shape& shape() const { return *shape_; }
  /// Whatever their descriptions and units.
  bool operator==(const Law& other) const;

 private:
  bool is_atom(double x) const;
  Law between(double lower, double upper) const;

  std::shared_ptr<const LawDefinition> definition_;
  std::shared_ptr<const Shape> shape_;
  Range admitted_;
  bool only_atoms_;
};

}  // namespace bayeschaos
