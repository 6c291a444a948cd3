#include "infer/growth.hpp"

#include <algorithm>

#include "kernels/terms.hpp"
#include "support/message.hpp"

namespace bayeschaos {
namespace {

constexpr double growth_odds = 3;
constexpr double least_growth = 1e-3;  // as a share of the variance
constexpr VariancePrior growth_weight{0, 3, 0.5, 7, 0.5, 0.5};

// Whether its far tail on this side lies at least twice as far out as a normal law's would.
bool is_heavy(const Law& law, double side) {
  const double middle = law.from_score(0);
  return is_unbounded(law) && law.standard_slope(law.from_score(2)) != law.standard_slope(middle) &&
         std::abs(law.from_score(4 * side) - middle) > 4 * (law.from_score(1) - law.from_score(-1));
}

// The input itself; its products with the standard variable of each other; and if both its tails
// are heavy, its upper half, so that they may have different slopes.
std::vector<Basis> growth_terms(const Inputs& inputs, Index input) {
  const Law& law = inputs.law(input);
  if (!is_heavy(law, -1) && !is_heavy(law, 1)) return {};
  const Factor own{static_cast<int>(inputs.size()), 1};
  IndexSet alone(inputs.size() + 1);
  IndexSet products = alone;
  alone.push_back(std::vector{own});
  for (const Index i : varying_inputs(inputs)) {
    if (i != input) products.push_back(std::vector<Factor>{{static_cast<int>(i), 1}, own});
  }
  Combination scaled{Law::normal(law.from_score(0), (law.from_score(2) - law.from_score(-2)) / 4),
                     Vector::Unit(inputs.size(), input), false};
  std::vector<Basis> bases;
  bases.emplace_back(inputs, alone, std::vector{scaled});
  if (products.size() > 1) bases.emplace_back(inputs, products, std::vector{scaled});
  scaled.limits.lowest = law.from_score(0);
  if (is_heavy(law, -1) && is_heavy(law, 1)) bases.emplace_back(inputs, alone, std::vector{scaled});
  return bases;
}

}  // namespace
std::optional<Candidate> with_growth(const Candidate& plain, const Learner& learner) {
  Structure all = plain.structure;
  std::vector<std::pair<std::size_t, std::string>> added;
  for (std::size_t q = 0; q < all.groups.size(); ++q) {
    const Inputs& inputs = all.groups[q].data->rows.inputs;
    for (Index i = 0; i < inputs.size(); ++i) {
      for (Basis& terms : growth_terms(inputs, i)) {
        added.emplace_back(q, text("growth ", added.size()));
        all.groups[q].slots.push_back({added.back().second, Role::shared,
                                       terms_prior(std::move(terms)), growth_weight, growth_odds});
      }
    }
  }
  if (added.empty()) return std::nullopt;
  const Candidate trial(all, {all.start(Start::smooth)}, learner);
  std::size_t kept = 0;
  for (const auto& [q, name] : added) {
    if (trial.variance(q, name) < least_growth)
      all.groups[q].remove(name);
    else
      ++kept;
  }
  if (kept == 0) return std::nullopt;
  Candidate found(all, {all.carry_over(trial.structure, trial.point())}, learner);
  return by_energy(found, plain) ? std::optional(std::move(found)) : std::nullopt;
}

bool grows(const Candidate& candidate) {
  constexpr double clear = 0.2;  // of the runs' standard deviation
  Evidence evidence(candidate.structure, {1});
  Vector unused;
  if (!std::isfinite(evidence.energy(candidate.point(), unused))) return false;
  for (std::size_t q = 0; q < candidate.structure.groups.size(); ++q) {
    const Component component = evidence.component(q, candidate.point());
    const Basis& basis = component.basis();
    const Index inputs = basis.inputs().size();
    const Points& x = candidate.structure.groups[q].data->rows.x;
    for (Index k = inputs; k < basis.terms().inputs(); ++k) {
      if (!is_unbent_input(basis.combinations()[k - inputs])) continue;
      Matrix own = Matrix::Zero(basis.size(), component.mean().cols());
      for (Index j = 1; j < basis.terms().size(); ++j) {
        const Term term = basis.terms()[j];
        if (std::any_of(term.begin(), term.end(), [&](Factor factor) { return factor.input == k; }))
          own.row(j) = component.mean().row(j);
      }
      if (basis.evaluate(own, x, {1}).cwiseAbs().maxCoeff() < clear) return false;
    }
  }
  return true;
}

}  // namespace bayeschaos
