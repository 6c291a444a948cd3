#include "fields/limits.hpp"

namespace bayeschaos {
namespace {

// Whether several runs have exactly this value, in several outputs that also have others.
bool is_reached(const FieldRuns& runs, const Eigen::ArrayX<bool>& varies, double value) {
  const Mask equal = runs.y.array() == value;
  return (equal.colwise().count().transpose() > 1 && varies).count() > 2;
}

// Whether outputs that are large in some runs are next to 0 in others, or die away, and no run
// passes it.
bool falls_to_zero(const Eigen::ArrayXd& least, const Eigen::ArrayXd& most) {
  const double largest = most.maxCoeff<Eigen::PropagateNumbers>();
  return !(least < 0).any() &&
         ((least < 1e-3 * most && most > 0.01 * largest) || (least > 0 && least < 1e-8 * largest))
                 .count() > 2;
}

// (outputs) The mean square of the differences, where there are any.
Vector mean_squares(const Matrix& differences) {
  return Vector::NullaryExpr(differences.cols(), [&](Index k) {
    const auto column = differences.col(k).array();
    const auto count = static_cast<double>((!column.isNaN()).count());
    return count > 0 ? column.isNaN().select(0, column).square().sum() / count : 0;
  });
}

// With each gap of a run widened into the cells before it, or after it if there are none.
Eigen::RowVectorXd with_wider_gaps(const Eigen::RowVectorXd& y) {
  Eigen::RowVectorXd fewer = y;
  const Index size = y.size();
  for (Index first = 0, known = 0; first < size; ++first) {
    if (!std::isnan(y[first])) {
      ++known;
      continue;
    }
    Index end = first;
    while (end < size && std::isnan(y[end])) ++end;
    Index after = end;
    while (first == 0 && after < size && !std::isnan(y[after])) ++after;
    const Index hidden = std::min(end - first, (known + after - end + 1) / 3);
    fewer.segment(first == 0 ? end : first - hidden, hidden).setConstant(std::nan(""));
    std::tie(first, known) = std::pair(end - 1, 0);
  }
  return fewer;
}

// (outputs) The nearest output at which a run has a value.
Eigen::ArrayX<Index> nearest_known(const Eigen::RowVectorXd& y) {
  Eigen::ArrayX<Index> nearest(y.size());
  for (Index k = 0, last = -2 * y.size(); k < y.size(); ++k)
    nearest[k] = last = std::isnan(y[k]) ? last : k;
  for (Index k = y.size() - 1, next = 3 * y.size(); k >= 0; --k) {
    next = std::isnan(y[k]) ? next : k;
    if (next - k < k - nearest[k]) nearest[k] = next;
  }
  return nearest;
}

// How well gaps are filled shows when they are widened over cells that are known. Along a curve
// that error grows with the distance from a known cell; and where next to no run shows the way, all
// of the change that is filled in is in doubt.
Vector gap_variances(const FieldRuns& runs, const Encoding& encoding, const Matrix& filled) {
  FieldRuns fewer = runs;
  for (auto run : fewer.y.rowwise()) run = with_wider_gaps(run);
  Encoding trial(fewer, encoding.field, encoding.latent.leftCols(encoding.field.timings()));
  trial.add_components(encoding.field.scores(), 0);
  const Matrix misses =
      (runs.y - trial.field(trial.latent)) * runs.units.cwiseInverse().asDiagonal();
  const Eigen::ArrayXd seen = (!runs.y.array().isNaN()).cast<double>().colwise().sum();
  const Eigen::ArrayXd unshown = (seen < 4).select(seen.max(1.0).square().inverse(), 0);
  const auto places = Eigen::ArrayX<Index>::LinSpaced(seen.size(), 0, seen.size() - 1);
  const auto distances = [&](const Eigen::ArrayX<Index>& nearest) -> Eigen::ArrayXd {
    return (nearest - places).abs().cast<double>().min(runs.ordered() ? HUGE_VAL : 1.0);
  };
  Eigen::ArrayXd sums = Eigen::ArrayXd::Zero(seen.size());
  for (Index run = 0; run < runs.size(); ++run) {
    const Eigen::ArrayXd own = misses.row(run);
    const Eigen::ArrayXd hidden = own.isNaN().select(0, distances(nearest_known(fewer.y.row(run))));
    const double rate =
        (hidden > 0).select(own, 0).square().sum() / std::max(hidden.square().sum(), 1.0);
    const Eigen::ArrayX<Index> nearest = nearest_known(runs.y.row(run));
    const Eigen::ArrayXd change =
        filled.row(run) - (runs.ordered()
                               ? Eigen::RowVectorXd(filled(run, nearest))
                               : Eigen::RowVectorXd(runs.units.transpose() + filled.row(run)));
    sums += rate * (distances(nearest) * runs.units.array()).square() +
            own.isNaN().select(unshown * change, 0).square();
  }
  return sums / static_cast<double>(runs.size());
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
  const Matrix filled = encoding.field(encoding.latent);
  Vector squares = mean_squares(runs.y - filled);
  if (runs.y.hasNaN()) squares += gap_variances(runs, encoding, filled);
  return (encoding.field.lowest.array() < encoding.field.highest.array())
      .select(squares.cwiseSqrt(), 0);
}

}  // namespace bayeschaos
