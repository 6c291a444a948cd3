#include "kernels/slope_kernel.hpp"

#include "support/dense.hpp"

namespace bayeschaos {
namespace {

// Between every point and one. The arrays are (points, inputs).
struct PointPairs {
  PointPairs(const Spectrum& spectrum, const Matrix& table, Index point)
      : points(table.rows() / 2),
        by_value(Matrix::Zero(table.rows(), spectrum.layout.inputs())),
        by_slope(by_value),
        rest(points, by_value.cols()),
        interactions(Eigen::ArrayXd::Zero(points)) {
    for (Index i = 0; i < rest.cols(); ++i) {
      for (int n = spectrum.layout.first(i); n < spectrum.layout.first(i + 1); ++n) {
        dense::add_scaled(by_value.col(i), spectrum.factor[n] * table(point, n), table.col(n));
        dense::add_scaled(by_slope.col(i), spectrum.factor[n] * table(points + point, n),
                          table.col(n));
      }
    }
    Eigen::ArrayXd product = interactions;
    for (Index i = 0; i < rest.cols(); ++i) {
      rest.col(i) = product;
      interactions += spectrum.interaction * f().col(i) * product;
      product += f().col(i) * (1 + product);
    }
    product.setZero();
    for (Index i = rest.cols() - 1; i >= 0; --i) {
      rest.col(i) += product * (1 + rest.col(i));
      product += f().col(i) * (1 + product);
    }
    a = (spectrum.interaction * rest).rowwise() + spectrum.main.transpose().array();
    inverse = (1 + f() + 1e-100).inverse();
    left = p() * inverse;
    right = spectrum.interaction * (1 + rest) * q();
  }

  using Half = Eigen::ArrayWrapper<const Eigen::Block<const Matrix>>;
  Half f() const { return by_value.topRows(points).array(); }
  Half p() const { return by_value.bottomRows(points).array(); }
  Half q() const { return by_slope.topRows(points).array(); }
  Half r() const { return by_slope.bottomRows(points).array(); }

  Index points;
  Matrix by_value;  // f over p
  Matrix by_slope;  // q over r
  Eigen::ArrayXXd rest;
  Eigen::ArrayXd interactions;  // Their part in the covariance of the values.
  Eigen::ArrayXXd a;
  Eigen::ArrayXXd inverse;  // Of 1 + f.
  Eigen::ArrayXXd left;     // The two factors between slopes in different inputs.
  Eigen::ArrayXXd right;
};

}  // namespace

void slope_covariance(const Spectrum& spectrum, const Rows& rows, const Matrix& table,
                      Matrix& out) {
  if (out.rows() != rows.size() || out.cols() != rows.size()) out.setZero(rows.size(), rows.size());
  for (Index point = 0; point < rows.x.rows(); ++point) {
    const PointPairs at(spectrum, table, point);
    const Vector values =
        dense::product(at.by_value.topRows(at.points), spectrum.main) + at.interactions.matrix();
    for (Index column = 0; column < rows.size(); ++column) {
      if (rows.place[column] != point) continue;
      const Index j = rows.input[column];
      for (Index row = column; row < rows.size(); ++row) {
        const Index k = rows.place[row];
        const Index i = rows.input[row];
        if (i >= 0 && j >= 0)
          out(row, column) = i != j ? at.left(k, i) * at.right(k, j) : at.r()(k, i) * at.a(k, i);
        else if (i >= 0)
          out(row, column) = at.p()(k, i) * at.a(k, i);
        else
          out(row, column) = j >= 0 ? at.q()(k, j) * at.a(k, j) : values[k];
      }
    }
  }
}

SpectrumGradient slope_covariance_gradient(const Spectrum& spectrum, const Rows& rows,
                                           const Matrix& table, const Matrix& adjoint) {
  const FactorLayout& layout = spectrum.layout;
  SpectrumGradient gradient = Vector::Zero(layout.size() + layout.inputs() + 1);
  for (Index point = 0; point < rows.x.rows(); ++point) {
    const PointPairs at(spectrum, table, point);
    // The gradient in the values' covariance, in p a, q a and r a, and in the two factors.
    Eigen::ArrayXd by_values = Eigen::ArrayXd::Zero(at.points);
    Eigen::ArrayXXd by_pa = Eigen::ArrayXXd::Zero(at.points, layout.inputs());
    Eigen::ArrayXXd by_qa = by_pa;
    Eigen::ArrayXXd by_ra = by_pa;
    Eigen::ArrayXXd by_left = by_pa;
    Eigen::ArrayXXd by_right = by_pa;
    for (Index column = 0; column < rows.size(); ++column) {
      if (rows.place[column] != point) continue;
      const Index j = rows.input[column];
      for (Index row = column; row < rows.size(); ++row) {
        const Index k = rows.place[row];
        const Index i = rows.input[row];
        const double weight = adjoint(row, column);
        if (i >= 0 && j >= 0 && i != j) {
          by_left(k, i) += weight * at.right(k, j);
          by_right(k, j) += weight * at.left(k, i);
        } else if (i >= 0) {
          (j >= 0 ? by_ra : by_pa)(k, i) += weight;
        } else {
          (j >= 0 ? by_qa(k, j) : by_values[k]) += weight;
        }
      }
    }
    const Eigen::ArrayXXd by_a = by_pa * at.p() + by_qa * at.q() + by_ra * at.r();
    const Eigen::ArrayXXd others = spectrum.interaction * (1 + at.rest);
    // Each product over the other inputs changes in proportion to 1 + f[i].
    const Eigen::ArrayXXd by_log_others = by_a * others + by_right * at.right;
    const Eigen::ArrayXd by_log_all = by_log_others.rowwise().sum();
    Matrix by_value(table.rows(), layout.inputs());
    Matrix by_slope(table.rows(), layout.inputs());
    by_value.topRows(at.points) =
        at.a.colwise() * by_values -
        at.inverse * ((by_log_others + by_left * at.left).colwise() - by_log_all);
    by_value.bottomRows(at.points) = by_pa * at.a + by_left * at.inverse;
    by_slope.topRows(at.points) = by_qa * at.a + by_right * others;
    by_slope.bottomRows(at.points) = by_ra * at.a;
    for (Index i = 0; i < layout.inputs(); ++i) {
      for (int n = layout.first(i); n < layout.first(i + 1); ++n) {
        const auto along = [&](const Matrix& by) {
          return simd::kernels().dot(&by(0, i), &table(0, n), by.rows());
        };
        gradient[n] += spectrum.factor[n] * (table(point, n) * along(by_value) +
                                             table(at.points + point, n) * along(by_slope));
      }
      gradient[layout.size() + i] +=
          spectrum.main[i] * (by_a.col(i) + by_values * at.f().col(i)).sum();
    }
    gradient.tail(1)[0] += (spectrum.interaction * by_a * at.rest + by_right * at.right).sum() +
                           (by_values * at.interactions).sum();
  }
  return gradient;
}

}  // namespace bayeschaos
