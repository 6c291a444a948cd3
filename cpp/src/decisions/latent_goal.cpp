#include "decisions/latent_goal.hpp"

#include "posterior/inherit.hpp"
#include "posterior/model.hpp"
#include "support/message.hpp"
#include "support/order.hpp"

namespace bayeschaos {
namespace {

// (outputs) One over each one's variance. The outputs of a field count as one, by their sum.
Vector usual_weights(const Mixing& mixing, const Matrix& values) {
  Vector variances = (values.rowwise() - values.colwise().mean()).colwise().squaredNorm();
  for (const Field& field : mixing.fields) {
    if (mixing.derivation) break;
    if (field.one_quantity)
      variances(field.outputs).setConstant(variances(field.outputs).sum());
    else
      variances(field.outputs) *= static_cast<double>(field.size());
  }
  return (variances.array() > 0).select(variances.cwiseInverse(), 0);
}

}  // namespace

std::optional<SuggestOptions> for_latent_functions(const Posterior& posterior,
                                                   const SuggestOptions& options) {
  const Model& model = posterior.model();
  const Goal& goal = options.goal;
  const bool of_all = goal.kind <= Goal::Kind::sobol || goal.kind == Goal::Kind::region;
  if (model.mixing() == nullptr || goal.output || !of_all || model.outputs() == 1 ||
      (model.base() != nullptr && model.base()->mixing() == nullptr))
    return std::nullopt;
  require(goal.weights.size() == 0 || goal.weights.size() == model.outputs(),
          "each output needs one weight");
  const Mixing& mixing = *model.mixing();
  const Points x = goal.points.rows() > 0
                       ? Points(goal.points(thin(goal.points.rows(), 32), Eigen::indexing::all))
                       : posterior.inputs().sample(32);
  const Estimate latent = Posterior(model.shared_latent()).predict(x, {1});
  const Matrix values = latent.value().reshaped<Eigen::RowMajor>(x.rows(), Eigen::AutoSize);
  const Matrix stds = latent.std().reshaped<Eigen::RowMajor>(x.rows(), Eigen::AutoSize);
  const Matrix outputs = mixing(values);
  const Vector weights = goal.weights.size() > 0 ? goal.weights : usual_weights(mixing, outputs);

  SuggestOptions own = options;
  own.goal.weights.setZero(values.cols());
  for (Index k = 0; k < values.cols(); ++k) {
    const bool has_levels =
        options.level_costs.size() == 0 || inherits(model.latent().problem(), k);
    if (!mixing.uses(k) || !has_levels || stds.col(k).isZero(0)) continue;
    Matrix moved = values;
    moved.col(k) += stds.col(k);
    own.goal.weights[k] =
        (mixing(moved) - outputs).colwise().squaredNorm().dot(weights) / stds.col(k).squaredNorm();
  }
  return own;
}

}  // namespace bayeschaos
