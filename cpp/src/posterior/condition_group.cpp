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
constexpr Index standing_terms = 2400;

std::shared_ptr<const Component> make_component(const Study& study, const Hyperparameters& hyper,
                                                const Sites& sites, const Execution& execution) {
  const Vector diagonal = sites.diagonal(hyper);
  const Spectrum& spectrum = hyper.spectrum;
  if (study.options.prior && study.basis)
    return plain_component(*study.basis, *study.options.prior, sites, diagonal, execution);
  if (hyper.terms) {
    const Basis basis(study.inputs, *hyper.terms);
    return sites.size() <= kernel_runs
               ? listed_component(basis, hyper.relevant_variances, hyper.remainder, sites, diagonal,
                                  execution)
               : streamed_component({basis, hyper.relevant_variances, 0}, hyper.remainder, sites,
                                    diagonal, execution);
  }
  if (!hyper.relevant.empty()) {
    IndexSet kept(study.inputs.size());
    for (std::size_t k = 1; k < hyper.relevant.size() && study.basis; ++k)
      kept.push_back(study.basis->terms()[hyper.relevant[k]]);
    return listed_component(Basis(study.inputs, std::move(kept)), hyper.relevant_variances,
                            hyper.remainder, sites, diagonal, execution);
  }
  if (study.basis)
    return listed_component(*study.basis, spectrum.variances(study.basis->terms()), hyper.remainder,
                            sites, diagonal, execution);
  PriorKernel prior(study.inputs, hyper);
  if (sites.size() <= kernel_runs)
    return kernel_component(std::move(prior), hyper.remainder, sites, diagonal, execution);
  // A term is worth its place if all the runs together can feel it.
  const double least = 1e-3 / diagonal.cwiseMax(1e-14).cwiseInverse().sum();
  return streamed_component(prior.listed(standing_terms, least), hyper.remainder, sites, diagonal,
                            execution);
}

Scale scale_of(const Component& component, const Hyperparameters& hyper, const Sites& sites) {
  const Index columns = sites.y.cols();
  if (hyper.scale) return {std::sqrt(*hyper.scale) * Matrix::Identity(columns, columns), 0};
  Matrix spread = dense::stacked(sites.y, sites.scatter.deviations);
  for (const Index site : hyper.set_aside) spread.row(site).setZero();
  Matrix squares = component.misfit();
  dense::add_gram(squares, scale_prior_runs / sites.observations(), spread.transpose());
  dense::add_gram(squares, 1, sites.scatter.whitened(hyper).transpose());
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
  const Matrix combinations =
      sites.y.cols() > 1 ? sites.principal_combinations() : Matrix::Ones(1, 1);
  sites = sites.mixed(combinations);
  const auto map = std::make_shared<const OutputMap>(OutputMap{
      state.outputs, state.offset, combinations.transpose() * state.unit.asDiagonal(), state.warp});
  const auto count = static_cast<Index>(state.draws.size());
  Group group{std::move(state), std::move(runs), map, std::move(sites), std::vector<Member>(count)};

  // No update can follow a repeat of an old run, or the new combinations of a field.
  const Index old = before != nullptr ? before->sites.size() : 0;
  const Index added = group.sites.size() - old;
  const bool extends = before != nullptr && added > 0 && map->offset.size() == 1 &&
                       group.sites.repeats.head(old) == before->sites.repeats;
  parallel_for(count, execution, [&](Index k) {
    const Hyperparameters& hyper = group.state.draws[k];
    std::shared_ptr<const Component> component;
    if (extends && group.sites.size() <= kernel_runs) {
      component = before->members[k].component->extended(group.sites.x.bottomRows(added),
                                                         group.sites.y.bottomRows(added),
                                                         group.sites.diagonal(hyper).tail(added));
    }
    if (!component)
      component = make_component(study, hyper, group.sites,
                                 execution.shared_among(static_cast<int>(count)));
    const Scale scale = scale_of(*component, hyper, group.sites);
    Member& member = group.members[k] = {component, scale};
    if (hyper.spikes == 0) return;
    member.smooth = component;
    member.component =
        spiked_component(component, hyper.spikes / (scale.root.squaredNorm() * scale.expectation()),
                         group.sites.size());
  });
  if (study.options.prior && !group.runs.learns_noise) check_exact_runs(group);
  return group;
}

}  // namespace bayeschaos
