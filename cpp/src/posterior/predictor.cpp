// The predictor: the mixture's mean, compressed once into one series that every later call uses.
#include "posterior/group.hpp"

namespace bayeschaos {
namespace {

// What is dropped may change the mean square error of the fit by this share.
constexpr double negligible_share = 1e-4;

// The variance of a typical leave-one-out residual, summed over columns.
double typical_error(const Group& group) {
  if (group.data->sites.size() == 0) return 0;
  const Member& member = group.members.front();
  // Each run is then predicted with its own gradient, and other rows may be of any size.
  const double precision =
      group.data->rows.values_only()
          ? member.component->solution().typical_precision()
          : member.component->solution().dual().precision.head(group.data->sites.size()).mean();
  return member.scale.root.squaredNorm() * member.scale.expectation() / precision;
}

}  // namespace

FunctionPart predictor_of(const Problem& problem, const Group& group, const Execution& execution) {
  std::vector<Basis> bases;
  bases.reserve(group.members.size());
  for (const Member& member : group.members) bases.push_back(member.component->basis());
  const BasisUnion all(bases);
  Matrix sum = Matrix::Zero(all.basis.size(), group.columns());
  for (std::size_t k = 0; k < bases.size(); ++k)
    sum(all.places[k], Eigen::indexing::all) +=
        group.central_mean(group.members[k]) / static_cast<double>(bases.size());
  execution.check();
  // A fixed basis keeps all its terms, in their order.
  const bool fixed = problem.basis && !problem.options.sparse && !problem.options.cheaper;
  const double negligible =
      fixed && all.basis.bumps().empty() ? 0 : negligible_share * typical_error(group);
  const Polynomials mean = with_bumps_merged({all.basis, sum}, negligible);
  if (fixed) return {group.map, mean.basis, mean.coefficients, {}};
  // A term that is dropped is missed next to a run too, where the error bar is far smaller.
  const Pruned pruned(mean.basis, mean.coefficients, negligible / 10);
  return {group.map, pruned.basis, mean.coefficients(pruned.kept, Eigen::indexing::all), {}};
}

Departures::Departures(const Group& group, const Member& member, const Matrix& means,
                       const Matrix& values, const std::vector<Index>& places) {
  const OutputMap& map = *member.map;
  gaps = dense::product(means.leftCols(member.columns()),
                        Matrix(map.loadings(Eigen::indexing::all, places)))
             .rowwise() +
         map.scale.offset(places);
  slopes.setOnes(gaps.rows(), gaps.cols());
  for (Index k = 0; k < gaps.cols(); ++k) {
    const Warp central = group.state.scale.warp(places[k]).unbounded();
    if (member.map == group.map || central.identity()) {
      gaps.col(k) -= values.col(k).array();
      continue;
    }
    Vector y = values.col(k);
    central.to_physical(y);
    const WarpedValues own(map.scale.warp(places[k]), y);
    slopes.col(k) = (own.log_slopes - WarpedValues(central, y).log_slopes).exp();
    gaps.col(k) = (gaps.col(k) - own.z) * slopes.col(k);
  }
}

}  // namespace bayeschaos
