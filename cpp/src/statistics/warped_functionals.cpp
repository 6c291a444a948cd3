#include "statistics/warped_functionals.hpp"

#include <algorithm>
#include <cmath>

#include "posterior/member_draws.hpp"
#include "rows/readings.hpp"
#include "rows/responses.hpp"
#include "rows/summands.hpp"
#include "support/message.hpp"
#include "support/parallel.hpp"

namespace bayeschaos {
namespace {

// (rows, columns) In blocks, since the rows may be many. Unless it is null, `spreads` gets their
// rest_spreads for that component.
Matrix applied(const Basis& basis, const Matrix& coefficients, const std::vector<Functional>& rows,
               const Component* component = nullptr, Vector* spreads = nullptr) {
  Matrix out(rows.size(), coefficients.cols());
  parallel_ranges(out.rows(), 1024, {1}, [&](Index first, Index count) {
    const std::vector<Functional> some(rows.begin() + first, rows.begin() + first + count);
    const Matrix design = design_of(basis, some, {1});
    out.middleRows(first, count) = dense::product(design, coefficients);
    if (spreads != nullptr) spreads->segment(first, count) = rest_spreads(*component, some, design);
  });
  return out;
}

}  // namespace

// What a local kernel leaves of a single value is known exactly, and is nothing at a run.
Vector rest_spreads(const Component& component, const std::vector<Functional>& functionals,
                    const Matrix& design) {
  const Inputs& inputs = component.basis().inputs();
  Vector variances = Vector::NullaryExpr(
      design.rows(), [&](Index k) { return component.rest() * roughness(inputs, functionals[k]); });
  std::vector<Index> values;
  for (Index k = 0; k < design.rows() && design.rows() < 200; ++k) {
    if (is_value(functionals[k])) values.push_back(k);
  }
  for (const Component::LoadedPiece& share : component.shares()) {
    const Features& features = share.piece->features;
    if (features.local_variance == 0) continue;
    const Eigen::ArrayXd held =
        dense::row_squares(features.of_weights(design(values, share.places)));
    variances(values).array() +=
        share.loading * share.loading * (features.local_variance * (1 - held) - features.rest);
  }
  return variances.cwiseMax(0).cwiseSqrt();
}

// As in sampled_statistic.hpp, the posterior median shows a lattice's error, and each draw is
// corrected by it.
WarpedDraws warped_functionals(const Model& model, Index output,
                               const std::vector<Functional>& functionals, Index count,
                               const Execution& execution) {
  const Inputs& inputs = model.problem().inputs;
  const Group& group = model.locate(output).first;
  const Index place = model.locate(output).second;
  Polynomial median = model.mean_function().polynomial(output);
  // An angle is read as the continuous function that it is the remainder of.
  const Warp reported = median.warp;
  if (reported.periodic) median.warp = {};
  Index averages = 0;
  for (const Functional& functional : functionals)
    averages += std::count_if(functional.parts.begin(), functional.parts.end(), is_average);
  require(averages <= 500, "an output on another scale takes 500 averages at a time, not ",
          averages);
  const Lattice lattice(std::min<Index>(10'000 / (averages + 1), 2039), inputs.size());
  const auto members = static_cast<Index>(group.members.size());
  const Index sets = std::max<Index>(members, 16);
  Matrix draws(functionals.size(), count);
  Matrix of_median(functionals.size(), sets);
  parallel_for(sets, execution, [&](Index set) {
    Random random(model.problem().options.seed, Stream::statistics, output * sets + set);
    const Readings readings(inputs, functionals, lattice, random);
    const Member& member = group.members[set % members];
    const Index first = first_draw(set, sets, count);
    const Index share = first_draw(set + 1, sets, count) - first;
    const MemberDraws own(member, share, random);
    Matrix coefficients(member.component->basis().size(), share);
    const Vector loadings = member.map->loadings.col(place);
    for (Index d = 0; d < share; ++d)
      coefficients.col(d) = own.coefficients(d).transpose() * loadings;
    coefficients.row(0).array() += member.map->scale.offset[place];
    Vector rough(readings.rows().size());
    const Matrix z = applied(member.component->basis(), coefficients, readings.rows(),
                             member.component.get(), &rough);
    of_median.col(set) =
        readings.of(median.warp, applied(median.basis, median.coefficients, readings.rows()));
    for (Index d = 0; d < share; ++d) {
      const Vector remainder = (own.scale_root(d).transpose() * loadings).norm() *
                               rough.cwiseProduct(random.normals(z.rows(), 1));
      draws.col(first + d) = readings.of(reported.periodic ? Warp() : member.map->scale.warp(place),
                                         z.col(d) + remainder) -
                             of_median.col(set);
    }
  });
  Vector value = of_median.rowwise().mean();
  const Matrix departures = (of_median.colwise() - value) / std::sqrt(sets * (sets - 1));
  draws += dense::product(
      departures,
      Random(model.problem().options.seed, Stream::points, output).normals(sets, count));
  for (Index k = 0; k < value.size() && reported.periodic; ++k) {
    if (std::abs(level_of(functionals[k]) - 1) < 1e-12) value[k] = reported.physical(value[k]);
  }
  return {value, draws.colwise() + value};
}

}  // namespace bayeschaos
