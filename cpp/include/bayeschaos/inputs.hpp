// The named inputs of a simulator: independent, joined by a Gaussian copula, or given by samples of
// their joint law. Under the copula, the inputs' normal scores are jointly normal.
#pragma once

#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "bayeschaos/law.hpp"

namespace bayeschaos {

class JointSample;

class Inputs {
 public:
  static constexpr Index max_size = 500;

  static constexpr Index max_dependent_size = 60;

  /// Throws std::invalid_argument if there are no inputs, too many, or two of one name, or if
  /// `correlation` is neither empty nor a positive definite correlation matrix.
  explicit Inputs(std::vector<std::pair<std::string, Law>> laws, const Matrix& correlation = {});

  /// Each row of the (samples, inputs) is as likely as any other, and `laws` are their margins.
  static Inputs from_samples(std::vector<std::pair<std::string, Law>> laws, Points samples);

  Index size() const { return static_cast<Index>(laws_->size()); }
  const std::string& name(Index input) const { return (*laws_)[input].first; }
  const Law& law(Index input) const { return (*laws_)[input].second; }

  bool dependent() const { return correlation_ != nullptr || sampled(); }
  bool sampled() const { return joint_ != nullptr; }
  /// These two are only for inputs that are given by samples.
  const Points& samples() const;
  const JointSample& joint() const { return *joint_; }
  /// Whatever the laws' descriptions and units.
  bool operator==(const Inputs& other) const;
  /// (size, size) Of the copula; the identity if there is none.
  Matrix correlation() const;
  /// From independent standard normal values, (points, size), to the inputs.
  Points from_scores(const PointsRef& independent) const;

  /// (count, size) A Latin hypercube, rearranged to fill the space evenly. For dependent inputs,
  /// it is one in their independent scores, or else a spread of their samples.
  Points sample(Index count, Seed seed = 0) const;

  /// Throws std::invalid_argument unless x has a column for each input.
  void check_shape(const PointsRef& x) const;
  /// That, and check_value for every value.
  void check(const PointsRef& x) const;
  /// Whether the laws admit every value of one point.
  bool admits(const PointsRef& point) const;
  /// Throws RowError unless the law of `input` admits `value`.
  void check_value(Index row, Index input, double value) const {
    if (!law(input).admits(value)) refuse(row, input, value);
  }

 private:
  [[noreturn]] void refuse(Index row, Index input, double value) const;

  std::shared_ptr<const std::vector<std::pair<std::string, Law>>> laws_;
  std::shared_ptr<const Matrix> correlation_;
  std::shared_ptr<const JointSample> joint_;
};

}  // namespace bayeschaos
