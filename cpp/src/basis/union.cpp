#include "basis/union.hpp"

#include <algorithm>
#include <unordered_map>
#include <utility>

#include "basis/ranking.hpp"
#include "support/random.hpp"

namespace bayeschaos {
namespace {

int place_among(std::vector<Combination>& all, const Combination& combination) {
  const auto place = static_cast<int>(std::find(all.begin(), all.end(), combination) - all.begin());
  if (place == static_cast<int>(all.size())) all.push_back(combination);
  return place;
}

}  // namespace

BasisUnion::BasisUnion(const std::vector<Basis>& bases)
    : inputs(bases[0].inputs()), terms(inputs.size()), places(bases.size()) {
  std::vector<IndexSet> sets;
  for (const Basis& basis : bases) {
    for (const Combination& combination : basis.combinations())
      place_among(combinations, combination);
  }
  terms = IndexSet(inputs.size() + static_cast<Index>(combinations.size()));
  for (const Basis& basis : bases) {
    std::vector<Index> targets = natural_order(inputs.size());
    for (const Combination& combination : basis.combinations())
      targets.push_back(inputs.size() + place_among(combinations, combination));
    sets.push_back(renumbered(basis.terms(), targets, terms.inputs()));
  }
  std::unordered_map<Term, Index, TermHash> found;
  for (std::size_t k = 0; k < sets.size(); ++k) {
    places[k].push_back(0);
    for (Index j = 1; j < sets[k].size(); ++j) {
      const auto [place, added] = found.try_emplace(sets[k][j], terms.size());
      if (added) terms.push_back(sets[k][j]);
      places[k].push_back(place->second);
    }
  }
}

Basis BasisUnion::subset(const std::vector<Index>& kept) const {
  IndexSet set(terms.inputs());
  for (std::size_t j = 1; j < kept.size(); ++j) set.push_back(terms[kept[j]]);
  if (combinations.empty()) return {inputs, std::move(set)};
  const std::vector<int> tops = set.top_degrees();
  std::vector<Index> targets = natural_order(terms.inputs());
  std::vector<Combination> used;
  for (Index k = inputs.size(); k < terms.inputs(); ++k) {
    targets[k] = inputs.size() + static_cast<Index>(used.size());
    if (tops[k] > 0) used.push_back(combinations[k - inputs.size()]);
  }
  return {inputs, renumbered(set, targets, inputs.size() + static_cast<Index>(used.size())), used};
}

double mean_square(const Basis& basis, const Matrix& coefficients) {
  constexpr Index points = 48;
  if (basis.combinations().empty()) return coefficients.squaredNorm();
  const Inputs& inputs = basis.inputs();
  const Points x = inputs.from_scores(Random(0, Stream::points).normals(points, inputs.size()));
  return basis.evaluate(coefficients, x, {1}).squaredNorm() / points;
}

}  // namespace bayeschaos
