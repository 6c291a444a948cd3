#include "decisions/region.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "laws/shape.hpp"
#include "support/dense.hpp"

namespace bayeschaos {

Region::Region(Inputs inputs, double reach)
    : inputs_(std::move(inputs)), reach_(reach), root_(dense::cholesky_of(inputs_.correlation())) {
  using Kind = LawDefinition::Kind;
  double scored = 0;
  for (Index i = 0; i < inputs_.size(); ++i) {
    const Law& law = inputs_.law(i);
    const bool alone = (inputs_.correlation().col(i).array() != 0).count() == 1;
    const bool even =
        law.definition().kind <= Kind::log_uniform || (law.atoms() > 0 && law.atoms() <= 100);
    flat_.push_back(alone && even);
    scored += flat_.back() ? 0 : 1;
  }
  // Fisher's approximation to a quantile of chi-squared.
  radius_ = std::max(reach, std::sqrt(std::max(scored - 0.5, 0.0)) + reach / std::sqrt(2.0));
}

Points Region::place(const Points& box) const {
  Points x(box.rows(), box.cols());
  Vector z(box.cols());
  for (Index row = 0; row < box.rows(); ++row) {
    for (Index i = 0; i < z.size(); ++i) z[i] = flat_[i] ? 0 : reach_ * box(row, i);
    if (z.norm() > radius_) z *= radius_ / z.norm();
    if (inputs_.dependent()) z = Vector(root_.lazyProduct(z));
    for (Index i = 0; i < z.size(); ++i) {
      const double v = std::clamp(box(row, i), -1.0, 1.0);
      x(row, i) = flat_[i] ? inputs_.law(i).shape().quantile({(1 + v) / 2, (1 - v) / 2})
                           : inputs_.law(i).from_score(z[i]);
    }
  }
  return x;
}

Points Region::box(const Points& x) const {
  Matrix z(x.rows(), x.cols());
  Points out(x.rows(), x.cols());
  for (Index i = 0; i < x.cols(); ++i) {
    const Shape& shape = inputs_.law(i).shape();
    for (Index row = 0; row < x.rows(); ++row) {
      // The middle of an atom's step.
      const Tails at = shape.tails(x(row, i));
      const Tails before = shape.tails(std::nextafter(x(row, i), -HUGE_VAL));
      out(row, i) = at.below + before.below - 1;
      z(row, i) = std::clamp(
          Tails{(at.below + before.below) / 2, (at.above + before.above) / 2}.score(), -8.0, 8.0);
    }
  }
  dense::forward_solve_rows(z, root_);
  for (Index i = 0; i < x.cols(); ++i) {
    if (!flat_[i]) out.col(i) = z.col(i) / reach_;
  }
  return out.cwiseMax(-1).cwiseMin(1);
}

Points Region::spread(Index count, Random& random) const {
  Points box(count, inputs_.size());
  for (Index row = 0; row < count; ++row) {
    const double widening = row % 4 == 3 ? 1.6 : 1;
    for (Index i = 0; i < box.cols(); ++i)
      box(row, i) = widening * (flat_[i] ? 2 * random.uniform() - 1 : random.normal() / reach_);
  }
  return box.cwiseMax(-1).cwiseMin(1);
}

Points Region::around(const Points& centres, Index count, Random& random) const {
  Points box(centres.rows() > 0 ? count : 0, inputs_.size());
  for (Index row = 0; row < box.rows(); ++row)
    box.row(row) = centres.row(row % centres.rows()) +
                   0.3 * std::pow(0.003, random.uniform()) * random.normals(1, box.cols());
  return box.cwiseMax(-1).cwiseMin(1);
}

// The map from the box is cheap and has kinks, so it is differenced, and `rough` with it.
Mode Region::minimise(const Objective& smooth, const std::function<Vector(const Points&)>& rough,
                      const Vector& start, StopRule stop, const Minimiser& minimiser) const {
  const Index size = inputs_.size();
  const Objective in_box = [&](const Vector& v, Vector& gradient) {
    const Vector steps = (v.array() > 0).select(Vector::Constant(size, -1e-7), 1e-7);
    Points near = v.transpose().replicate(size + 1, 1);
    near.bottomRows(size).diagonal() += steps;
    const Points x = place(near);
    Vector by_x(size);
    const double value = smooth(x.row(0), by_x);
    Vector changes = (x.bottomRows(size).rowwise() - x.row(0)).lazyProduct(by_x);
    const Vector others = rough ? rough(x) : Vector::Zero(size + 1);
    changes.array() += others.tail(size).array() - others[0];
    gradient = changes.cwiseQuotient(steps);
    if (!gradient.allFinite()) gradient.setZero();
    return value + others[0];
  };
  return find_mode(in_box, start, stop, minimiser);
}

}  // namespace bayeschaos
