#include <algorithm>
#include <cmath>
#include <utility>

#include "bayeschaos/quadrature.hpp"
#include "rows/summands.hpp"
#include "support/message.hpp"

namespace bayeschaos {
namespace {

// Every node is a summand, and the evidence costs their number squared.
constexpr double most_nodes = 700;

quadrature::Grid grid_for(const Inputs& averaged) {
  const auto size = static_cast<double>(averaged.size());
  if (const int each = std::min(static_cast<int>(std::pow(most_nodes, 1 / size)), 24); each >= 5)
    return quadrature::Grid::tensor(averaged, std::vector<int>(averaged.size(), each));
  // Level k has about (2 size)^k / k! nodes, and is exact to degree 2k + 1.
  const int level = 8 * size * size * size / 6 <= most_nodes ? 3
                    : 2 * size * size <= most_nodes          ? 2
                                                             : 1;
  return quadrature::Grid::sparse(averaged, level, quadrature::Family::gauss);
}

}  // namespace

std::vector<bool> entangled_inputs(const Coordinates& coordinates) {
  std::vector<bool> entangled(coordinates.inputs.size());
  for (const Combination& combination : coordinates.combinations) {
    for (Index i = 0; i < combination.weights.size(); ++i)
      entangled[i] = entangled[i] || combination.weights[i] != 0;
  }
  return entangled;
}

Functional separable(const Inputs& inputs, const Functional& functional,
                     const std::vector<bool>& entangled) {
  Functional out;
  for (const Functional::Part& part : functional.parts) {
    std::vector<Index> over_laws;
    for (Index i = 0; i < inputs.size(); ++i) {
      if (part.actions[i].kind == Action::Kind::over_law) over_laws.push_back(i);
    }
    require(!inputs.sampled() || over_laws.size() < 2,
            "an average over several inputs needs laws with a formula, not samples; for all of "
            "them, use the mean");
    Matrix correlation;
    if (inputs.dependent() && over_laws.size() > 1) {
      correlation = Matrix::Identity(inputs.size(), inputs.size());
      correlation(over_laws, over_laws) = inputs.correlation()(over_laws, over_laws);
    }
    std::vector<Index> chosen;
    std::vector<std::pair<std::string, Law>> laws;
    for (Index i = 0; i < inputs.size(); ++i) {
      const Action& action = part.actions[i];
      const bool correlated =
          correlation.size() > 0 && (correlation.col(i).array() != 0).count() > 1;
      if (action.kind == Action::Kind::at || !(entangled[i] || correlated)) continue;
      chosen.push_back(i);
      laws.emplace_back(inputs.name(i), action.kind == Action::Kind::over_law
                                            ? inputs.law(i)
                                            : Law::uniform(action.from, action.to));
    }
    if (chosen.empty()) {
      out.parts.push_back(part);
      continue;
    }
    if (correlation.size() > 0) correlation = Matrix(correlation(chosen, chosen));
    const quadrature::Grid grid = grid_for(Inputs(std::move(laws), correlation));
    for (Index node = 0; node < grid.nodes().rows(); ++node) {
      Functional::Part& point = out.parts.emplace_back(part);
      point.weight *= grid.weights()[node];
      for (Index k = 0; k < grid.nodes().cols(); ++k)
        point.actions[chosen[k]] = Action::at(grid.nodes()(node, k));
    }
    require(static_cast<Index>(out.parts.size()) <= Functional::max_parts,
            "a sum has too many averages over correlated inputs, or along a ridge: each takes ",
            grid.nodes().rows(), " points, and the limit is ", Functional::max_parts);
  }
  return out;
}

}  // namespace bayeschaos
