#include "quadrature/smolyak.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <map>

#include "support/message.hpp"

namespace bayeschaos::quadrature {
namespace {

void require_size(double nodes, Index inputs) {
  const Index most = std::min(Grid::max_nodes, Grid::max_values / inputs);
  require(nodes <= static_cast<double>(most), "the grid would have more than the limit of ", most,
          " nodes for ", inputs, " inputs; lower its size or level");
}

int capped(const Law& law, int size) {
  return law.atoms() > 0 ? static_cast<int>(std::min<Index>(size, law.atoms())) : size;
}

// Up to the level that the budget allows, or at which the rule is the whole of a discrete law.
std::vector<int> level_sizes(const Law& law, Family family, double top_level) {
  std::vector<int> sizes{1};
  for (int level = 1; level <= top_level && sizes.back() != law.atoms(); ++level) {
    require(family != Family::clenshaw_curtis || level <= 11,
            "the Clenshaw-Curtis rule stops at level 11");
    sizes.push_back(capped(law, family == Family::gauss ? level + 1
                                : family == Family::clenshaw_curtis
                                    ? static_cast<int>(std::exp2(level)) + 1
                                    : 2 * level + 1));
  }
  return sizes;
}

// Calls `visit` with every set of levels within the budget.
void for_each_levels(const TensorSum& combination, const Vector& costs, double budget,
                     const std::function<void(const std::vector<Factor>&)>& visit) {
  std::vector<Factor> levels;
  const std::function<void(int, double)> extend = [&](int first, double left) {
    visit(levels);
    for (int input = first; input < costs.size() && left >= 1; ++input) {
      const auto top = static_cast<int>(combination.sizes[input].size()) - 1;
      for (int level = 1; level <= top && level * costs[input] <= left; ++level) {
        levels.push_back({input, level});
        extend(input + 1, left - level * costs[input]);
        levels.pop_back();
      }
    }
  };
  extend(0, budget);
}

// A grid is the sum over its levels k of the product of (rule k[i] less rule k[i] - 1).
void add_differences(const std::vector<Factor>& levels,
                     std::map<std::vector<Factor>, double>& coefficients) {
  for (std::size_t lowered = 0; lowered < std::size_t{1} << levels.size(); ++lowered) {
    std::vector<Factor> corner;
    double sign = 1;
    for (std::size_t k = 0; k < levels.size(); ++k) {
      const int drop = static_cast<int>((lowered >> k) & 1U);
      if (levels[k].degree > drop) corner.push_back({levels[k].input, levels[k].degree - drop});
      sign *= 1 - 2 * drop;
    }
    coefficients[corner] += sign;
  }
}

}  // namespace

TensorSum tensor_combination(const Inputs& inputs, const std::vector<int>& sizes) {
  require(static_cast<Index>(sizes.size()) == inputs.size(), "there are ", sizes.size(),
          " sizes for ", inputs.size(), " inputs");
  TensorSum combination{{}, {{{}, 1}}};
  double nodes = 1;
  for (int input = 0; input < inputs.size(); ++input) {
    require(sizes[input] > 0, "a rule needs 1 or more nodes, not ", sizes[input]);
    combination.sizes.push_back({1, capped(inputs.law(input), sizes[input])});
    combination.summands[0].levels.push_back({input, 1});
    nodes *= combination.sizes.back()[1];
  }
  require_size(nodes, inputs.size());
  return combination;
}

TensorSum smolyak_combination(const Inputs& inputs, int level, Family family,
                              const Vector& importance) {
  require(level >= 0 && level <= 100, "the level must be from 0 to 100, not ", level);
  const Vector given = importance.size() > 0 ? importance : Vector::Ones(inputs.size());
  require(given.size() == inputs.size() && given.allFinite() && given.minCoeff() >= 0 &&
              given.maxCoeff() > 0,
          "importance needs a number for each input, none negative and not all zero");
  const Vector costs = given.maxCoeff() * given.cwiseInverse();
  const double budget = level * (1 + 1e-12);
  TensorSum combination;
  for (Index i = 0; i < inputs.size(); ++i)
    combination.sizes.push_back(level_sizes(inputs.law(i), family, budget / costs[i]));

  // Exact for nested rules; for the others, before any node is merged.
  const bool nested = family == Family::clenshaw_curtis || family == Family::leja;
  double nodes = 0;
  for_each_levels(combination, costs, budget, [&](const std::vector<Factor>& levels) {
    double added = 1;
    for (const auto [input, k] : levels)
      added *= combination.sizes[input][k] - (nested ? combination.sizes[input][k - 1] : 0);
    require_size(nodes += added, inputs.size());
  });

  std::map<std::vector<Factor>, double> coefficients;
  for_each_levels(combination, costs, budget, [&](const std::vector<Factor>& levels) {
    add_differences(levels, coefficients);
  });
  for (const auto& [levels, coefficient] : coefficients) {
    if (coefficient != 0) combination.summands.push_back({levels, coefficient});
  }
  return combination;
}

}  // namespace bayeschaos::quadrature
