#include "fields/limits.hpp"

namespace bayeschaos {
namespace {

// Whether several runs have exactly this value, in several outputs that also have others.
bool is_reached(const FieldRuns& runs, const Eigen::ArrayX<bool>& varies, double value) {
  const Mask equal = runs.y.array() == value;
  return (equal.colwise().count().transpose() > 1 && varies).count() > 2;
}

// Whether outputs that are large in some runs are next to 0 in others, and no run passes it.
bool falls_to_zero(const Eigen::ArrayXd& least, const Eigen::ArrayXd& most) {
  return !(least < 0).any() &&
         (least < 1e-3 * most && most > 0.01 * most.maxCoeff<Eigen::PropagateNumbers>()).count() >
             2;
}

// (outputs) The mean square of the differences, or -1 where there are none.
Vector mean_squares(const Matrix& differences) {
  return Vector::NullaryExpr(differences.cols(), [&](Index k) {
    const auto column = differences.col(k).array();
    const auto count = static_cast<double>((!column.isNaN()).count());
    return count > 0 ? column.isNaN().select(0, column).square().sum() / count : -1;
  });
}

// How well gaps are filled shows when some runs are also given the gaps of others.
Vector gap_variances(const FieldRuns& runs, const Encoding& encoding) {
  const Index count = runs.size();
  FieldRuns fewer = runs;
  for (Index run = 0; run < count; ++run) {
    const auto theirs = runs.y.row((run + count / 2) % count).array().isNaN();
    const Eigen::RowVectorXd left = theirs.select(std::nan(""), runs.y.row(run));
    if (!left.array().isNaN().all()) fewer.y.row(run) = left;
  }
  Encoding trial(fewer, encoding.field, encoding.latent.leftCols(encoding.field.timings()));
  trial.add_components(encoding.field.scores(), 0);
  const Matrix misses = runs.y - trial.field(trial.latent);
  Vector squares = mean_squares(fewer.y.array().isNaN().select(misses, std::nan("")));
  for (Index k = 0; k < squares.size(); ++k) {
    if (squares[k] < 0) squares[k] = k > 0 && runs.ordered() ? squares[k - 1] : 0;
  }
  return squares.cwiseProduct(
      runs.y.array().isNaN().cast<double>().colwise().mean().matrix().transpose());
}

}  // namespace

// A moving feature may reach an output that no run's did, so of an aligned field's constant outputs
// only a first or last one is held, as an initial or a boundary value.
void set_limits(const FieldRuns& runs, Field& field) {
  const Index size = runs.y.cols();
  Eigen::ArrayXd least(size);
  Eigen::ArrayXd most(size);
  for (Index k = 0; k < size; ++k) {
    least[k] = runs.y.col(k).minCoeff<Eigen::PropagateNumbers>();
    most[k] = runs.y.col(k).maxCoeff<Eigen::PropagateNumbers>();
  }
  const Eigen::ArrayX<bool> varies = !(most - least <= 1e-14 * most.abs());
  const double lowest = least.minCoeff<Eigen::PropagateNumbers>();
  const double highest = most.maxCoeff<Eigen::PropagateNumbers>();
  field.bounds = {};
  if (field.one_quantity && lowest < highest) {
    if (falls_to_zero(least, most))
      field.bounds.lowest = 0;
    else if (is_reached(runs, varies, lowest))
      field.bounds.lowest = lowest;
    if (falls_to_zero(-most, -least))
      field.bounds.highest = 0;
    else if (is_reached(runs, varies, highest))
      field.bounds.highest = highest;
  }
  field.lowest.setConstant(size, field.bounds.lowest);
  field.highest.setConstant(size, field.bounds.highest);
  for (Index k = 0; k < size; ++k) {
    const bool edge = size > 1 && (k == 0 ? varies[1] : k == size - 1 && varies[k - 1]);
    if (!varies[k] && (!field.alignment || edge) && (!runs.y.col(k).array().isNaN()).count() > 2)
      field.lowest[k] = field.highest[k] = least[k];
  }
}

Vector rest_of(const FieldRuns& runs, const Encoding& encoding) {
  Vector squares = mean_squares(runs.y - encoding.field(encoding.latent)).cwiseMax(0);
  if (runs.y.hasNaN()) squares += gap_variances(runs, encoding);
  return (encoding.field.lowest.array() < encoding.field.highest.array())
      .select(squares.cwiseSqrt(), 0);
}

}  // namespace bayeschaos
