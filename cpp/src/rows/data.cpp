#include "rows/data.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include "rows/readings.hpp"
#include "rows/responses.hpp"
#include "support/dense.hpp"
#include "support/message.hpp"

namespace bayeschaos {
namespace {

std::vector<double> key_of(const Functional& functional) {
  std::vector<double> key;
  for (const Functional::Part& part : functional.parts) {
    key.push_back(part.weight);
    for (const Action& action : part.actions)
      key.insert(key.end(), {static_cast<double>(action.kind), static_cast<double>(action.order),
                             action.from, action.to});
  }
  return key;
}

Points all_points(const Sites& sites, const std::vector<Observation>& observations) {
  std::vector<double> flat(sites.x.data(), sites.x.data() + sites.x.size());
  for (const Observation& observation : observations) {
    if (!is_value(observation.functional)) continue;
    for (const Action& action : observation.functional.parts[0].actions)
      flat.push_back(action.from);
  }
  return Points::Map(flat.data(), static_cast<Index>(flat.size()) / sites.x.cols(), sites.x.cols());
}

}  // namespace

void Censored::append(const Censored& more, Index first) {
  for (const Index row : more.rows) rows.push_back(first + row);
  sides.insert(sides.end(), more.sides.begin(), more.sides.end());
}

Data::Data(const Inputs& inputs, Sites given, const std::vector<Observation>& observations)
    : sites(std::move(given)), rows(inputs, all_points(sites, observations)) {
  const Index size = sites.size() + slopes() + static_cast<Index>(observations.size());
  seen = {Matrix(size, sites.y.cols()), Vector::Zero(size), sites.pure_error.deviations,
          sites.pure_error.means};
  seen.values.topRows(sites.size()) = sites.y;
  seen.known_variance.head(sites.size()) = sites.known_variance;
  for (Index site = 0; site < sites.censored.size(); ++site) {
    if (sites.censored[site] != 0) censored.append({{site}, {sites.censored[site]}}, 0);
  }
  for (Index site = 0; site < sites.slopes.rows(); ++site) {
    for (Index i = 0; i < inputs.size(); ++i) {
      if (std::isnan(sites.slopes(site, i))) continue;
      seen.values(rows.size(), 0) = sites.slopes(site, i);
      rows.add_slope(site, i);
    }
  }
  Index next_value = sites.size();
  for (const Observation& observation : observations) {
    const bool value = is_value(observation.functional);
    const Index row = value ? next_value++ : rows.size();
    if (!value) rows.add(observation.functional);
    seen.values(row, 0) = observation.value;
    seen.known_variance[row] = observation.std * observation.std;
  }
}

// Repeats share their remainder, which would average away if they were kept apart.
ObservationSet::ObservationSet(const Problem& problem, Index output) {
  std::map<std::vector<double>, Observation> merged;
  for (std::size_t k = 0; k < problem.options.observations.size(); ++k) {
    const Observation& given = problem.options.observations[k];
    if (given.output != output) continue;
    const double size = typical_size(problem.inputs, given.functional);
    Observation next{given.functional, given.value / size, given.std / size};
    for (Functional::Part& part : next.functional.parts) part.weight /= size;
    const auto [place, added] = merged.try_emplace(key_of(next.functional), next);
    if (added) continue;
    Observation& old = place->second;
    const double both = std::hypot(old.std, next.std);
    require(both > 0 || std::abs(old.value - next.value) <= 1e-9 * std::abs(old.value),
            "observation ", k,
            " repeats an earlier one with another value, but both are exact; give their std");
    if (both == 0) continue;
    old.value += std::pow(old.std / both, 2) * (next.value - old.value);
    old.std *= next.std / both;
  }
  for (auto& entry : merged)
    (is_value(entry.second.functional) ? values : others).push_back(std::move(entry.second));
}

std::vector<Observation> ObservationSet::all() const {
  std::vector<Observation> both = values;
  both.insert(both.end(), others.begin(), others.end());
  return both;
}

bool ObservationSet::can_wait(const Sites& sites) const {
  constexpr Index least_rows = 8;
  const Index direct = sites.size() + sites.slope_count() + static_cast<Index>(values.size());
  if (others.empty()) return true;
  if (sites.size() < 4 || direct < std::max(least_rows, static_cast<Index>(others.size())))
    return false;
  Index averages = 0;
  Index parts = 0;
  for (const Observation& observation : others) {
    for (const Functional::Part& part : observation.functional.parts) {
      if (total_order(part) > Readings::max_order) return false;
      averages += is_average(part) ? 1 : 0;
      parts += static_cast<Index>(std::exp2(total_order(part)));
    }
  }
  return averages <= 32 && parts <= 1000;
}

}  // namespace bayeschaos
