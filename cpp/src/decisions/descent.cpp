#include "decisions/descent.hpp"

#include <algorithm>
#include <cmath>

#include "support/dense.hpp"
#include "support/order.hpp"

namespace bayeschaos {

Points Neighbourhood::spread(Index count, Random& random) const {
  const Points steps = radius / std::sqrt(2 * centre.size()) * random.normals(count, centre.size());
  return (steps.rowwise() + centre).cwiseMax(-1).cwiseMin(1);
}

Vector Neighbourhood::wall(const Points& box) const {
  const Eigen::ArrayXd distances = dense::row_squares(box.rowwise() - centre).cwiseSqrt();
  return 200 * (distances / radius - 1).max(0.0).square();
}

Descent::Descent(const Points& runs, const Vector& values) {
  const Index size = runs.cols();
  if (size < 4 || runs.rows() <= size + 1) return;
  const double diagonal = std::sqrt(size);
  const std::vector<Index> order = falling_order(-values);
  const auto distances = [&](Index run) -> Vector {
    return dense::row_squares(runs.rowwise() - runs.row(run)).cwiseSqrt();
  };
  const auto around = [&](Index run) {
    Vector sorted = distances(run);
    std::sort(sorted.begin(), sorted.end());
    return Neighbourhood{runs.row(run), std::min(sorted[size + 1], 0.25 * diagonal),
                         values[run] - values[order[0]]};
  };
  const Neighbourhood first = around(order[0]);
  if (first.radius > 0.01) best_ = first;
  if (first.radius > 0.22 * diagonal) return;
  const Vector from_best = distances(order[0]);
  for (std::size_t k = 1; k < std::min<std::size_t>(order.size(), 300); ++k) {
    const Index run = order[k];
    const bool beaten =
        (distances(run).array() < 0.4 * diagonal && values.array() < values[run]).any();
    if (from_best[run] < 0.65 * diagonal || beaten) continue;
    if (const Neighbourhood other = around(run); other.radius > 0.1 * diagonal) {
      rival_ = other;
      return;
    }
  }
}

std::optional<Neighbourhood> Descent::at(Index turn) const {
  if (rival_) return turn % 6 == 0 ? std::nullopt : turn % 6 == 3 && best_ ? best_ : rival_;
  return turn % 3 == 0 ? std::nullopt : best_;
}

Points Descent::with_candidates(Points box, Random& random) const {
  for (const std::optional<Neighbourhood>& near : {best_, rival_}) {
    if (near) box = dense::stacked(box, near->spread(300, random));
  }
  return box;
}

}  // namespace bayeschaos
