// The default prior with a ridge part, as a Space for search.hpp.
//
// The coordinates are the plain ones, those of the ridge's spectrum, the odds between the two
// parts, and then each direction's weights. Only the ratios between those weights count.
#pragma once

#include <vector>

#include "inference/plain_space.hpp"

namespace bayeschaos {

class RidgeSpace {
 public:
  /// For one output. There is a top degree for each direction.
  RidgeSpace(PlainSpace plain, const std::vector<int>& top_degrees);

  Index directions() const { return ridge_.layout().inputs(); }
  const PlainSpace& plain() const { return plain_; }
  RidgeSpace on(const Problem& other) const {
    return {plain_.on(other), ridge_.layout().top_degrees()};
  }
  Hyperparameters decode(const Vector& z) const;
  /// With the plain coordinates that z begins with, and these (inputs, directions).
  Vector start_at(const Vector& z, const Matrix& directions) const;

  /// What the runs say at a point, with the ridge taken as linear in its weights.
  struct Local {
    Vector ridge;      ///< (runs) The posterior mean of its part.
    Matrix curvature;  ///< Of the energy in the weights, direction after direction.
  };
  Local local(const Vector& z) const;

  static StopRule stop() { return {150, 0.005}; }
  Index rows() const { return plain_.rows(); }
  Index coordinates() const { return directions(); }
  double cost() const { return 1.4 * plain_.cost(); }
  Objective energy(const Execution& execution) const;
  Vector fresh_start(const Vector& carried) const;
  Vector flat_start(const Vector& carried) const;
  Vector pace(const Vector& mode, const Execution& execution) const;
  /// The inputs', and then the directions'.
  std::vector<int> degrees() const;
  std::vector<int> felt(const Vector& z) const;
  double unexplained(const Vector& z) const;
  RidgeSpace with_degrees(const std::vector<int>& tops) const;
  Vector carry_over(const RidgeSpace& other, const Vector& z) const;

 private:
  Index inputs() const { return plain_.coordinates(); }
  Index plain_size() const { return plain_.hyperprior.size(); }
  Index odds_place() const { return plain_size() + ridge_.size(); }
  Vector plain_part(const Vector& z) const { return z.head(plain_size()); }
  Vector ridge_part(const Vector& z) const { return z.segment(plain_size(), ridge_.size()); }
  /// (inputs, directions)
  Matrix weights(const Vector& z) const;
  std::unique_ptr<KernelLikelihood> likelihood(const Execution& execution) const;
  double evaluate(KernelLikelihood& likelihood, const Matrix& t, const Vector& z, Vector& gradient,
                  const Execution& execution) const;

  PlainSpace plain_;
  Hyperprior ridge_;
};

}  // namespace bayeschaos
