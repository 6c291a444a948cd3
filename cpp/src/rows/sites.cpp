#include "rows/sites.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "laws/shape.hpp"
#include "support/order.hpp"

namespace bayeschaos {

Sites Sites::subset(const std::vector<Index>& chosen) const {
  return {x(chosen, Eigen::indexing::all),
          y(chosen, Eigen::indexing::all),
          known_variance(chosen),
          repeats(chosen),
          places(chosen, Eigen::indexing::all),
          pure_error,
          slopes.size() > 0 ? slopes(chosen, Eigen::indexing::all) : slopes,
          censored(chosen)};
}

Matrix noise_places(const Inputs& inputs, const PointsRef& x) {
  Matrix places = Matrix::Zero(x.rows(), 2 * inputs.size());
  for (Index i = 0; i < inputs.size(); ++i) {
    if (inputs.law(i).atoms() == 1 || inputs.law(i).is_categorical()) continue;
    const Vector t = x.col(i).unaryExpr(
        [&](double value) { return uniform_bound * (2 * inputs.law(i).cdf(value) - 1); });
    places.middleCols(2 * i, 2) = Recurrence::legendre(2).table(t).rightCols(2);
  }
  return places;
}

std::vector<Index> Sites::sorted_order() const {
  std::vector<Index> order = natural_order(size());
  std::sort(order.begin(), order.end(), [&](Index a, Index b) {
    return std::lexicographical_compare(x.row(a).begin(), x.row(a).end(), x.row(b).begin(),
                                        x.row(b).end());
  });
  return order;
}

}  // namespace bayeschaos
