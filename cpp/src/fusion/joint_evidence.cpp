#include "fusion/joint_evidence.hpp"

#include <cmath>
#include <limits>
#include <utility>

#include "gaussian/kernel_factor.hpp"
#include "inference/evidence.hpp"

namespace bayeschaos {
namespace {

// Calls visit(row, column, input) for each pair of gradient entries in one input.
template <class Visit>
void for_pairs_in_one_input(const Facts& facts, const Visit& visit) {
  std::vector<std::vector<Index>> rows(facts.input_sizes.size());
  for (Index k = 0; k < facts.slopes(); ++k)
    rows[facts.slope_inputs[k]].push_back(facts.sites.size() + k);
  for (Index input = 0; input < facts.input_sizes.size(); ++input) {
    for (const Index column : rows[input]) {
      for (const Index row : rows[input]) visit(row, column, input);
    }
  }
}

// The loading of each row, from those of output c on, on that output's own part.
Vector row_loadings(const JointProblem& problem, const std::vector<Hyperparameters>& hypers,
                    Index c) {
  Vector loadings = Vector::Ones(problem.rows() - problem.starts[c]);
  for (std::size_t q = c + 1; q < hypers.size(); ++q)
    loadings.segment(problem.starts[q] - problem.starts[c], problem.facts[q].size())
        .setConstant(fused_of(hypers[q]).loadings[c]);
  return loadings;
}

}  // namespace

JointProblem::JointProblem(const Source* source, std::vector<Facts> all)
    : source(source), facts(std::move(all)) {
  for (const Facts& output : facts) {
    starts.push_back(rows() + output.size());
    functionals.insert(functionals.end(), output.functionals.begin(), output.functionals.end());
    level = dense::stacked(level, output.level);
    inherited_covariances.push_back(
        dense::product(output.inherited_errors, output.inherited_errors.transpose()));
  }
}

JointEvidence::JointEvidence(const JointProblem& problem, const Execution& execution)
    : problem_(problem) {
  for (std::size_t c = 0; c < problem.facts.size() && problem.source != nullptr; ++c) {
    const Index first = problem.starts[c];
    sources_.push_back(
        problem.source->covariance(&problem.functionals[first], problem.rows() - first, execution));
  }
  own_.resize(sources_.size());
}

void JointEvidence::add_own_parts(const std::vector<Hyperparameters>& hypers) {
  for (Index c = 0; c < static_cast<Index>(sources_.size()); ++c) {
    const Vector loadings = row_loadings(problem_, hypers, c);
    const Vector level = problem_.level.tail(loadings.size());
    own_[c] = sources_[c]->evaluate(hypers[c].spectrum, fused_of(hypers[c]));
    own_[c] += (Spectrum::constant_variance * level).lazyProduct(level.transpose());
    covariance_.bottomRightCorner(level.size(), level.size()) +=
        loadings.asDiagonal() * own_[c] * loadings.asDiagonal();
  }
}

// Returns the residuals from the prior mean.
Vector JointEvidence::add_output(Index q, const Hyperparameters& hyper) {
  const Facts& facts = problem_.facts[q];
  const Fused& fused = fused_of(hyper);
  auto block =
      covariance_.block(problem_.starts[q], problem_.starts[q], facts.size(), facts.size());
  block.diagonal() +=
      facts.diagonal(hyper, hyper.remainder + (sources_.empty() ? 0 : sources_[q]->beyond()));
  const Vector bias = facts.slope_bias(fused.slopes);
  for_pairs_in_one_input(
      facts, [&](Index row, Index column, Index input) { block(row, column) += bias[input]; });
  if (facts.inherited_mean.size() == 0) return facts.corrected(fused.slopes);
  const Vector spread = fused.cheaper_spread * fused.cheaper_scale * facts.inherited_mean;
  block += std::pow(fused.cheaper_scale, 2) * problem_.inherited_covariances[q] +
           spread.lazyProduct(spread.transpose());
  return facts.corrected(fused.slopes) - fused.cheaper_scale * facts.inherited_mean;
}

// Returns the gradient in the whole remainder.
double JointEvidence::output_gradient(Index q, const Hyperparameters& hyper,
                                      const Vector& all_solved, OutputGradient& by) const {
  const Facts& facts = problem_.facts[q];
  const Fused& fused = fused_of(hyper);
  const auto block =
      adjoint_.block(problem_.starts[q], problem_.starts[q], facts.size(), facts.size());
  const Vector solved = all_solved.segment(problem_.starts[q], facts.size());
  const Vector by_diagonal = block.diagonal();
  const double by_remainder = by_diagonal.dot(facts.roughness);
  by.common.remainder = by_remainder * hyper.remainder;
  add_noise_gradient(facts.sites, hyper, by_diagonal.head(facts.sites.size()),
                     facts.sites.scatter.whitened(hyper).cwiseAbs2(), by.common);
  by.loadings.setZero(q);
  if (facts.inherited_mean.size() > 0) {
    const Vector spread = fused.cheaper_spread * facts.inherited_mean;
    by.cheaper_scale = 2 * fused.cheaper_scale *
                           (block.cwiseProduct(problem_.inherited_covariances[q]).sum() +
                            by_diagonal.dot(facts.inherited_variances) +
                            spread.dot(dense::product(block, spread).col(0))) -
                       solved.dot(facts.inherited_mean);
  }
  if (facts.slopes() > 0) {
    const Vector by_scatter =
        facts.of_slopes(by_diagonal).cwiseProduct(facts.slope_scatter(fused.slopes));
    const Vector corrected = facts.corrected(fused.slopes);
    by.slopes = {facts.gained() - facts.of_slopes(solved).dot(facts.of_slopes(corrected)), 0,
                 by_scatter.sum(), by_scatter.dot(facts.input_sizes(facts.slope_inputs)),
                 by_scatter.dot(facts.site_sizes(facts.slope_sites))};
    const Vector bias = facts.slope_bias(fused.slopes);
    for_pairs_in_one_input(facts, [&](Index row, Index column, Index input) {
      by.slopes.bias += block(row, column) * bias[input];
    });
  }
  return by_remainder;
}

void JointEvidence::own_part_gradient(Index c, const std::vector<Hyperparameters>& hypers,
                                      double by_remainder, std::vector<OutputGradient>& by) {
  const Vector loadings = row_loadings(problem_, hypers, c);
  const auto corner = adjoint_.bottomRightCorner(loadings.size(), loadings.size());
  by[c].source =
      sources_[c]->gradient(hypers[c].spectrum, fused_of(hypers[c]),
                            loadings.asDiagonal() * corner * loadings.asDiagonal(), by_remainder);
  for (std::size_t q = c + 1; q < by.size(); ++q) {
    const Index first = problem_.starts[q] - problem_.starts[c];
    const Index count = problem_.facts[q].size();
    by[q].loadings[c] = 2 * corner.middleCols(first, count)
                                .cwiseProduct(own_[c].middleCols(first, count))
                                .rowwise()
                                .sum()
                                .dot(loadings);
  }
}

double JointEvidence::evaluate(const std::vector<Hyperparameters>& hypers,
                               std::vector<OutputGradient>& by) {
  const auto outputs = static_cast<Index>(hypers.size());
  covariance_.setZero(problem_.rows(), problem_.rows());
  add_own_parts(hypers);
  Matrix solved(1, problem_.rows());
  double value = 0;
  for (Index q = 0; q < outputs; ++q) {
    const Facts& facts = problem_.facts[q];
    solved.middleCols(problem_.starts[q], facts.size()) = add_output(q, hypers[q]).transpose();
    value += facts.gained() * fused_of(hypers[q]).slopes.log_gain +
             (facts.sites.scatter.log_determinant(hypers[q]) +
              facts.sites.scatter.whitened(hypers[q]).squaredNorm()) /
                 2;
  }
  const double widening = 1 + rounding_floor(problem_.rows());
  covariance_.diagonal() = (widening * covariance_.diagonal()).cwiseMax(1e-100);
  if (!dense::cholesky(covariance_)) return std::numeric_limits<double>::infinity();
  dense::forward_solve_rows(solved, covariance_);
  value += (dense::log_determinant(covariance_) + solved.squaredNorm()) / 2;

  dense::back_solve_rows(solved, covariance_);
  dense::inverse_root(covariance_, root_);
  dense::upper_gram(root_, adjoint_);
  dense::add_gram(adjoint_, -1, solved.transpose());
  dense::mirror_lower(adjoint_);
  adjoint_ /= 2;
  adjoint_.diagonal() *= widening;
  by.assign(outputs, {});
  Vector by_remainders(outputs);
  for (Index q = 0; q < outputs; ++q)
    by_remainders[q] = output_gradient(q, hypers[q], solved.transpose(), by[q]);
  for (Index c = 0; c < static_cast<Index>(sources_.size()); ++c)
    own_part_gradient(c, hypers, by_remainders[c], by);
  return value;
}

}  // namespace bayeschaos
