#include "basis/union.hpp"

#include <algorithm>
#include <numeric>
#include <unordered_map>

#include "basis/bumps.hpp"
#include "basis/ranking.hpp"
#include "support/order.hpp"
#include "support/random.hpp"

namespace bayeschaos {
namespace {

template <class Item, class Same>
Index place_among(std::vector<Item>& all, const Item& item, const Same& same) {
  const auto found =
      std::find_if(all.begin(), all.end(), [&](const Item& old) { return same(old, item); });
  const Index place = found - all.begin();
  if (found == all.end()) all.push_back(item);
  return place;
}

bool share_centres(const Bumps& a, const Bumps& b) {
  return a.coordinates == b.coordinates && a.size() == b.size() && a.centres == b.centres;
}

bool same_bumps(const Bumps& a, const Bumps& b) {
  return a.coordinates == b.coordinates && a.lengths == b.lengths && a.weights == b.weights &&
         share_centres(a, b);
}

// Where each set of bumps starts, after `first` terms; and then their end.
std::vector<Index> bump_starts(Index first, const std::vector<Bumps>& all) {
  std::vector<Index> starts{first};
  for (const Bumps& bumps : all) starts.push_back(starts.back() + bumps.size());
  return starts;
}

Bumps renamed(Bumps bumps, const std::vector<Index>& targets) {
  for (Index& k : bumps.coordinates) k = targets[k];
  return bumps;
}

// These terms and bumps, with only the combinations that they use.
Basis reduced(const Basis& whole, IndexSet terms, std::vector<Bumps> bumps) {
  const Inputs& inputs = whole.inputs();
  if (whole.combinations().empty()) return {inputs, std::move(terms), {}, std::move(bumps)};
  std::vector<int> tops = terms.top_degrees();
  for (const Bumps& block : bumps) {
    for (const Index k : block.coordinates) tops[k] = 1;
  }
  std::vector<Index> targets = natural_order(terms.inputs());
  std::vector<Combination> used;
  for (Index k = inputs.size(); k < terms.inputs(); ++k) {
    targets[k] = inputs.size() + static_cast<Index>(used.size());
    if (tops[k] > 0) used.push_back(whole.combinations()[k - inputs.size()]);
  }
  for (Bumps& block : bumps) block = renamed(block, targets);
  return {inputs, renumbered(terms, targets, inputs.size() + static_cast<Index>(used.size())), used,
          std::move(bumps)};
}

}  // namespace

BasisUnion::BasisUnion(const std::vector<Basis>& bases) : basis(bases[0]), places(bases.size()) {
  const Index inputs = basis.inputs().size();
  std::vector<Combination> combinations;
  std::vector<std::vector<Index>> targets(bases.size(), natural_order(inputs));
  for (std::size_t k = 0; k < bases.size(); ++k) {
    for (const Combination& combination : bases[k].combinations())
      targets[k].push_back(inputs + place_among(combinations, combination, std::equal_to<>()));
  }
  IndexSet terms(inputs + static_cast<Index>(combinations.size()));
  std::vector<IndexSet> sets;
  sets.reserve(bases.size());
  std::unordered_map<Term, Index, TermHash> found;
  for (std::size_t k = 0; k < bases.size(); ++k) {
    const IndexSet& set =
        sets.emplace_back(renumbered(bases[k].terms(), targets[k], terms.inputs()));
    places[k].push_back(0);
    for (Index j = 1; j < set.size(); ++j) {
      const auto [place, added] = found.try_emplace(set[j], terms.size());
      if (added) terms.push_back(set[j]);
      places[k].push_back(place->second);
    }
  }
  std::vector<Bumps> bumps;
  for (std::size_t k = 0; k < bases.size(); ++k) {
    for (const Bumps& block : bases[k].bumps()) {
      const Index place = place_among(bumps, renamed(block, targets[k]), same_bumps);
      places[k].resize(places[k].size() + block.size());
      std::iota(places[k].end() - block.size(), places[k].end(),
                bump_starts(terms.size(), bumps)[place]);
    }
  }
  basis = {basis.inputs(), std::move(terms), std::move(combinations), std::move(bumps)};
}

// The lengths of each merged set are a mean that favours the larger functions and the shorter
// lengths, since narrow bumps can follow wide ones but not the other way round.
Polynomials with_bumps_merged(const Polynomials& series, double negligible) {
  const Basis& basis = series.basis;
  const std::vector<Index> starts = bump_starts(basis.terms().size(), basis.bumps());
  std::vector<Bumps> merged;
  std::vector<std::vector<std::size_t>> sets;
  for (std::size_t k = 0; k < basis.bumps().size(); ++k) {
    const Index place = place_among(merged, basis.bumps()[k], share_centres);
    sets.resize(merged.size());
    sets[place].push_back(k);
  }
  if (merged.size() == basis.bumps().size()) return series;
  Matrix coefficients = series.coefficients.topRows(starts[0]);
  for (std::size_t place = 0; place < merged.size(); ++place) {
    Bumps& one = merged[place];
    Matrix values = Matrix::Zero(one.size(), coefficients.cols());
    // The lengths are harmonic means, weighted by how much each set varies.
    Eigen::ArrayXd inverses = 1e-300 * one.lengths.array().inverse();
    double total = 1e-300;
    for (const std::size_t k : sets[place]) {
      const Bumps& bumps = basis.bumps()[k];
      const Matrix own = dense::product(bump_values(bumps, one.centres),
                                        series.coefficients.middleRows(starts[k], one.size()));
      const double size = dense::length((own.rowwise() - own.colwise().mean()).reshaped());
      values += own;
      inverses += size * bumps.lengths.array().inverse();
      total += size;
    }
    if (total > 1e-290) one.lengths = total / inverses;
    coefficients = dense::stacked<Matrix>(
        coefficients, sets[place].size() > 1 ? approximate(one, values, negligible)
                                             : Matrix(series.coefficients.middleRows(
                                                   starts[sets[place][0]], one.size())));
  }
  return {{basis.inputs(), basis.terms(), basis.combinations(), std::move(merged)},
          std::move(coefficients)};
}

Pruned::Pruned(const Basis& whole, const Matrix& coefficients, double negligible, Index most)
    : basis(whole) {
  const std::vector<Index> starts = bump_starts(whole.terms().size(), whole.bumps());
  std::vector<Bumps> bumps;
  std::vector<Index> bump_places;
  for (std::size_t k = 0; k < whole.bumps().size(); ++k) {
    const Bumps& block = whole.bumps()[k];
    const Matrix some = block.centres(thin(block.size(), 48), Eigen::indexing::all);
    const double energy =
        dense::product(bump_values(block, some), coefficients.middleRows(starts[k], block.size()))
            .squaredNorm() /
        static_cast<double>(some.rows());
    if (dropped + energy < negligible / 2) {
      dropped += energy;
      continue;
    }
    bumps.push_back(block);
    for (Index place = starts[k]; place < starts[k + 1]; ++place) bump_places.push_back(place);
  }
  const Vector energies = dense::row_squares(coefficients.topRows(starts[0]));
  kept = falling_order(energies, 1);
  while (kept.size() > 1 && (static_cast<Index>(kept.size()) > most ||
                             dropped + energies[kept.back()] <= negligible)) {
    dropped += energies[kept.back()];
    kept.pop_back();
  }
  IndexSet terms(whole.terms().inputs());
  for (std::size_t j = 1; j < kept.size(); ++j) terms.push_back(whole.terms()[kept[j]]);
  kept.insert(kept.end(), bump_places.begin(), bump_places.end());
  basis = reduced(whole, std::move(terms), std::move(bumps));
}

double mean_square(const Basis& basis, const Matrix& coefficients) {
  constexpr Index points = 48;
  if (basis.orthonormal()) return coefficients.squaredNorm();
  const Inputs& inputs = basis.inputs();
  const Points x = inputs.from_scores(Random(0, Stream::points).normals(points, inputs.size()));
  return basis.evaluate(coefficients, x, {1}).squaredNorm() / points;
}

}  // namespace bayeschaos
