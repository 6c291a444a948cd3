#include <algorithm>
#include <numeric>
#include <utility>

#include "basis/union.hpp"
#include "posterior/group.hpp"
#include "support/order.hpp"
#include "support/parallel.hpp"

namespace bayeschaos {
namespace {

// The terms that are dropped may change the mean square error of the fit by this share.
constexpr double negligible_share = 1e-4;

// The variance of a typical leave-one-out residual, summed over columns.
double typical_error(const Group& group) {
  if (group.sites.size() == 0) return 0;
  const Member& member = group.members.front();
  return member.scale.root.squaredNorm() * member.scale.expectation() /
         member.component->typical_precision();
}

// The constant, and then by falling size the terms that are not negligible together.
std::vector<Index> terms_to_keep(const Matrix& coefficients, double negligible) {
  const Vector energy = dense::row_squares(coefficients);
  std::vector<Index> order = falling_order(energy, 1);
  while (order.size() > 1 && (negligible -= energy[order.back()]) >= 0) order.pop_back();
  return order;
}

}  // namespace

FunctionPart mean_part(const Study& study, const Group& group, const Execution& execution) {
  const auto count = static_cast<Index>(group.members.size());
  std::vector<Matrix> means(count);
  parallel_for(count, execution, [&](Index k) {
    means[k] = group.members[k].component->mean() / static_cast<double>(count);
  });
  if ((study.basis && !study.options.sparse && !study.fused()) || count == 1) {
    const Matrix sum =
        std::accumulate(means.begin() + 1, means.end(), means[0],
                        [](const Matrix& a, const Matrix& b) -> Matrix { return a + b; });
    return {group.map, group.members[0].component->basis(), sum, {}};
  }

  // Each member lists its own terms.
  std::vector<Basis> bases;
  bases.reserve(count);
  for (const Member& member : group.members) bases.push_back(member.component->basis());
  const BasisUnion all(bases);
  Matrix sum = Matrix::Zero(all.terms.size(), group.sites.y.cols());
  for (Index k = 0; k < count; ++k) sum(all.places[k], Eigen::indexing::all) += means[k];
  const std::vector<Index> kept = terms_to_keep(sum, negligible_share * typical_error(group));
  return {group.map, all.subset(kept), sum(kept, Eigen::indexing::all), {}};
}

}  // namespace bayeschaos
