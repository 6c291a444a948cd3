#include "posterior/inherit.hpp"

#include <algorithm>
#include <map>
#include <utility>

#include "posterior/embedding.hpp"
#include "posterior/projection.hpp"
#include "support/message.hpp"

namespace bayeschaos {
namespace {

Features with_root(Basis basis, Matrix root, double rest) {
  const Index weights = root.cols();
  return {std::move(basis), Vector::Ones(weights), std::make_shared<const Matrix>(std::move(root)),
          0, rest};
}

// A mixture is passed up as one normal law, with its mean and its covariance about that mean.
// Two simulators that differ have their boundaries in somewhat different places too.
ErrorDraws errors_of(const Posterior& cheaper, Index output, Index draws, bool differs,
                     const Execution& execution) {
  const Group& group = cheaper.model().locate(output).first;
  if (const Component* single = cheaper.model().single_gaussian(group)) {
    if (std::optional<Matrix> root = dense::semidefinite_root(single->covariance()))
      return {cheaper.mean_function().polynomial(output), single->basis(),
              group.map->loadings(0, 0) * *root, 0, 0};
  }
  return error_draws(cheaper.model(), output, {draws, 2000, 1e-3, differs ? 0.15 : 0},
                     cheaper.seed(), execution);
}

// With no more weights than there are terms. Bumps would lose their digits in the covariance.
Matrix narrowed(const ErrorDraws& draws, const Execution& execution) {
  if (draws.root.rows() >= draws.root.cols() || !draws.basis.bumps().empty()) return draws.root;
  Matrix covariance = Matrix::Zero(draws.root.rows(), draws.root.rows());
  dense::add_gram(covariance, 1, draws.root, execution);
  return dense::jittered_cholesky(covariance, (1e-13 * covariance.diagonal()).cwiseMax(1e-300));
}

using Lookup = std::function<std::optional<double>(const Vector&)>;

Lookup exact_runs(const Posterior& cheaper, Index output, const Embedding& embedding,
                  const Warp& warp) {
  const auto located = cheaper.model().locate(output);
  if (located.first.runs.learns_noise || cheaper.model().is_mixed(output)) return {};
  return [cheaper, embedding, warp, sites = &located.first.runs.sites,
          place = located.second](const Vector& x) -> std::optional<double> {
    const Inputs& inputs = cheaper.inputs();
    const Vector point = embedding.theirs_at(x);
    Eigen::RowVectorXd slopes(point.size());
    for (Index i = 0; i < point.size(); ++i)
      slopes[i] = inputs.law(i).atoms() == 1 ? 0 : inputs.law(i).standard_slope(point[i]);
    for (Index site = 0; site < sites->size(); ++site) {
      if (sites->known_variance[site] == 0 &&
          ((sites->x.row(site) - point.transpose()).cwiseProduct(slopes).array().abs() <= 1e-8)
              .all())
        return warp.fitted(sites->y(site, place));
    }
    return std::nullopt;
  };
}

Warp warp_of_cheaper(const Problem& problem, Index output) {
  if (!problem.options.cheaper || !inherits(problem, output)) return {};
  const Posterior& cheaper = problem.options.cheaper->posterior;
  return cheaper.model().fitted_warp(matching_output(problem, cheaper, output));
}

std::shared_ptr<const Inherited> belief_from(const Problem& problem, const Cheaper& cheaper,
                                             Index output, bool warped,
                                             const Execution& execution) {
  const Embedding embedding(problem.inputs, cheaper.posterior.inputs(), cheaper.subspace);
  const Index theirs = matching_output(problem, cheaper.posterior, output);
  // Draws are dear to project, and the projection's own error is then a good part of theirs.
  const bool unwarps = !warped && !warp_of_cheaper(problem, output).identity();
  ErrorDraws draws =
      errors_of(cheaper.posterior, theirs, unwarps ? 384 : 1056, cheaper.discrepancy, execution);
  const Warp warp = warped ? std::exchange(draws.mean.warp, {}) : Warp();
  if (!draws.mean.warp.identity() || !embedding.carries(draws.mean.basis) ||
      !embedding.carries(draws.basis))
    draws = projection_of(draws, draws.basis.inputs(), execution);
  return std::make_shared<const Inherited>(
      Polynomial{embedding.of(draws.mean.basis), draws.mean.coefficients},
      with_root(embedding.of(draws.basis), narrowed(draws, execution), draws.remainder),
      cheaper.discrepancy ? exact_runs(cheaper.posterior, theirs, embedding, warp) : Lookup());
}

std::shared_ptr<const Inherited> belief_of(const Problem& problem, Index output, bool warped,
                                           const Execution& execution) {
  const FitOptions& options = problem.options;
  if (options.cheaper && inherits(problem, output))
    return belief_from(problem, *options.cheaper, output, warped, execution);
  if (!options.prior || !problem.basis) return nullptr;
  const Matrix& root = options.prior->root();
  return std::make_shared<const Inherited>(Polynomial{*problem.basis, options.prior->mean()},
                                           root.cols() == 1 ? Features{*problem.basis, root.col(0)}
                                                            : with_root(*problem.basis, root, 0));
}

}  // namespace

bool inherits(const Problem& problem, Index output) {
  const std::optional<Cheaper>& cheaper = problem.options.cheaper;
  if (!cheaper || !problem.is_latent(output)) return cheaper.has_value();
  const std::vector<std::string>& names = cheaper->posterior.labels().outputs;
  return std::count(names.begin(), names.end(), problem.options.labels.outputs[output]) > 0;
}

Index matching_output(const Problem& problem, const Posterior& cheaper, Index output) {
  if (problem.y.cols() == 1 && cheaper.outputs() == 1) return 0;
  const std::vector<std::string>& names = cheaper.labels().outputs;
  const std::string& name = problem.options.labels.outputs[output];
  const Index place = std::find(names.begin(), names.end(), name) - names.begin();
  require(place < cheaper.outputs(), "the cheaper simulator has no output named '", name,
          "'; its first is '", names[0], "'");
  return place;
}

Inheritance inheritance_of(const Problem& problem, const Execution& execution) {
  const std::optional<Cheaper>& cheaper = problem.options.cheaper;
  require(!cheaper || cheaper->posterior.model().levels() < Model::max_levels, "the limit is ",
          Model::max_levels, " levels");
  using Made = std::map<std::pair<Index, bool>, std::shared_ptr<const Inherited>>;
  const auto belief = [&problem, execution, made = std::make_shared<Made>()](Index output,
                                                                             bool warped) {
    warped = warped && !warp_of_cheaper(problem, output).identity();
    std::shared_ptr<const Inherited>& kept = (*made)[{output, warped}];
    if (!kept) kept = belief_of(problem, output, warped, execution);
    return kept;
  };
  return {belief, [&problem](Index output) { return warp_of_cheaper(problem, output); }};
}

}  // namespace bayeschaos
