#include "laws/joint_sample.hpp"

#include <algorithm>
#include <utility>

#include "support/message.hpp"
#include "support/normal.hpp"
#include "support/order.hpp"

namespace bayeschaos {
namespace {

// Halves the rows along the input in which they spread most, until each cell is to give one.
void pick_from_cells(const Matrix& scores, std::vector<Index> rows, Index count, Random& random,
                     std::vector<Index>& picked) {
  const auto size = static_cast<Index>(rows.size());
  if (count == 1) {
    picked.push_back(rows[random.below(size)]);
    return;
  }
  const Matrix own = scores(rows, Eigen::indexing::all);
  Index widest = 0;
  (own.rowwise() - own.colwise().mean()).colwise().squaredNorm().maxCoeff(&widest);
  const auto middle = rows.begin() + size * (count / 2) / count;
  std::sort(rows.begin(), rows.end(), [&](Index a, Index b) {
    return std::pair(scores(a, widest), a) < std::pair(scores(b, widest), b);
  });
  pick_from_cells(scores, {rows.begin(), middle}, count / 2, random, picked);
  pick_from_cells(scores, {middle, rows.end()}, count - count / 2, random, picked);
}

}  // namespace

JointSample::JointSample(const Inputs& margins, Points points)
    : x(std::move(points)), scores(x.rows(), x.cols()) {
  const Index count = x.rows();
  require(count >= 20 && count > x.cols() && count <= 200'000, "there are ", count,
          " samples; there must be from 20 to 200000, and more than there are inputs");
  require(x.cols() <= Inputs::max_dependent_size, "there are ", x.cols(),
          " inputs; from samples the limit is ", Inputs::max_dependent_size);
  margins.check(x);
  for (Index i = 0; i < x.cols(); ++i) {
    const Vector rising = x.col(i)(ranked_.emplace_back(falling_order(-x.col(i))));
    scores.col(i) = x.col(i).unaryExpr([&](double value) {
      const auto [first, end] = std::equal_range(rising.begin(), rising.end(), value);
      const Index twice = (first - rising.begin()) + (end - rising.begin());
      return normal_quantile(static_cast<double>(twice) / static_cast<double>(2 * count));
    });
  }
}

// The second column moves the rank a little, and the ends reflect it, which keeps every row's
// chance.
std::vector<Index> JointSample::rows_at(Index input, const Matrix& normals) const {
  std::vector<Index> rows(normals.rows());
  for (Index k = 0; k < normals.rows(); ++k) {
    const double shift = normals.cols() > 1 ? 0.06 * (normal_cdf(normals(k, 1)) - 0.5) : 0;
    const double share = 1 - std::abs(1 - std::abs(normal_cdf(normals(k, 0)) + shift));
    rows[k] = ranked_[input][std::min(static_cast<Index>(share * static_cast<double>(x.rows())),
                                      x.rows() - 1)];
  }
  return rows;
}

std::vector<Index> JointSample::spread(Index count, Seed seed) const {
  Random random(seed, Stream::design);
  std::vector<Index> picked;
  for (Index left = count; left > 0; left -= x.rows()) {
    if (left < x.rows())
      pick_from_cells(scores, ranked_[0], left, random, picked);
    else
      picked.insert(picked.end(), ranked_[0].begin(), ranked_[0].end());
  }
  std::vector<Index> shuffled = random.permutation(count);
  for (Index& row : shuffled) row = picked[row];
  return shuffled;
}

}  // namespace bayeschaos
