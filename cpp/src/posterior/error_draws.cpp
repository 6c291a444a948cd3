#include "posterior/error_draws.hpp"

#include "posterior/member_draws.hpp"
#include "posterior/projection.hpp"
#include "support/parallel.hpp"

namespace bayeschaos {
namespace {

// With gates that are open at t if they were at t + step.
Basis with_gates_moved(const Basis& basis, const Vector& step) {
  std::vector<Combination> combinations = basis.combinations();
  for (Combination& combination : combinations) {
    std::optional<Gate>& gate = combination.gate;
    if (!gate) continue;
    gate->offset = gate->at(step.data());
    if (gate->curvature.size() > 0)
      gate->weights +=
          gate->curvature.lazyProduct(step) + gate->curvature.transpose().lazyProduct(step);
  }
  return combinations == basis.combinations()
             ? basis
             : Basis(basis.inputs(), basis.terms(), combinations, basis.bumps());
}

}  // namespace

ErrorDraws error_draws(const Model& model, Index output, ErrorSize size, Seed seed,
                       const Execution& execution) {
  if (model.is_mixed(output)) return mixed_error_draws(model, output, size.draws, seed, execution);
  const Group& group = model.locate(output).first;
  const Index place = model.locate(output).second;
  const Polynomial mean = model.mean_function().polynomial(output);
  const Index stream = 256 * group.state.outputs[0];
  const auto members = static_cast<Index>(group.members.size());
  std::vector<Basis> bases{mean.basis};
  Random for_steps(seed, Stream::unseen, stream);
  for (const Member& member : group.members)
    bases.push_back(with_gates_moved(
        member.component->basis(), size.shift * for_steps.normals(mean.basis.inputs().size(), 1)));
  const BasisUnion all(bases);
  Matrix draws = Matrix::Zero(all.basis.size(), size.draws);
  Vector remainders(members);
  Vector distant = Vector::Zero(members);
  parallel_for(members, execution, [&](Index k) {
    const Member& member = group.members[k];
    const Index first = first_draw(k, members, size.draws);
    const Index count = first_draw(k + 1, members, size.draws) - first;
    Random random(seed, Stream::inherited, stream + k);
    const MemberDraws own(member, count, random);
    const Vector loadings = group.error_loadings(member).col(place);
    const Vector centre = group.central_mean(member) * group.map->loadings.col(place);
    for (Index d = 0; d < count; ++d) {
      auto draw = draws.col(first + d);
      draw(all.places[k + 1]) = centre + own.error(d).transpose() * loadings;
      draw[0] += group.state.scale.offset[place];
      draw(all.places[0]) -= mean.coefficients;
    }
    const double scale = member.scale.expectation() * member.scale.squares(loadings)[0];
    remainders[k] = scale * member.component->rest();
    for (const Component::LoadedPiece& share : member.component->shares()) {
      if (share.piece->features.local_variance > 0)
        distant[k] += scale * share.loading * share.loading * share.piece->features.rest;
    }
  });
  draws /= std::sqrt(size.draws);
  const Polynomials errors = with_bumps_merged({all.basis, std::move(draws)}, 0);
  // Terms in different combinations cancel each other, so only the negligible ones can go.
  const Pruned pruned(errors.basis, errors.coefficients,
                      size.negligible * mean_square(errors.basis, errors.coefficients),
                      errors.basis.combinations().empty() ? size.terms : errors.basis.size());
  std::vector<Warp> ends;
  for (const Member& member : group.members) {
    Warp warp = mean.warp;
    const Warp own = member.map->scale.warp(place);
    std::tie(warp.lowest, warp.highest) = std::tie(own.lowest, own.highest);
    if (member.map != group.map && own.curved() && own.kind == warp.kind && warp.valid() &&
        warp.curved())
      ends.push_back(warp);
  }
  return {mean,
          pruned.basis,
          errors.coefficients(pruned.kept, Eigen::indexing::all),
          remainders.mean() + pruned.dropped,
          distant.mean(),
          ends};
}

}  // namespace bayeschaos
