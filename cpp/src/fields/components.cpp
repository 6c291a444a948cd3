#include "fields/components.hpp"

#include "support/dense.hpp"
#include "support/order.hpp"

namespace bayeschaos {

// The eigenvectors are of the smaller Gram matrix. If both are large, the runs are first projected
// onto the span of a few hundred of them.
Components::Components(const Matrix& centred, const Vector& weights, Index most,
                       double negligible) {
  constexpr Index largest = 400;
  const auto runs = static_cast<double>(centred.rows());
  Matrix values = centred * (weights / std::sqrt(runs)).asDiagonal();
  left = values.squaredNorm();
  const double rounding = 1e-14 * left;
  if (std::min(values.rows(), values.cols()) > largest) {
    const Matrix some = values(thin(values.rows(), largest), Eigen::indexing::all).transpose();
    const Matrix span = Components(some, Vector::Ones(largest), largest).scores;
    values = dense::product(values, span) / std::sqrt(span.rows());
  }
  const bool by_runs = values.rows() <= values.cols();
  Matrix gram = Matrix::Zero(by_runs ? values.rows() : values.cols(),
                             by_runs ? values.rows() : values.cols());
  dense::add_gram(gram, 1, by_runs ? dense::View(values) : dense::View(values.transpose()));
  const dense::Eigenpairs pairs = dense::eigenpairs(gram);
  Index count = 0;
  while (count < std::min(most, gram.rows()) && pairs.values[count] > rounding && left > negligible)
    left -= pairs.values[count++];
  left = std::max(left, 0.0);
  variances = pairs.values.head(count);
  scores = pairs.vectors.leftCols(count);
  if (!by_runs) scores = dense::product(values, scores);
  // The sign is that of the third moment, which does not depend on the order of the runs.
  for (auto score : scores.colwise())
    score *= std::copysign(std::sqrt(runs) / score.norm(), score.array().cube().sum());
}

}  // namespace bayeschaos
