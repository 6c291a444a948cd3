#include "inference/sites.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "laws/shape.hpp"

namespace bayeschaos {

Matrix Scatter::whitened(const Hyperparameters& hyper) const {
  return hyper.noise_at(places).array().rsqrt().matrix().asDiagonal() * deviations;
}

double Scatter::log_determinant(const Hyperparameters& hyper) const {
  return freedom.dot(hyper.noise_at(places).array().log().matrix());
}

Sites Sites::subset(const std::vector<Index>& chosen) const {
  return {x(chosen, Eigen::indexing::all),
          y(chosen, Eigen::indexing::all),
          known_variance(chosen),
          repeats(chosen),
          places(chosen, Eigen::indexing::all),
          scatter,
          slopes.size() > 0 ? slopes(chosen, Eigen::indexing::all) : slopes};
}

Sites Sites::mixed(const Matrix& combinations) const {
  Sites sites = *this;
  sites.y = dense::product(y, combinations);
  sites.scatter.deviations = dense::product(scatter.deviations, combinations);
  return sites;
}

// Gram-Schmidt on the runs, largest first.
Matrix Sites::principal_combinations() const {
  const Matrix values = dense::stacked(y, scatter.deviations);
  Matrix residual = values.transpose();
  const double least = 1e-24 * residual.squaredNorm();
  Matrix combinations = Matrix::Identity(values.cols(), std::min(values.rows(), values.cols()));
  Index count = 0;
  for (Index run = 0;
       count < combinations.cols() && residual.colwise().squaredNorm().maxCoeff(&run) > least;
       ++count) {
    const auto found = combinations.leftCols(count);
    const Vector direction =
        (residual.col(run) - found * Vector(found.transpose() * residual.col(run))).normalized();
    combinations.col(count) = direction;
    residual.noalias() -= direction * Eigen::RowVectorXd(direction.transpose() * residual);
  }
  return combinations.leftCols(std::max<Index>(count, 1));
}

Vector Sites::diagonal(const Hyperparameters& hyper) const {
  Vector variances = hyper.remainder + hyper.noise_at(places).array() / repeats.array() +
                     known_variance.array() / hyper.scale.value_or(1);
  for (const Index site : hyper.set_aside)
    variances[site] = std::min(1e20 * (1 + y.row(site).squaredNorm()), 1e300);
  return variances;
}

Matrix noise_places(const Inputs& inputs, const PointsRef& x) {
  Matrix places = Matrix::Zero(x.rows(), 2 * inputs.size());
  for (Index i = 0; i < inputs.size(); ++i) {
    if (inputs.law(i).atoms() == 1) continue;
    const Vector t = x.col(i).unaryExpr(
        [&](double value) { return uniform_bound * (2 * inputs.law(i).cdf(value) - 1); });
    places.middleCols(2 * i, 2) = Recurrence::legendre(2).table(t).rightCols(2);
  }
  return places;
}

void sort_sites(Sites& sites) {
  std::vector<Index> order(sites.size());
  std::iota(order.begin(), order.end(), 0);
  std::sort(order.begin(), order.end(), [&](Index a, Index b) {
    const Points& x = sites.x;
    return std::lexicographical_compare(x.row(a).begin(), x.row(a).end(), x.row(b).begin(),
                                        x.row(b).end());
  });
  sites = sites.subset(order);
}

void make_canonical(Sites& sites) {
  sort_sites(sites);
  const auto rounded = [](double value) { return canonical(value); };
  sites.slopes = sites.slopes.unaryExpr(rounded);
  sites.y = sites.y.unaryExpr(rounded);
  sites.scatter.deviations = sites.scatter.deviations.unaryExpr(rounded);
  sites.known_variance = sites.known_variance.cwiseSqrt().unaryExpr(rounded).cwiseAbs2();
}

}  // namespace bayeschaos
