// The default prior's hyperparameters, as a Space for search.hpp.
#pragma once

#include <vector>

#include "inference/evidence.hpp"
#include "inference/levels.hpp"
#include "inference/search.hpp"

namespace bayeschaos {

inline std::vector<int> first_degrees(const Problem& problem) {
  if (problem.basis) return problem.basis->terms().top_degrees();
  const Index inputs = problem.inputs.size();
  return Levels(problem.inputs, problem.sites.x)
      .allowed(std::vector<int>(inputs, first_degree(inputs)));
}

struct PlainSpace {
  const Problem* problem;
  Hyperprior hyperprior;

  PlainSpace on(const Problem& other) const { return {&other, hyperprior}; }
  Hyperparameters decode(const Vector& z) const { return hyperprior.decode(z); }
  /// Whether about as many terms as runs leave nothing of the variance. Such a fit has its
  /// statistics from its coefficients, to more digits than any other form would give.
  bool exact(const Vector& z) const {
    const Hyperparameters hyper = decode(z);
    return hyper.remainder + next_variance(hyper.spectrum, rows()) < 1e-10 && hyper.noise == 0;
  }

  static StopRule stop() { return {100, 0.02}; }
  Index rows() const { return problem->sites.size(); }
  Index coordinates() const { return problem->inputs.size(); }
  double cost() const { return problem->cost(hyperprior.layout()); }
  Objective energy(const Execution& execution) const {
    return problem->energy(hyperprior, execution);
  }
  std::vector<Vector> starts() const { return hyperprior.starts(); }
  Vector flat_start(const Vector& /*best*/) const { return hyperprior.flat_start(); }
  Vector pace(const Vector& /*mode*/, const Execution& /*execution*/) const {
    return hyperprior.pace();
  }
  std::vector<int> degrees() const { return hyperprior.layout().top_degrees(); }
  std::vector<int> felt(const Vector& z) const {
    const Hyperparameters hyper = hyperprior.decode(z);
    return felt_degrees(hyper.spectrum, hyper.remainder + hyper.noise, rows());
  }
  double unexplained(const Vector& z) const {
    const Hyperparameters hyper = hyperprior.decode(z);
    return hyper.remainder + hyper.noise;
  }
  PlainSpace with_degrees(const std::vector<int>& tops) const {
    return {problem,
            hyperprior.with_degrees(Levels(problem->inputs, problem->sites.x).allowed(tops))};
  }
  Vector carry_over(const PlainSpace& other, const Vector& z) const {
    return hyperprior.carry_over(other.hyperprior, z);
  }
  Vector fresh_start(const Vector& /*carried*/) const { return starts()[0]; }
};

}  // namespace bayeschaos
