#include <algorithm>
#include <cmath>
#include <utility>

#include "posterior/group.hpp"
#include "support/message.hpp"
#include "support/parallel.hpp"

namespace bayeschaos {
namespace {

// Past this many runs the kernel is too large to keep, and the leading terms stand in for it.
constexpr Index kernel_runs = 3000;
constexpr Index standing_terms = 1500;

std::shared_ptr<const Component> make_component(const Study& study, const Hyperparameters& hyper,
                                                const Sites& sites, const Execution& execution) {
  const Vector diagonal = sites.diagonal(hyper.remainder, hyper.noise, hyper.scale);
  const Spectrum& spectrum = hyper.spectrum;
  if (study.options.prior)
    return plain_component(*study.basis, *study.options.prior, sites, diagonal, execution);
  if (spectrum.layout.inputs() == 0) {  // The outputs are constant, and nothing was learned.
    const Basis constant(study.inputs, IndexSet(study.inputs.size()));
    return spectrum_component(constant, spectrum, 0, sites, diagonal, execution);
  }
  if (study.basis)
    return spectrum_component(*study.basis, spectrum, hyper.remainder, sites, diagonal, execution);
  if (sites.size() <= kernel_runs)
    return kernel_component(study.inputs, spectrum, hyper.remainder, sites, diagonal, execution);
  const Basis leading(study.inputs, spectrum.leading_terms(standing_terms, 0));
  const double rest =
      std::max(0.0, 1 - spectrum.variances(leading.terms()).tail(leading.size() - 1).sum());
  return spectrum_component(leading, spectrum, hyper.remainder + rest, sites,
                            diagonal.array() + rest, execution);
}

Scale scale_of(const Component& component, const Hyperparameters& hyper, const Sites& sites) {
  const Index columns = sites.y.cols();
  if (hyper.scale) return {std::sqrt(*hyper.scale) * Matrix::Identity(columns, columns), 0};
  const Matrix pure_error = dense::product(sites.deviations.transpose(), sites.deviations);
  const Matrix spread = (dense::product(sites.y.transpose(), sites.y) + pure_error) /
                        (static_cast<double>(sites.size()) + sites.contrasts);
  Matrix squares = component.misfit() + scale_prior_runs * spread;
  if (hyper.noise > 0) squares += pure_error / hyper.noise;
  std::optional<Matrix> root = dense::semidefinite_root(squares);
  if (!root) throw NumericalError("the outputs' covariance is not positive");
  return {std::move(*root), scale_freedom(sites)};
}

// The user's prior has no remainder, so exact runs that it cannot fit would give a wrong answer
// with no error bar.
void check_exact_runs(const Group& group) {
  const Component& component = *group.members[0].component;
  const Sites& sites = group.sites;
  const Vector misses =
      (component.basis().evaluate(component.mean(), sites.x, {1}) - sites.y).cwiseAbs();
  Index site = 0;
  const double worst = (sites.known_variance.array() == 0).select(misses, 0).maxCoeff(&site);
  const double size = sites.y.cwiseAbs().maxCoeff();
  if (worst <=
      1e-6 * (sites.y.maxCoeff() - sites.y.minCoeff()) + 1e-9 * (size + component.mean().norm()))
    return;
  const std::vector<Index>& rows = group.runs.site_of_row;
  throw RowError(
      std::find(rows.begin(), rows.end(), site) - rows.begin(),
      text("no polynomial of this basis and prior passes through every exact run; this one is "
           "missed by ",
           worst, ". Give the noise, learn it, raise the degree, or use the default prior"));
}

}  // namespace

Group condition_group(const Study& study, GroupState state, const Group* before,
                      const Execution& execution) {
  MergedRuns runs(study, state.outputs);
  Sites sites = standardised(runs.sites, state);
  const auto map = std::make_shared<const OutputMap>(
      OutputMap{state.outputs, state.offset, state.unit.asDiagonal()});
  const auto count = static_cast<Index>(state.draws.size());
  Group group{std::move(state), std::move(runs), map, std::move(sites), std::vector<Member>(count)};

  // A repeat of an old run changes its row of the factor, which no update can do.
  const Index old = before != nullptr ? before->sites.size() : 0;
  const Index added = group.sites.size() - old;
  const bool extends =
      before != nullptr && added > 0 && group.sites.repeats.head(old) == before->sites.repeats;
  parallel_for(count, execution, [&](Index k) {
    const Hyperparameters& hyper = group.state.draws[k];
    std::shared_ptr<const Component> component;
    if (extends && group.sites.size() <= kernel_runs) {
      component = before->members[k].component->extended(
          group.sites.x.bottomRows(added), group.sites.y.bottomRows(added),
          group.sites.diagonal(hyper.remainder, hyper.noise, hyper.scale).tail(added));
    }
    if (!component)
      component = make_component(study, hyper, group.sites,
                                 execution.shared_among(static_cast<int>(count)));
    group.members[k] = {component, scale_of(*component, hyper, group.sites), hyper.noise};
  });
  if (study.options.prior && group.members[0].noise == 0) check_exact_runs(group);
  return group;
}

}  // namespace bayeschaos
