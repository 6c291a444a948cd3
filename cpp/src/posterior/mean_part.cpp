#include <algorithm>
#include <numeric>
#include <unordered_map>
#include <utility>

#include "basis/ranking.hpp"
#include "posterior/group.hpp"
#include "support/parallel.hpp"

namespace bayeschaos {
namespace {

// The terms that are dropped may change the mean square error of the fit by this share.
constexpr double negligible_share = 1e-4;

// The variance of a typical leave-one-out residual, summed over columns.
double typical_error(const Group& group) {
  const Member& member = group.members.front();
  const Dual dual = member.component->dual();
  return member.scale.root.squaredNorm() * member.scale.expectation() / dual.precision.mean();
}

// The constant, and then by falling size the terms that are not negligible together.
std::vector<Index> terms_to_keep(const Matrix& coefficients, double negligible) {
  const Vector energy = dense::row_squares(coefficients);
  std::vector<Index> order(energy.size());
  std::iota(order.begin(), order.end(), 0);
  std::stable_sort(order.begin() + 1, order.end(),
                   [&](Index a, Index b) { return energy[a] > energy[b]; });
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
  if ((study.basis && !study.options.sparse) || count == 1) {
    const Matrix sum =
        std::accumulate(means.begin() + 1, means.end(), means[0],
                        [](const Matrix& a, const Matrix& b) -> Matrix { return a + b; });
    return {group.map, group.members[0].component->basis(), sum, {}};
  }

  // Each member lists its own terms.
  std::unordered_map<Term, Index, TermHash> places;
  std::vector<Term> terms;
  std::vector<std::vector<Index>> rows(count);
  for (Index k = 0; k < count; ++k) {
    const IndexSet& listed = group.members[k].component->basis().terms();
    for (Index j = 0; j < listed.size(); ++j) {
      const auto [place, added] = places.try_emplace(listed[j], static_cast<Index>(terms.size()));
      if (added) terms.push_back(listed[j]);
      rows[k].push_back(place->second);
    }
  }
  Matrix sum = Matrix::Zero(static_cast<Index>(terms.size()), group.sites.y.cols());
  for (Index k = 0; k < count; ++k) sum(rows[k], Eigen::indexing::all) += means[k];
  const std::vector<Index> kept = terms_to_keep(sum, negligible_share * typical_error(group));
  IndexSet set(study.inputs.size());
  for (std::size_t j = 1; j < kept.size(); ++j) set.push_back(terms[kept[j]]);
  return {group.map, Basis(study.inputs, std::move(set)), sum(kept, Eigen::indexing::all), {}};
}

}  // namespace bayeschaos
