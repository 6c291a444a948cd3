#include "fields/completion.hpp"

#include <Eigen/Cholesky>
#include <algorithm>
#include <vector>

#include "fields/components.hpp"
#include "support/dense.hpp"

namespace bayeschaos {
namespace {

// Ridge regression of each column's known cells. Columns with the same gaps share a factorisation.
void regress_columns(Matrix& values, const Mask& known, const Matrix& features, double ridge) {
  Matrix gram = dense::product(features.transpose(), features);
  gram.diagonal().array() += ridge;
  values.array() *= known.cast<double>();
  const Matrix sums = dense::product(features.transpose(), values);
  for (Index first = 0, end = 1; first < values.cols(); first = end++) {
    while (end < values.cols() && (known.col(end) == known.col(first)).all()) ++end;
    std::vector<Index> gaps;
    for (Index run = 0; run < values.rows(); ++run) {
      if (!known(run, first)) gaps.push_back(run);
    }
    if (gaps.empty() || !known.col(first).any()) continue;
    const Matrix theirs = features(gaps, Eigen::indexing::all);
    const Eigen::LDLT<Matrix> factor(gram - dense::product(theirs.transpose(), theirs));
    const Matrix weights = factor.solve(sums.middleCols(first, end - first));
    values(gaps, Eigen::seq(first, end - 1)) = dense::product(theirs, weights);
  }
}

// Past all the runs, each goes on straight.
void continue_ends(Matrix& steps, const Eigen::Array<bool, 1, Eigen::Dynamic>& seen) {
  Index first = 0;
  Index last = seen.size() - 1;
  while (first < last && !seen[first]) ++first;
  while (last > first && !seen[last]) --last;
  for (Index k = 0; k < seen.size(); ++k) steps.col(k) = steps.col(std::clamp(k, first, last));
}

// Each gap is the sum of the steps from the cell before it, bent to meet the cell after it.
void sum_steps(Matrix& values, const Mask& known, const Matrix& steps, Index run) {
  const Index size = values.cols();
  for (Index first = 0, end = 1; first < size; first = end++) {
    if (known(run, first)) continue;
    while (end < size && !known(run, end)) ++end;
    if (first == 0) {
      for (Index k = end - 1; k >= 0 && end < size; --k)
        values(run, k) = values(run, k + 1) - steps(run, k);
      continue;
    }
    for (Index k = first; k < end; ++k) values(run, k) = values(run, k - 1) + steps(run, k - 1);
    if (end == size) continue;
    const double miss = values(run, end) - values(run, end - 1) - steps(run, end - 1);
    for (Index k = first; k < end; ++k)
      values(run, k) +=
          miss * static_cast<double>(k - first + 1) / static_cast<double>(end - first + 1);
  }
}

}  // namespace

// The ridge falls from round to round, or the errors of the first guess would become components
// that reproduce themselves. It stops at the variance that the components leave.
void complete(Matrix& values, const Mask& known, const Matrix& t, const Vector& weights,
              bool ordered) {
  if (known.all()) return;
  const Index runs = values.rows();
  const Index steps = values.cols() - 1;
  double ridge = 0.03;
  for (int settled = 0; settled < 2; ridge /= 8) {
    const Eigen::RowVectorXd mean = values.colwise().mean();
    const Components parts(values.rowwise() - mean, weights, std::min<Index>(runs / 2, 16));
    const double whole = std::max(parts.variances.sum() + parts.left, 1e-300);
    const double least = std::max(parts.left / whole, 1e-9);
    settled += ridge <= least ? 1 : 0;
    Matrix features(runs, 1 + parts.variances.size() + t.cols());
    features << Vector::Constant(runs, 3),
        parts.scores * (parts.variances / whole).cwiseSqrt().asDiagonal(), t / 30;
    if (ordered) {
      Matrix changes = values.rightCols(steps) - values.leftCols(steps);
      regress_columns(changes, known.rightCols(steps) && known.leftCols(steps), features,
                      std::max(ridge, least));
      continue_ends(changes, (known.rightCols(steps) && known.leftCols(steps)).colwise().any());
      for (Index run = 0; run < runs; ++run) sum_steps(values, known, changes, run);
    } else {
      Matrix centred = values.rowwise() - mean;
      regress_columns(centred, known, features, std::max(ridge, least));
      values = known.select(values, centred.rowwise() + mean);
    }
  }
}

}  // namespace bayeschaos
