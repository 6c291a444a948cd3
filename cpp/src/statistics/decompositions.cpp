#include <algorithm>

#include "basis/spectrum.hpp"
#include "bayeschaos/quadrature.hpp"
#include "statistics/shares.hpp"

namespace bayeschaos {
namespace {

Index pair_slot(Index earlier, Index later) { return later * (later - 1) / 2 + earlier; }

}  // namespace

Decomposition each_input(Index inputs) {
  // One over a product's order is the integral of t^(order - 1) from 0 to 1.
  const Rule rule = quadrature::gauss(Law::uniform(0, 1), static_cast<int>(inputs / 2 + 1));
  return {3 * inputs,
          [inputs](Term term, std::vector<Credit>& slots) {
            if (term.order() == 1) slots.push_back({term.begin()->input});
            for (const Factor factor : term) {
              slots.push_back({inputs + factor.input});
              slots.push_back({2 * inputs + factor.input, 1 / static_cast<double>(term.order())});
            }
          },
          [inputs, rule](const Vector& masses) {
            Vector sums = Vector::Zero(3 * inputs);
            sums.segment(inputs, inputs) = interaction_mass_with_each(masses);
            for (Index k = 0; k < rule.nodes.size(); ++k) {
              sums.tail(inputs) += rule.weights[k] / rule.nodes[k] *
                                   interaction_mass_with_each(rule.nodes[k] * masses);
            }
            return sums;
          },
          Decomposition::Kind::each_input,
          {}};
}

Decomposition group_of(const std::vector<bool>& members) {
  return {2,
          [members](Term term, std::vector<Credit>& slots) {
            const auto inside = std::count_if(term.begin(), term.end(),
                                              [&](Factor factor) { return members[factor.input]; });
            if (inside == term.order()) slots.push_back({0});
            if (inside > 0) slots.push_back({1});
          },
          [members](const Vector& masses) {
            Vector inside = masses;
            for (Index i = 0; i < inside.size(); ++i) inside[i] = members[i] ? masses[i] : 0;
            return Vector{{interaction_mass(inside),
                           interaction_mass(masses) - interaction_mass(masses - inside)}};
          },
          Decomposition::Kind::group, members};
}

Decomposition each_pair(Index inputs) {
  return {pair_slot(0, inputs),
          [](Term term, std::vector<Credit>& slots) {
            if (term.order() == 2)
              slots.push_back({pair_slot(term.first[0].input, term.first[1].input)});
          },
          [inputs](const Vector& masses) {
            Vector sums(pair_slot(0, inputs));
            for (Index later = 1; later < inputs; ++later)
              sums.segment(pair_slot(0, later), later) = masses[later] * masses.head(later);
            return sums;
          },
          Decomposition::Kind::each_pair,
          {}};
}

}  // namespace bayeschaos
