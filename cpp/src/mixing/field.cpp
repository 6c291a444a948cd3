#include "mixing/field.hpp"

#include "support/dense.hpp"

namespace bayeschaos {
namespace {

// A spread is read off this many standard deviations out, so that 95% intervals are right where
// the output is far from linear in the latent functions.
constexpr double spread_reach = 1.96;

// (nodes, points)
Matrix curves_of(const Field& field, const Matrix& latent) {
  if (field.scores() == 0) return field.shapes.replicate(1, latent.rows());
  Matrix curves = dense::product(field.shapes.rightCols(field.scores()),
                                 latent.rightCols(field.scores()).transpose());
  curves.colwise() += field.shapes.col(0);
  return curves;
}

// (points, outputs) From the curves at the outputs, (outputs, points).
Matrix in_own_units(const Field& field, Matrix curves, double deviate = 0) {
  for (auto curve : curves.colwise()) {
    if (field.logarithm) curve = curve.array().min(345.0).exp();
    curve = (curve + deviate * field.rest).cwiseMax(field.lowest).cwiseMin(field.highest);
  }
  return curves.transpose();
}

}  // namespace

Matrix Field::operator()(const Matrix& latent, double deviate) const {
  Matrix curves = curves_of(*this, latent);
  if (!alignment) return in_own_units(*this, std::move(curves), deviate);
  if (deviate != 0) curves.colwise() += deviate * blur;
  Matrix values(size(), latent.rows());
  for (Index k = 0; k < latent.rows(); ++k) {
    const Timing timing(*alignment, latent.row(k).head(timings()));
    values.col(k) = alignment->axis(curves.col(k).data(), timing.places(positions));
  }
  return in_own_units(*this, std::move(values), deviate);
}

// An error in the timing moves each output's place along the curve by a normal step.
Spread Field::spread(const Matrix& latent, const Matrix& std) const {
  const Matrix curves = curves_of(*this, latent);
  Matrix variances = Matrix::Zero(shapes.rows(), latent.rows());
  if (scores() > 0) {
    const Matrix squares =
        (error_shapes.size() > 0 ? error_shapes : shapes).rightCols(scores()).cwiseAbs2();
    variances = dense::product(squares, Matrix(std.rightCols(scores()).cwiseAbs2()).transpose());
  }
  if (alignment) variances.colwise() += blur.cwiseAbs2();
  Matrix value = alignment ? Matrix(size(), latent.rows()) : curves;
  Matrix below = alignment ? value : Matrix(variances.cwiseSqrt());
  Matrix above = below;
  for (Index k = 0; alignment && k < latent.rows(); ++k) {
    const Timing timing(*alignment, latent.row(k).head(timings()));
    const Vector places = timing.places(positions);
    const Vector steps =
        dense::row_squares(timing.slopes(positions) * std.row(k).head(timings()).asDiagonal())
            .cwiseSqrt();
    value.col(k) = alignment->axis(curves.col(k).data(), places);
    Eigen::ArrayXd least = Eigen::ArrayXd::Zero(size());
    Eigen::ArrayXd most = least;
    Eigen::ArrayXd variance = least;
    for (const double side : {-1.0, -0.5, 0.5, 1.0}) {
      const Vector moved = places + side * spread_reach * steps;
      const Eigen::ArrayXd change =
          (alignment->axis(curves.col(k).data(), moved) - value.col(k)) / spread_reach;
      least = least.min(change);
      most = most.max(change);
      if (std::abs(side) < 1)
        variance += alignment->axis(variances.col(k).data(), moved).array() / 2;
    }
    below.col(k) = (least.square() + variance.max(0.0)).sqrt();
    above.col(k) = (most.square() + variance.max(0.0)).sqrt();
  }
  const Matrix low = in_own_units(*this, value - spread_reach * below);
  const Matrix high = in_own_units(*this, value + spread_reach * above);
  value = in_own_units(*this, std::move(value));
  return {value, (value - low) / spread_reach, (high - value) / spread_reach};
}

Field Field::only(const std::vector<Index>& places) const {
  Field part{
      {},           first,          alone,           {},     logarithm, alignment, {}, one_quantity,
      rest(places), lowest(places), highest(places), bounds, doubted,   blur};
  for (const Index place : places) part.outputs.push_back(outputs[place]);
  part.shapes = alignment ? shapes : Matrix(shapes(places, Eigen::indexing::all));
  if (positions.size() > 0) part.positions = positions(places);
  return part;
}

}  // namespace bayeschaos
