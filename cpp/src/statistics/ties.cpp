#include "statistics/ties.hpp"

#include <algorithm>
#include <map>

#include "posterior/model.hpp"

namespace bayeschaos {

Ties::Ties(const Posterior& posterior, const Execution& execution) {
  for (Index i = 0; i < posterior.inputs().size(); ++i) {
    const Law& law = posterior.inputs().law(i);
    discrete_ =
        discrete_ || (law.atoms() > 1 && law.definition().kind != LawDefinition::Kind::empirical);
  }
  bool any = false;
  for (Index output = 0; output < posterior.outputs(); ++output) {
    const Range bounds = posterior.model().warps()[output].bounds;
    std::map<double, Index> counts;
    for (const double y : posterior.model().run_values(output)) ++counts[y];
    std::vector<double>& own = values_.emplace_back(1, -HUGE_VAL);
    for (const auto& [y, count] : counts) {
      if (count > 2 && y > bounds.lowest && y < bounds.highest &&
          !posterior.model().is_random(output))
        own.push_back(y);
    }
    any = any || own.size() > 1;
    own.push_back(HUGE_VAL);
  }
  errors_.setZero(posterior.outputs());
  if (!any) return;
  const Eigen::ArrayXXd residuals = posterior.leave_one_out(execution).residuals;
  errors_ = residuals.isNaN().select(0, residuals).square().colwise().mean().sqrt();
}

double Ties::moved(double threshold, Index output, double errors, double spread,
                   double side) const {
  const std::vector<double>& own = values_[output];
  const double passed = side > 0 ? *(std::upper_bound(own.begin(), own.end() - 1, threshold) - 1)
                                 : *std::lower_bound(own.begin() + 1, own.end(), threshold);
  return side * (std::max(side * threshold, side * passed + errors * errors_[output]) +
                 (discrete_ ? 1e-4 * spread : 0));
}

}  // namespace bayeschaos
