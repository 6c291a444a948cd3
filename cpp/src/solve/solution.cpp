#include "solve/solution.hpp"

#include <algorithm>

namespace bayeschaos {

std::shared_ptr<const Solution> solve(std::vector<Given> outputs, bool given,
                                      const Execution& execution) {
  // Past this many rows their covariance is too large to keep, and the leading terms stand in for
  // it.
  constexpr Index most_rows = 3000;
  constexpr Index most_parts = 6000;
  auto system = std::make_unique<System>(std::move(outputs));
  system->censor(execution);
  const Rows& rows = system->chain.onwards[0];
  const double floor = given ? 0 : dense::rounding_floor(std::min(rows.size(), most_rows));
  if (!system->exact.empty() && rows.size() <= most_rows && rows.parts() <= most_parts)
    return solve_by_rows(std::move(system), floor, execution);
  const bool in_blocks = rows.size() > most_rows && rows.values_only() &&
                         system->outputs.size() == 1 && !system->outputs[0].rows->inherited;
  // A term is worth its place if all the rows together can show it.
  const double least = 1e-3 / system->variances.cwiseMax(1e-14).cwiseInverse().sum();
  system->list({in_blocks ? 2400 : 1500, rows.values_only() ? least : 0}, false);
  if (in_blocks) return solve_in_blocks(std::move(system), floor, execution);

  return solve_by_features(std::move(system), floor, execution);
}

}  // namespace bayeschaos
