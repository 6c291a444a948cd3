#include "infer/growth.hpp"

#include "kernels/terms.hpp"
#include "support/message.hpp"

namespace bayeschaos {
namespace {

constexpr double growth_odds = 1;
constexpr VariancePrior growth_weight{0, 3, 0.5, 7, 0.5, 0.5};

// Whether its far tail lies at least twice as far out as a normal law's would.
bool is_heavy(const Law& law) {
  if (!is_unbounded(law) ||
      law.standard_slope(law.from_score(2)) == law.standard_slope(law.from_score(0)))
    return false;
  const double middle = law.from_score(0);
  return std::max(law.from_score(4) - middle, middle - law.from_score(-4)) >
         4 * (law.from_score(1) - law.from_score(-1));
}

// The input itself; or its products with the standard variable of each other.
Basis growth_terms(const Inputs& inputs, Index input, bool products) {
  const Law& law = inputs.law(input);
  const Factor own{static_cast<int>(inputs.size()), 1};
  IndexSet terms(inputs.size() + 1);
  if (!products) terms.push_back(std::vector{own});
  for (const Index i : products ? varying_inputs(inputs) : std::vector<Index>()) {
    if (i != input) terms.push_back(std::vector<Factor>{{static_cast<int>(i), 1}, own});
  }
  const Law scale = Law::normal(law.from_score(0), (law.from_score(2) - law.from_score(-2)) / 4);
  return {inputs, terms, {{scale, Vector::Unit(inputs.size(), input), false}}};
}

}  // namespace

std::optional<Structure> with_growth(const Candidate& plain, const Learner& learner) {
  Structure all = plain.structure;
  std::vector<std::pair<std::size_t, std::string>> added;
  for (std::size_t q = 0; q < all.groups.size(); ++q) {
    const Inputs& inputs = all.groups[q].data->rows.inputs;
    for (Index i = 0; i < inputs.size(); ++i) {
      for (const bool products : {false, true}) {
        if (!is_heavy(inputs.law(i)) || (products && varying_inputs(inputs).size() == 1)) continue;
        added.emplace_back(q, text("growth ", i, products ? " times the others" : ""));
        all.groups[q].slots.push_back({added.back().second, Role::shared,
                                       terms_prior(growth_terms(inputs, i, products)),
                                       growth_weight, growth_odds});
      }
    }
  }
  if (added.empty()) return std::nullopt;
  const Candidate trial(all, {all.start(Start::smooth)}, learner);
  std::size_t kept = 0;
  for (const auto& [q, name] : added) {
    if (trial.variance(q, name) < 1e-3)
      all.groups[q].remove(name);
    else
      ++kept;
  }
  return kept > 0 && trial.modes[0].energy < plain.modes[0].energy - growth_odds
             ? std::optional(all)
             : std::nullopt;
}

}  // namespace bayeschaos
