#include <cmath>
#include <utility>

#include "posterior/member_draws.hpp"
#include "posterior/model.hpp"
#include "rows/responses.hpp"
#include "rows/summands.hpp"
#include "statistics/mixed_outputs.hpp"
#include "statistics/warped_functionals.hpp"
#include "support/message.hpp"
#include "support/parallel.hpp"

namespace bayeschaos {

Estimate Posterior::predict(const std::vector<Functional>& functionals,
                            const Execution& execution) const {
  constexpr Index count = 1536;
  constexpr Index most = 20'000;
  const auto size = static_cast<Index>(functionals.size());
  require(size * outputs() <= most, size * outputs(),
          " functionals are too many to draw at once; the limit is ", most);

  Vector levels(size);
  for (Index k = 0; k < size; ++k) {
    functionals[k].check(inputs());

    levels[k] = level_of(functionals[k]);
  }
  if (model_->mixing() != nullptr) return mixed::predict(*this, functionals, execution);
  // (outputs, functionals), whose entries lie as the estimate's do.
  const auto apply = [&](const OutputMap& map, const Matrix& columns) -> Matrix {
    return (dense::product(columns, map.loadings) + levels * map.scale.offset).transpose();
  };
  Matrix value(outputs(), size);
  for (const FunctionPart& part : model_->mean_parts()) {
    value(part.map->outputs, Eigen::indexing::all) =
        apply(*part.map,
              dense::product(design_of(part.basis, functionals, execution), part.coefficients));
  }
  Matrix draws(size * outputs(), count);
  Index stream = 0;
  for (const Group& group : model_->groups()) {
    if (group.state.scale.warped()) {
      for (const Index output : group.state.outputs) {
        const WarpedDraws own = warped_functionals(*model_, output, functionals, count, execution);
        value.row(output) = own.value;
        for (Index k = 0; k < size; ++k) draws.row(k * outputs() + output) = own.draws.row(k);
      }
      continue;
    }
    const auto members = static_cast<Index>(group.members.size());
    if (model_->problem().options.coregional) stream = 0;
    parallel_for(members, execution, [&](Index k) {
      const Member& member = group.members[k];
      const Index first = first_draw(k, members, count);
      const Index share = first_draw(k + 1, members, count) - first;
      Random random(seed(), Stream::statistics, stream + k);
      Random for_remainder(seed(), Stream::remainder, group.state.outputs[0] * members + k);
      const MemberDraws own(member, share, random);
      const Matrix design = design_of(member.component->basis(), functionals, {1});
      const Vector spread = rest_spreads(*member.component, functionals, design);
      for (Index d = 0; d < share; ++d) {
        const Matrix root = own.scale_root(d);
        const Matrix remainder = spread.asDiagonal() * for_remainder.normals(size, root.cols());
        Eigen::Map<Matrix>(draws.col(first + d).data(), outputs(), size)(group.state.outputs,
                                                                         Eigen::indexing::all) =
            apply(*group.map, dense::product(design, own.coefficients(d).transpose()) +
                                  dense::product(remainder, root.transpose()));
      }
    });
    stream += members;
  }
  const Estimate drawn(draws.transpose());
  return drawn.with_moments(value.reshaped(), drawn.std());
}

}  // namespace bayeschaos
