#include "infer/start_law.hpp"

#include <cmath>

#include "support/dense.hpp"

namespace bayeschaos {

StartLaw::StartLaw(Index dimension, const Matrix& likely)
    : centres_(Matrix::Zero(1 + likely.rows(), dimension)),
      widths_(Matrix::Ones(1 + likely.rows(), dimension)) {
  const Eigen::RowVectorXd spreads =
      ((likely.rowwise() - likely.colwise().mean()).colwise().norm() / std::sqrt(likely.rows()))
          .cwiseMax(1e-9);
  centres_.bottomLeftCorner(likely.rows(), likely.cols()) = likely;
  // The spread may be that of one mode, or the distance between two.
  for (Index k = 0; k < likely.rows(); ++k)
    widths_.row(1 + k).head(likely.cols()) = (4 * std::pow(0.2, k % 4) * spreads).cwiseMin(1);
}

Matrix StartLaw::draw(Index count, Random& random) const {
  Matrix z = random.normals(count, centres_.cols());
  for (Index row = 1; row < count && centres_.rows() > 1; row += 2) {
    const Index part = 1 + random.below(centres_.rows() - 1);
    z.row(row) = centres_.row(part) + z.row(row).cwiseProduct(widths_.row(part));
  }
  return z;
}

Vector StartLaw::log_ratio(const Matrix& z) const {
  const Index others = centres_.rows() - 1;
  if (others == 0) return Vector::Zero(z.rows());
  Eigen::ArrayXd levels = -widths_.array().log().rowwise().sum() - std::log(2.0);
  levels.tail(others) -= std::log(others);
  Eigen::ArrayXXd logs = levels.transpose().replicate(z.rows(), 1);
  for (Index part = 0; part <= others; ++part) {
    for (Index k = 0; k < z.cols(); ++k)
      logs.col(part) -=
          (z.col(k).array() - centres_(part, k)).square() * (0.5 / std::pow(widths_(part, k), 2));
  }
  const Eigen::ArrayXd top = logs.rowwise().maxCoeff();
  return top + (logs.colwise() - top).max(-50.0).exp().rowwise().sum().log() +
         dense::row_squares(z).array() / 2;
}

}  // namespace bayeschaos
