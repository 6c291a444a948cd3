// A mixture is passed up as one normal law, with its mean and its covariance about that mean.
#include "posterior/inherit.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "gaussian/kernel_factor.hpp"
#include "posterior/embedding.hpp"
#include "posterior/error_draws.hpp"
#include "posterior/model.hpp"
#include "support/message.hpp"

namespace bayeschaos {
namespace {

struct Errors {
  Block block;
  double remainder;
};

Block with_root(Basis basis, Matrix root) {
  const Index weights = root.cols();
  return {std::move(basis), std::make_shared<const Matrix>(std::move(root)), Vector::Ones(weights)};
}

// The coefficients of what a fit on the output's own scale misses, in the eyes of a better one. It
// lies in the tails, where the errors of that fit are too small.
Vector shortfall(const Posterior& own, const Posterior& better, Index output, const Basis& basis,
                 const Execution& execution) {
  const Points x = own.inputs().sample(4096, own.seed());
  const Vector gaps =
      (better.mean_function()(x, execution) - own.mean_function()(x, execution)).col(output);
  return dense::product(gaps.transpose(), basis.design(x, execution)).transpose() / x.rows();
}

Errors drawn_errors(const Posterior& cheaper, const Posterior& best, Index output,
                    const Execution& execution) {
  ErrorDraws draws =
      error_draws(cheaper.model(), output, {1056, 2000, 1e-3}, cheaper.seed(), execution);
  if (&best != &cheaper && !cheaper.inputs().dependent() && draws.basis.combinations().empty()) {
    draws.root.conservativeResize(Eigen::NoChange, draws.root.cols() + 1);
    draws.root.rightCols(1) = shortfall(cheaper, best, output, draws.basis, execution);
  }
  if (draws.root.rows() < draws.root.cols()) {
    Matrix covariance = Matrix::Zero(draws.root.rows(), draws.root.rows());
    dense::add_gram(covariance, 1, draws.root, execution);
    draws.root = jittered_cholesky(covariance, (1e-13 * covariance.diagonal()).cwiseMax(1e-300));
  }
  return {with_root(draws.basis, std::move(draws.root)), draws.remainder};
}

Errors errors_of(const Posterior& cheaper, const Posterior& best, Index output,
                 const Execution& execution) {
  const Group& group = cheaper.model().locate(output).first;
  if (const Component* single = cheaper.model().single_gaussian(group)) {
    if (std::optional<Matrix> root = dense::semidefinite_root(single->covariance()))
      return {with_root(single->basis(), group.map->loadings(0, 0) * *root), 0};
  }
  return drawn_errors(cheaper, best, output, execution);
}

using Lookup = std::function<std::optional<double>(const Vector&)>;

Lookup exact_runs(const Posterior& cheaper, Index output, const Embedding& embedding) {
  const auto located = cheaper.model().locate(output);
  if (located.first.runs.learns_noise) return {};
  return [cheaper, embedding, sites = &located.first.runs.sites, place = located.second,
          state = &located.first.state](const Vector& x) -> std::optional<double> {
    const Inputs& inputs = cheaper.inputs();
    const Vector point = embedding.theirs_at(x);
    Eigen::RowVectorXd slopes(point.size());
    for (Index i = 0; i < point.size(); ++i)
      slopes[i] = inputs.law(i).atoms() == 1 ? 0 : inputs.law(i).standard_slope(point[i]);
    for (Index site = 0; site < sites->size(); ++site) {
      if (sites->known_variance[site] == 0 && !state->doubts(site) &&
          ((sites->x.row(site) - point.transpose()).cwiseProduct(slopes).array().abs() <= 1e-8)
              .all())
        return state->warp.fitted(sites->y(site, place));
    }
    return std::nullopt;
  };
}

std::shared_ptr<const Inherited> belief(const Polynomial& mean, const Errors& errors,
                                        Lookup known_at = {}) {
  Matrix variation = mean.coefficients;
  variation(0, 0) = 0;
  Inherited inherited{mean.basis,
                      mean.coefficients[0],
                      std::make_shared<const Matrix>(std::move(variation)),
                      errors.block,
                      errors.remainder,
                      0,
                      std::move(known_at)};
  const Vector values = inherited.variation_at(mean.basis.inputs().sample(1024));
  inherited.spread = dense::length(values.array() - values.mean()) / std::sqrt(values.size());
  return std::make_shared<const Inherited>(std::move(inherited));
}

}  // namespace

Index matching_output(const Study& study, const Posterior& cheaper, Index output) {
  if (study.y.cols() == 1 && cheaper.outputs() == 1) return 0;
  const std::vector<std::string>& names = cheaper.labels().outputs;
  const std::string& name = study.options.labels.outputs[output];
  const Index place = std::find(names.begin(), names.end(), name) - names.begin();
  require(place < cheaper.outputs(), "the cheaper simulator has no output named '", name,
          "'; its first is '", names[0], "'");
  return place;
}

const Posterior& cheaper_for(const Study& study, bool warped) {
  if (!study.options.cheaper) throw std::invalid_argument("the fit has no cheaper simulator");
  return warped || !study.untransformed_cheaper ? study.options.cheaper->posterior
                                                : *study.untransformed_cheaper;
}

Warp warp_of_cheaper(const Study& study, Index output) {
  if (!study.options.cheaper) return {};
  const Posterior& cheaper = study.options.cheaper->posterior;
  return cheaper.report(matching_output(study, cheaper, output)).warp;
}

std::shared_ptr<const Inherited> inherit(const Study& study, Index output, bool warped,
                                         const Execution& execution) {
  const FitOptions& options = study.options;
  if (options.prior && study.basis) {
    const Matrix& root = options.prior->root();
    return belief({*study.basis, options.prior->mean()},
                  {root.cols() == 1 ? Block{*study.basis, nullptr, root.col(0)}
                                    : with_root(*study.basis, root),
                   0});
  }
  if (!options.cheaper) return nullptr;
  const Posterior& cheaper = cheaper_for(study, warped);
  const Embedding embedding(study.inputs, cheaper.inputs(), options.cheaper->subspace);
  const Index theirs = matching_output(study, cheaper, output);
  const Polynomial mean = cheaper.mean_function().polynomial(theirs);
  Errors errors = errors_of(cheaper, options.cheaper->posterior, theirs, execution);
  errors.block.basis = embedding.of(errors.block.basis);
  return belief({embedding.of(mean.basis), mean.coefficients}, errors,
                options.cheaper->discrepancy ? exact_runs(cheaper, theirs, embedding) : Lookup());
}

}  // namespace bayeschaos
