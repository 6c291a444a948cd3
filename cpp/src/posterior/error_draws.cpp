#include "posterior/error_draws.hpp"

#include <cmath>

#include "basis/union.hpp"
#include "posterior/member_draws.hpp"
#include "support/order.hpp"
#include "support/parallel.hpp"

namespace bayeschaos {

ErrorDraws error_draws(const Model& model, Index output, ErrorSize size, Seed seed,
                       const Execution& execution) {
  const Group& group = model.locate(output).first;
  const Index place = model.locate(output).second;
  const Polynomial mean = model.mean_function().polynomial(output);
  const Index stream = 256 * group.state.outputs[0];
  const auto members = static_cast<Index>(group.members.size());
  std::vector<Basis> bases{mean.basis};
  for (const Member& member : group.members) bases.push_back(member.component->basis());
  const BasisUnion all(bases);
  const Vector loadings = group.map->loadings.col(place);
  Matrix draws = Matrix::Zero(all.terms.size(), size.draws);
  Vector remainders(members);
  parallel_for(members, execution, [&](Index k) {
    const Member member = group.members[k].without_spikes();
    const Index first = first_draw(k, members, size.draws);
    const Index count = first_draw(k + 1, members, size.draws) - first;
    Random random(seed, Stream::inherited, stream + k);
    const MemberDraws own(member, count, random);
    for (Index d = 0; d < count; ++d) {
      auto draw = draws.col(first + d);
      draw(all.places[k + 1]) = own.coefficients(d).transpose() * loadings;
      draw[0] += group.map->offset[place];
      draw(all.places[0]) -= mean.coefficients;
    }
    remainders[k] = member.component->beyond_listed() * member.scale.expectation() *
                    member.scale.squares(loadings)[0];
  });
  draws /= std::sqrt(size.draws);

  const Vector variances = dense::row_squares(draws);
  std::vector<Index> kept = falling_order(variances, 1);
  double dropped = 0;
  const double negligible = size.negligible * mean_square(all.whole(), draws);
  // Terms in different combinations cancel each other, so only the negligible ones can go.
  const Index most = all.combinations.empty() ? size.terms : all.terms.size();
  while (kept.size() > 1 && (static_cast<Index>(kept.size()) > most ||
                             dropped + variances[kept.back()] < negligible)) {
    dropped += variances[kept.back()];
    kept.pop_back();
  }
  return {all.subset(kept), draws(kept, Eigen::indexing::all), remainders.mean() + dropped};
}

}  // namespace bayeschaos
