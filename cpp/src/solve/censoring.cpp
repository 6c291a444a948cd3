#include "solve/censoring.hpp"

#include "support/dense.hpp"
#include "support/inequalities.hpp"

namespace bayeschaos {

// With the censored rows last, the Cholesky factor holds their law given the others.
std::optional<StandIns> stand_ins_for(const Censored& censored, Matrix covariance,
                                      const Vector& values) {
  const Index size = values.size();
  const auto count = static_cast<Index>(censored.rows.size());
  std::vector<Index> order;
  for (Index row = 0; row < size; ++row) {
    if (!std::binary_search(censored.rows.begin(), censored.rows.end(), row)) order.push_back(row);
  }
  order.insert(order.end(), censored.rows.begin(), censored.rows.end());
  dense::mirror_lower(covariance);
  Matrix factor = covariance(order, order);
  factor.diagonal() *= 1 + dense::rounding_floor(size);
  if (!dense::cholesky(factor)) return std::nullopt;
  dense::clear_upper(factor);
  Matrix whitened = values(order).transpose();
  dense::forward_solve_rows(whitened, factor);
  const auto sides = Vector::Map(censored.sides.data(), count);
  const Matrix design = sides.asDiagonal() * factor.bottomRightCorner(count, count);
  const Inequalities beyond(design, -(design * whitened.rightCols(count).transpose()), 0);
  StandIns out{Vector::Zero(size), Vector::Zero(size), -beyond.log_ratio};
  out.shifts(censored.rows) = sides.cwiseProduct(beyond.values);
  out.variances(censored.rows) = beyond.variances;
  if (!std::isfinite(out.energy) || !out.shifts.allFinite()) return std::nullopt;
  return out;
}

}  // namespace bayeschaos
