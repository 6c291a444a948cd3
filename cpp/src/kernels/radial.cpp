#include "kernels/radial.hpp"

#include "basis/bumps.hpp"

namespace bayeschaos {
namespace {

// One over the length of each input; 0 for one that takes no part.
Vector precisions_of(const Radial& shape, Index inputs) {
  Vector precisions = Vector::Zero(inputs);
  precisions(shape.inputs) = shape.lengths.cwiseInverse();
  return precisions;
}

// Entries `order` and `order` + 1 of the profile.
void fill_profile(const Radial& shape, double variance, int order, const Matrix& left,
                  const Matrix& right, Index reach, Matrix& first, Matrix* second) {
  std::array<double, 3> weights{};
  for (std::size_t k = 0; k < weights.size(); ++k)
    weights[k] = variance * shape.weights[k] * std::pow(bump_precisions[k], order);
  for (Matrix* out : {&first, second}) {
    if (out != nullptr && (out->rows() != left.rows() || out->cols() != right.rows()))
      out->setZero(left.rows(), right.rows());
  }
  simd::kernels().bumps(
      {left.data(), left.rows(), right.data(), right.rows(), left.cols(), weights.data()}, reach,
      dense::target(first), second != nullptr ? second->data() : nullptr);
}

}  // namespace

Matrix radial_cross_covariance(const Radial& shape, double variance, const Matrix& t,
                               const Rows& rows) {
  const Vector precisions = precisions_of(shape, t.cols());
  const Matrix left = t * precisions.asDiagonal();
  const Matrix right = rows.t * precisions.asDiagonal();
  Matrix values;
  Matrix falls;
  fill_profile(shape, variance, 0, left, right, right.rows(), values,
               rows.values_only() ? nullptr : &falls);
  if (rows.values_only()) return values;
  Matrix out = Matrix::Zero(t.rows(), rows.size());
  for (Index row = 0; row < rows.size(); ++row) {
    const Index point = rows.place[row];
    const Index i = rows.input[row];
    if (i == Rows::value) out.col(row) = values.col(point);
    if (i >= 0)
      out.col(row) =
          precisions[i] * falls.col(point).array() * (left.col(i).array() - right(point, i));
  }
  return out;
}

// A slope brings down the factor -(its own point - the other) / length^2, and takes the next entry
// of the profile. `factor` is the product of those, and `order` their number. Two slopes in one
// input also have the term profile[1] / length^2, whose factor is `same`.
template <class Visit>
void RadialCovariance::for_each_entry(const Visit& visit) const {
  for (Index column = 0; column < rows_.size(); ++column) {
    const Index j = rows_.input[column];
    const Index b = rows_.place[column];
    for (Index row = column; row < rows_.size() && j != Rows::other; ++row) {
      const Index i = rows_.input[row];
      const Index a = rows_.place[row];
      if (i == Rows::other) continue;
      const double first = i >= 0 ? precisions_[i] * (scaled_(b, i) - scaled_(a, i)) : 1;
      const double second = j >= 0 ? precisions_[j] * (scaled_(a, j) - scaled_(b, j)) : 1;
      visit(row, column, (i >= 0 ? 1 : 0) + (j >= 0 ? 1 : 0), first * second,
            i >= 0 && i == j ? precisions_[i] * precisions_[i] : 0);
    }
  }
}

void RadialCovariance::evaluate(const Radial& shape, double variance, Matrix& out) {
  inputs_ = shape.inputs;
  precisions_ = precisions_of(shape, rows_.t.cols());
  scaled_ = rows_.t * precisions_.asDiagonal();
  if (rows_.values_only()) {
    fill_profile(shape, variance, 0, scaled_, scaled_, 0, out, &profile_[1]);
    return;
  }
  for (const int order : {0, 2})
    fill_profile(shape, variance, order, scaled_, scaled_, scaled_.rows(), profile_[order],
                 &profile_[order + 1]);
  out.setZero(rows_.size(), rows_.size());
  for_each_entry([&](Index row, Index column, int order, double factor, double same) {
    const Index a = rows_.place[row];
    const Index b = rows_.place[column];
    out(row, column) = factor * profile_[order](a, b) + same * profile_[1](a, b);
  });
}

Vector RadialCovariance::gradient(const Matrix& adjoint) const {
  Vector by = Vector::Zero(scaled_.cols());
  // The gradient in -r^2 / 2 between points.
  const Index points = scaled_.rows();
  Matrix by_distance = Matrix::Zero(points, points);
  if (rows_.values_only()) {
    for (Index j = 0; j < points; ++j)
      simd::kernels().add_entrywise(&by_distance(j, j), &adjoint(j, j), &profile_[1](j, j),
                                    points - j);
  } else {
    for_each_entry([&](Index row, Index column, int order, double factor, double same) {
      const Index a = rows_.place[row];
      const Index b = rows_.place[column];
      const double weight = adjoint(row, column);
      by_distance(a, b) += weight * (factor * profile_[order + 1](a, b) + same * profile_[2](a, b));
      const double own = weight * factor * profile_[order](a, b);
      if (const Index i = rows_.input[row]; i >= 0)
        by[i] -= 2 * (own + weight * same * profile_[1](a, b));
      if (const Index j = rows_.input[column]; j >= 0) by[j] -= 2 * own;
    });
  }
  by_distance.diagonal().setZero();
  // The sum over pairs of that times the square of their difference in each input.
  const Vector ones = Vector::Ones(points);
  const Vector sums =
      dense::product(by_distance, ones) + dense::product(ones.transpose(), by_distance).transpose();
  by += (scaled_.array() * (scaled_.array().colwise() * sums.array() -
                            2 * dense::product(by_distance, scaled_).array()))
            .colwise()
            .sum()
            .matrix()
            .transpose();
  return by(inputs_);
}

}  // namespace bayeschaos
