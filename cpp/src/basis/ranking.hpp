// Finding and ordering terms.
#pragma once

#include <cstddef>
#include <vector>

#include "bayeschaos/index_set.hpp"
#include "support/order.hpp"

namespace bayeschaos {

struct Ranking {
  Index least_order;      // Terms of fewer inputs are passed over.
  Index count;            // At most this many,
  double least_variance;  // and only those above this.
};

/// Appends the terms whose product of variances[input][degree - 1] is largest, falling.
void append_ranked(IndexSet& set, const std::vector<Vector>& variances, Ranking ranking);

/// The positions of the terms as in a dictionary: each comes just before those that extend it.
std::vector<Index> lexical_order(const IndexSet& set);

/// The same terms in a set of `inputs` inputs, with input i renamed to targets[i].
IndexSet renumbered(const IndexSet& set, const std::vector<Index>& targets, Index inputs);

struct TermHash {
  std::size_t operator()(const Term& term) const {
    std::size_t hash = 0;
    for (const Factor factor : term) {
      hash = hash * 1'000'003 + static_cast<std::size_t>(factor.input) * 128 + factor.degree;
    }
    return hash;
  }
};

}  // namespace bayeschaos
