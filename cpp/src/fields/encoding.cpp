#include "fields/encoding.hpp"

#include <Eigen/Cholesky>

#include "fields/components.hpp"
#include "support/dense.hpp"

namespace bayeschaos {
namespace {

// The widest step between a run's columns that is no gap. A run may have a grid of its own.
Index widest_step(const std::vector<Index>& columns) {
  const auto count = static_cast<Index>(columns.size()) - 1;
  if (count == 0) return 1;
  const double usual = order_statistic(
      Vector::NullaryExpr(count, [&](Index k) { return columns[k + 1] - columns[k]; }), 0.5);
  return usual > 1 ? static_cast<Index>(6 * usual) : 1;
}

Eigen::RowVectorXd known_means(const Matrix& y) {
  const Eigen::ArrayXXd known = (!y.array().isNaN()).cast<double>();
  return y.array().isNaN().select(0, y.array()).colwise().sum() / known.colwise().sum().max(1.0);
}

// What the mean curve would lose, were it sampled as the runs were and resampled once more.
Vector blur_of(const FieldRuns& runs, const Field& field, const Matrix& timings) {
  const std::vector<Index> some = thin(runs.size(), 24);
  FieldRuns copies = runs.part(some, natural_order(runs.y.cols()));
  Field mean = field;
  mean.logarithm = false;
  mean.lowest.setConstant(-HUGE_VAL);
  mean.highest.setConstant(HUGE_VAL);
  copies.y = mean(timings(some, Eigen::indexing::all)) + 0 * copies.y;
  const Resampled again(copies, field.alignment, timings(some, Eigen::indexing::all));
  const Matrix losses = again.values.rowwise() - field.shapes.col(0).transpose();
  return known_means(again.known.select(losses, std::nan("")));
}

}  // namespace

Resampled::Resampled(const FieldRuns& runs, const std::optional<Alignment>& alignment,
                     const Matrix& timings)
    : values(runs.y), known(!runs.y.array().isNaN()), cells(known.cast<double>().colwise().sum()) {
  if (!alignment && known.all()) return;
  if (!runs.ordered()) {
    values = known.select(values, known_means(runs.y).replicate(runs.size(), 1));
    return;
  }
  const Vector& nodes = alignment ? alignment->axis.nodes() : runs.positions;
  values.resize(runs.size(), nodes.size());
  known.resize(runs.size(), nodes.size());
  cells.setZero(nodes.size());
  for (Index run = 0; run < runs.size(); ++run) {
    const std::vector<Index> columns = runs.known(run);
    if (columns.empty()) {
      values.row(run).setZero();
      known.row(run).setConstant(false);
      continue;
    }
    const Spline own(runs.positions(columns));
    const Vector& given = own.nodes();
    const Vector y = runs.y(run, columns);
    const Vector wanted = alignment ? Timing(*alignment, timings.row(run)).positions(nodes) : nodes;
    values.row(run) = own(y.data(), wanted);
    const Index widest = widest_step(columns);
    for (Index k = 0, i = 0; k < nodes.size(); ++k) {
      i = piece_of(given, wanted[k], i);
      const Index next = std::min(i + 1, given.size() - 1);
      const bool inside =
          wanted[k] > given[i] && wanted[k] < given[next] && columns[next] - columns[i] <= widest;
      known(run, k) = inside || wanted[k] == given[i] || wanted[k] == given[next];
      const double width =
          wanted[std::min(k + 1, nodes.size() - 1)] - wanted[std::max<Index>(k - 1, 0)];
      if (known(run, k)) cells[k] += inside ? width / 2 / (given[next] - given[i]) : 1;
    }
  }
}

Encoding::Encoding(const FieldRuns& runs, Field form, Matrix timings)
    : field(std::move(form)), latent(std::move(timings)) {
  std::optional<FieldRuns> logs;
  if (field.logarithm) logs.emplace(runs).y = runs.y.array().log();
  Resampled table(logs ? *logs : runs, field.alignment, latent);
  weights_ = (table.cells / table.cells.sum()).cwiseSqrt();
  weights_.array() /=
      Vector(field.alignment ? Vector::Constant(weights_.size(), runs.units[0]) : runs.units)
          .array();
  if (field.logarithm) weights_.array() *= table.values.array().exp().colwise().mean().transpose();
  complete(table.values, table.known, runs.t, weights_, runs.ordered());

  // Measured from one run, so that equal values leave exact zeros.
  const Eigen::RowVectorXd origin = table.values.row(0);
  residuals_ = std::move(table.values);
  residuals_.rowwise() -= origin;
  const Eigen::RowVectorXd mean = residuals_.colwise().mean();
  residuals_.rowwise() -= mean;
  field.shapes = (origin + mean).transpose();
  if (field.alignment) field.blur = blur_of(runs, field, latent);
  spreads_ = residuals_.colwise().norm() / std::sqrt(runs.size());
}

void Encoding::append(const Matrix& shapes, const Matrix& scores) {
  if (shapes.cols() == 0) return;
  residuals_ -= dense::product(scores, shapes.transpose());
  field.shapes.conservativeResize(Eigen::NoChange, field.shapes.cols() + shapes.cols());
  field.shapes.rightCols(shapes.cols()) = shapes;
  latent.conservativeResize(Eigen::NoChange, latent.cols() + scores.cols());
  latent.rightCols(scores.cols()) = scores;
}

// The mean is measured from the shapes' own, so that the scores are like those they came with.
void Encoding::add_shapes(const Matrix& shapes) {
  const Matrix varying = shapes.rightCols(shapes.cols() - 1);
  if (varying.cols() == 0) return;
  const Matrix weighted = weights_.cwiseAbs2().asDiagonal() * varying;
  Matrix gram = dense::product(varying.transpose(), weighted);
  gram.diagonal() *= 1 + 1e-9;
  const Eigen::LDLT<Matrix> factor(gram);
  append(varying,
         factor.solve(dense::product(weighted.transpose(), residuals_.transpose())).transpose());
  const Vector offsets =
      factor.solve(Vector(weighted.transpose() * (field.shapes.col(0) - shapes.col(0))));
  latent.rightCols(varying.cols()).rowwise() += offsets.transpose();
  field.shapes.col(0) -= varying * offsets;
}

Vector Encoding::add_components(Index most, double negligible, bool evenly) {
  const Vector rounding = 1e-12 * field.shapes.col(0).cwiseAbs();
  const Vector even =
      (spreads_.array() > rounding.array())
          .select(spreads_.cwiseMax(1e-150).cwiseInverse() / std::sqrt(spreads_.size()), 0);
  const Vector& weights = evenly ? even : weights_;
  negligible =
      std::max(negligible, 1e-24 * weights.cwiseProduct(field.shapes.col(0)).squaredNorm() +
                               1e-20 * weights.cwiseProduct(spreads_).squaredNorm());
  const Components parts(residuals_, weights, most, negligible);
  if (parts.scores.cols() > 0)
    append(
        dense::product(residuals_.transpose(), parts.scores) / static_cast<double>(latent.rows()),
        parts.scores);
  return parts.variances;
}

}  // namespace bayeschaos
