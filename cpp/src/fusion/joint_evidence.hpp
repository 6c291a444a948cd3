// The marginal likelihood of all that is known of some outputs, with its gradient.
//
// Output q is  scale * inherited + own[q] + sum over c < q of loadings[c] * own[c] + remainder.
#pragma once

#include <memory>
#include <vector>

#include "fusion/output_prior.hpp"

namespace bayeschaos {

struct JointProblem {
  /// `source` is null if the outputs are all inherited.
  JointProblem(const Source* source, std::vector<Facts> all);

  Index rows() const { return starts.back(); }

  const Source* source;
  std::vector<Facts> facts;
  std::vector<Index> starts{0};  ///< Of each output's rows.
  std::vector<Functional> functionals;
  Vector level;
  std::vector<Matrix> inherited_covariances;
};

/// A workspace for one thread. It refers to the problem.
class JointEvidence {
 public:
  JointEvidence(const JointProblem& problem, const Execution& execution);

  /// Minus its logarithm, up to a constant; infinite where it cannot be computed.
  double evaluate(const std::vector<Hyperparameters>& hypers, std::vector<OutputGradient>& by);

 private:
  void add_own_parts(const std::vector<Hyperparameters>& hypers);
  Vector add_output(Index q, const Hyperparameters& hyper);
  double output_gradient(Index q, const Hyperparameters& hyper, const Vector& solved,
                         OutputGradient& by) const;
  void own_part_gradient(Index c, const std::vector<Hyperparameters>& hypers, double by_remainder,
                         std::vector<OutputGradient>& by);

  const JointProblem& problem_;
  std::vector<std::unique_ptr<SourceCovariance>> sources_;
  std::vector<Matrix> own_;
  Matrix covariance_;
  Matrix root_;
  Matrix adjoint_;
};

}  // namespace bayeschaos
