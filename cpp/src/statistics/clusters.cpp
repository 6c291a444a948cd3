#include "statistics/clusters.hpp"

#include "rows/sites.hpp"
#include "support/dense.hpp"
#include "support/order.hpp"

namespace bayeschaos {

// The reach is the usual distance from a new point to the nearest run. A run is crowded if several
// others are within half of that, where an even design has less than one.
std::vector<Index> clusters_of(const Inputs& inputs, const PointsRef& x) {
  constexpr Index most_runs = 3000;
  constexpr Index crowd = 5;
  std::vector<Index> clusters = natural_order(x.rows());
  if (x.rows() <= crowd || x.rows() > most_runs) return clusters;
  const auto places_of = [&](const PointsRef& points) -> Matrix {
    return noise_places(inputs, points)(Eigen::indexing::all, Eigen::seqN(0, inputs.size(), 2));
  };
  const Matrix places = places_of(x);
  const auto squares_from = [&](const Eigen::RowVectorXd& place) {
    return dense::row_squares(places.rowwise() - place);
  };
  const Matrix fresh = places_of(inputs.sample(101));
  const double reach = order_statistic(
      Vector::NullaryExpr(fresh.rows(),
                          [&](Index k) { return squares_from(fresh.row(k)).minCoeff(); }),
      0.5);
  const Vector neighbours = Vector::NullaryExpr(x.rows(), [&](Index k) {
    return static_cast<double>((squares_from(places.row(k)).array() < reach / 4).count() - 1);
  });
  std::vector<bool> taken(x.rows());
  for (const Index centre : falling_order(neighbours)) {
    if (neighbours[centre] < crowd) break;
    if (taken[centre]) continue;
    const Vector squares = squares_from(places.row(centre));
    for (Index k = 0; k < x.rows(); ++k) {
      if (taken[k] || squares[k] >= reach) continue;
      taken[k] = true;
      clusters[k] = centre;
    }
  }
  return clusters;
}

}  // namespace bayeschaos
