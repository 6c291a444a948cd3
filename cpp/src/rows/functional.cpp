#include "bayeschaos/functional.hpp"

#include <algorithm>
#include <cmath>

#include "rows/responses.hpp"
#include "support/message.hpp"

namespace bayeschaos {
namespace {

void check_action(const Inputs& inputs, Index input, const Action& action) {
  const Law& law = inputs.law(input);
  const std::string& name = inputs.name(input);
  require(action.order >= 0 &&
              action.order <= (action.kind == Action::Kind::at ? Action::max_order : 0),
          "a derivative in '", name, "' is taken at a point, with an order of at most ",
          Action::max_order);
  if (action.kind == Action::Kind::over_law) return;
  try {
    inputs.check_value(0, input, action.from);
    inputs.check_value(0, input, action.to);
  } catch (const RowError& error) {
    throw std::invalid_argument(error.cause());
  }
  const bool range = action.kind == Action::Kind::over_range;
  require(range ? action.from < action.to : action.from == action.to, "the range of '", name,
          "' must rise, and is from ", action.from, " to ", action.to);
  require(has_slopes(law) || (!range && action.order == 0), "'", name, "' is ", law.description(),
          ", with too few values to differentiate or integrate in");
  require(action.order < 2 || stretch_of(law) != Stretch::score, "'", name,
          "' has a heavy tail, and allows only first derivatives");
}

}  // namespace

Functional Functional::value(const Vector& x) { return derivative(x, {}); }

Functional Functional::derivative(const Vector& x, const std::vector<Index>& inputs) {
  Part part{1, {}};
  for (const double value : x) part.actions.push_back(Action::at(value));
  for (const Index input : inputs) {
    require(input >= 0 && input < x.size(), "there is no input ", input, " among ", x.size());
    ++part.actions[input].order;
  }
  return {{part}};
}

Functional Functional::mean(Index inputs) { return {{{1, std::vector<Action>(inputs)}}}; }

Functional Functional::integral(const Vector& lower, const Vector& upper) {
  require(lower.size() == upper.size(), "a box has as many lower bounds as upper ones");
  Functional functional = value(lower);
  for (Index i = 0; i < lower.size(); ++i) {
    if (lower[i] == upper[i]) continue;
    functional.parts[0].actions[i] = Action::over_range(lower[i], upper[i]);
    functional.parts[0].weight *= upper[i] - lower[i];
  }
  return functional;
}

void Functional::check(const Inputs& inputs) const {
  require(static_cast<Index>(parts.size()) <= max_parts, "it is a sum of ", parts.size(),
          " parts, and the limit is ", max_parts);
  for (const Part& part : parts) {
    require(std::abs(part.weight) < 1e150, "a weight is ", part.weight);
    require(static_cast<Index>(part.actions.size()) == inputs.size(), "it is of ",
            part.actions.size(), " inputs, but there are ", inputs.size());
    for (Index i = 0; i < inputs.size(); ++i) check_action(inputs, i, part.actions[i]);
  }
  require(std::any_of(parts.begin(), parts.end(), [](const Part& p) { return p.weight != 0; }),
          "all its weights are zero");
}

Functional operator+(Functional a, const Functional& b) {
  a.parts.insert(a.parts.end(), b.parts.begin(), b.parts.end());
  return a;
}

Functional operator*(double factor, Functional functional) {
  for (Functional::Part& part : functional.parts) part.weight *= factor;
  return functional;
}

}  // namespace bayeschaos
