// The hyperparameters of a fused fit, as a Space for inference/search.hpp.
#pragma once

#include <vector>

#include "fusion/joint_evidence.hpp"
#include "inference/levels.hpp"
#include "inference/search.hpp"

namespace bayeschaos {

class JointSpace {
 public:
  /// It refers to the problem and to the levels: for each output, those of the runs that its own
  /// part is learned from.
  JointSpace(const JointProblem& problem, const std::vector<OutputPlan>& plans,
             const std::vector<Levels>& levels);

  Index size() const { return starts_.back(); }
  bool free_degrees() const;
  std::vector<Hyperparameters> decode(const Vector& z) const;

  StopRule stop() const;
  Index rows() const { return problem_->rows(); }
  Index coordinates() const { return static_cast<Index>(priors_[0].degrees().size()); }
  double cost() const;
  Objective energy(const Execution& execution) const;
  std::vector<Vector> starts() const;
  Vector fresh_start(const Vector& carried) const;
  Vector flat_start(const Vector& carried) const;
  Vector pace(const Vector& mode, const Execution& execution) const;
  /// Output after output.
  std::vector<int> degrees() const;
  std::vector<int> felt(const Vector& z) const;
  double unexplained(const Vector& z) const;
  JointSpace with_degrees(const std::vector<int>& tops) const;
  Vector carry_over(const JointSpace& other, const Vector& z) const;

 private:
  void add(const OutputPlan& plan, std::vector<int> degrees);
  Vector part(const Vector& z, std::size_t q) const {
    return z.segment(starts_[q], priors_[q].size());
  }
  /// With each output's default coordinates replaced by common(q).
  template <class Common>
  Vector assembled(const JointSpace& from, const Vector& z, const Common& common) const;
  void scan_periods(Vector& z) const;

  const JointProblem* problem_;
  const std::vector<Levels>* levels_;
  std::vector<OutputPrior> priors_;
  std::vector<Index> starts_{0};
};

}  // namespace bayeschaos
