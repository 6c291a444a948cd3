#include "posterior/latent_problem.hpp"

#include "support/message.hpp"

namespace bayeschaos {

Problem latent_problem(const Problem& problem, const Mixing& mixing, const Matrix& values,
                       const std::vector<std::string>& names) {
  const FitOptions& given = problem.options;
  FitOptions options;
  std::tie(options.noise, options.terms, options.transform, options.seed, options.minimiser) =
      std::tie(given.noise, given.terms, given.transform, given.seed, given.minimiser);
  if (const std::optional<Cheaper>& cheaper = given.cheaper) {
    const std::shared_ptr<const Model>& below = cheaper->posterior.model().shared_latent();
    require(below != nullptr, "a field's cheaper simulator has no fields");
    options.cheaper = Cheaper{Posterior(below), std::nullopt, true, cheaper->subspace};
  }
  for (const Index output : mixing.passed) {
    options.labels.outputs.push_back(given.labels.outputs[output]);
    options.outputs.push_back(problem.output(output));
  }
  options.labels.outputs.insert(options.labels.outputs.end(), names.begin(), names.end());
  options.outputs.resize(options.labels.outputs.size());
  Matrix y(values.rows(), static_cast<Index>(mixing.passed.size()) + values.cols());
  y << problem.given_y()(Eigen::indexing::all, mixing.passed), values;

  Problem latent(problem.inputs, problem.x, std::move(y), std::move(options));
  for (const Field& field : mixing.fields) {
    for (Index k = 0; k < field.latents(); ++k) {
      if (k <= field.alone || given.cheaper) latent.latent_groups.emplace_back();
      latent.latent_groups.back().push_back(field.first + k);
    }
  }
  return latent;
}

}  // namespace bayeschaos
