// The hyperprior of one output in a fused fit: the default one, and the coordinates that follow it.
#pragma once

#include <optional>

#include "fusion/source.hpp"
#include "inference/hyperprior.hpp"

namespace bayeschaos {

/// What has to be learned about one output.
struct OutputPlan {
  /// Null if it is all inherited.
  const Source* source = nullptr;
  Unknowns unknowns;
  /// How many outputs come before it in a coregional fit.
  Index earlier = 0;
  Index rows = 0;
  /// For a differential equation alone, the degree that meets it; otherwise 0.
  int equation_degree = 0;
  bool slopes = false;
  bool flipped = false;
  bool inherits = false;
  std::optional<double> fixed_scale;
  /// The scale at which what is inherited varies as much as the runs do.
  double natural_scale = 1;
  /// Whether the runs fall where it rises.
  bool opposed = false;
  /// (inputs, directions) Where to search for a ridge from.
  Matrix first_directions;
};

/// In the logarithms of variances, and otherwise in the numbers themselves.
struct OutputGradient {
  HyperGradient common;
  SourceGradient source;
  double cheaper_scale = 0;
  Vector loadings;
  SlopeError slopes;
};

class OutputPrior {
 public:
  OutputPrior(OutputPlan plan, const std::vector<int>& degrees);

  const OutputPlan& plan() const { return plan_; }
  const std::vector<int>& degrees() const { return degrees_; }
  Index size() const { return end_; }
  /// The coordinates from here on are not the default prior's.
  Index own_start() const { return scale_; }
  /// The coordinates of the periods that are learned.
  std::vector<Index> period_coordinates() const;

  Hyperparameters decode(const Vector& z) const;
  Vector pull_back(const Vector& z, const Fused& fused, OutputGradient by) const;

  const Hyperprior& common() const { return common_; }
  /// The rest of a start: the one that trusts what is inherited or given, or the one that does not.
  Vector own_start_point(bool trusting) const;

 private:
  /// Whether something else may explain nearly all of the output. Among a few rows, that could be
  /// chance.
  bool may_vanish() const {
    return (plan_.inherits || plan_.earlier > 0) && plan_.rows > 3 + plan_.earlier;
  }
  void decode_source(const Source& source, const Vector& z, Hyperparameters& hyper,
                     Fused& fused) const;

  OutputPlan plan_;
  std::vector<int> degrees_;
  Hyperprior common_;
  // Where each kind of coordinate starts.
  Index scale_;
  Index cheaper_;
  Index loadings_;
  Index slopes_;
  Index lengths_;
  Index periods_;
  Index directions_;
  Index end_;
};

}  // namespace bayeschaos
