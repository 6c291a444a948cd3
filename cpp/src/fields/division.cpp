#include "fields/division.hpp"

#include <algorithm>

#include "basis/coordinates.hpp"
#include "fields/components.hpp"
#include "support/dense.hpp"

namespace bayeschaos {
namespace {

// Up to this many outputs that are no curve are each worth a fit, unless a few give them exactly.
constexpr Index worth_fitting = 64;

// Of the values that are not NaN; 0 if there are none.
double known_statistic(const Vector& values, double share) {
  Vector known = values;
  const Index count =
      std::remove_if(known.begin(), known.end(), [](double y) { return std::isnan(y); }) -
      known.begin();
  return count > 0 ? order_statistic(known.head(count), share) : 0;
}

// How far values lie from their median: nearly the most, so that a diverged run does not count.
double reach_of(const Vector& values) {
  return known_statistic((values.array() - known_statistic(values, 0.5)).abs(), 0.85);
}

// Some columns of some runs, with what tells a curve from a list of numbers.
class Columns {
 public:
  explicit Columns(const Matrix& all) : y_(all(thin(all.rows(), 60), Eigen::indexing::all)) {
    reaches_ = Vector::NullaryExpr(y_.cols(), [&](Index k) { return reach_of(y_.col(k)); });
  }

  // The columns at which a curve starts afresh: most runs step there by far more than nearby.
  std::vector<Index> cuts() const {
    const Index links = y_.cols() - 1;
    Vector usual(links);
    Vector large = Vector::Constant(links + 2, HUGE_VAL);
    for (Index k = 0; k < links; ++k) {
      const Vector steps = (y_.col(k + 1) - y_.col(k)).cwiseAbs();
      usual[k] = known_statistic(steps, 0.5);
      large[k + 1] = known_statistic(steps, 0.85);
    }
    const double rounding = 1e-3 * known_statistic(reaches_, 0.5);
    std::vector<Index> found;
    for (Index k = 0; k < links; ++k) {
      const bool lasting = usual[k] > 0.5 * std::max(reaches_[k], reaches_[k + 1]) + rounding;
      const double before = std::max(large[k], large[std::max<Index>(k - 1, 0)]);
      const double after = std::max(large[k + 2], large[std::min(k + 3, links + 1)]);
      if (lasting && usual[k] > 8 * std::min(before, after)) found.push_back(k + 1);
    }
    return found;
  }

  // Either most columns are close to their neighbours' mean, or in a noisy curve, those that vary
  // most.
  bool is_curve(Index first, Index end) const {
    if (end - first < Segment::shortest) return false;
    const std::vector<Index> some = thin(end - first - 2, 500);
    Vector bends(some.size());
    Vector reaches(some.size());
    for (Index j = 0; j < bends.size(); ++j) {
      const Index k = first + 1 + some[j];
      bends[j] = reach_of(y_.col(k) - (y_.col(k - 1) + y_.col(k + 1)) / 2);
      reaches[j] = reaches_.segment(k - 1, 3).maxCoeff();
    }
    return known_statistic(bends.cwiseQuotient(reaches), 0.5) < 0.4 ||
           bends.norm() < 0.3 * reaches.norm();
  }

  // Whether a few components hold nearly all of them.
  bool related() const {
    Matrix centred = y_;
    for (auto column : centred.colwise())
      column = column.array().isNaN().select(0, column.array() - known_statistic(column, 0.5));
    centred.rowwise() -= Eigen::RowVectorXd(centred.colwise().mean());
    const Vector weights = centred.colwise().norm().cwiseMax(1e-150).cwiseInverse();
    const Components parts(centred, weights, std::min(centred.rows() / 4, centred.cols() / 8));
    return parts.left < (centred.cols() > worth_fitting ? 1e-3 : 1e-9) * parts.variances.sum();
  }

 private:
  Matrix y_;
  Vector reaches_;
};

Segment segment_from(Index first, Index end, bool curve) {
  Segment segment{natural_order(end - first), {}, curve};
  for (Index& output : segment.outputs) output += first;
  if (curve)
    segment.positions = Vector::LinSpaced(end - first, 0, static_cast<double>(end - first - 1));
  return segment;
}

std::vector<Segment> found_in_columns(const Matrix& y) {
  constexpr std::size_t most_curves = 6;
  const Columns columns(y);
  std::vector<Index> ends = columns.cuts();
  ends.push_back(y.cols());
  std::vector<Segment> curves;
  Index others = 0;
  Index first = 0;
  for (const Index end : ends) {
    if (columns.is_curve(first, end))
      curves.push_back(segment_from(first, end, true));
    else
      others += end - first;
    first = end;
  }
  if (!curves.empty() && curves.size() <= most_curves && others <= worth_fitting) return curves;
  // The rows of a grid are each a curve, and all of one quantity.
  if (curves.size() > most_curves) return {{natural_order(y.cols()), {}, others <= y.cols() / 4}};
  if (y.cols() <= Problem::max_apart && !columns.related()) return {};
  return {segment_from(0, y.cols(), false)};
}

}  // namespace

Segment segment_of(const Series& series) {
  const Index size = series.positions.rows();
  Segment segment = segment_from(series.first, series.first + size, series.positions.cols() < 2);
  segment.one_quantity = true;
  if (series.positions.cols() != 1) return segment;
  const std::vector<Index> order = falling_order(-series.positions);
  for (Index k = 0; k < size; ++k) segment.outputs[k] = series.first + order[k];
  // A solver may write one time twice, before and after an event. The earlier is then fitted alone;
  // or if that is common, positions are only counted.
  const Vector sorted = series.positions(order, 0);
  std::vector<Index> last;
  for (Index k = 0; k < size; ++k) {
    if (k + 1 == size || sorted[k + 1] > sorted[k]) last.push_back(k);
  }
  if (size - static_cast<Index>(last.size()) > std::min(Problem::few_outputs, size / 4))
    return segment;
  segment.positions = sorted(last);
  for (Index& k : last) k = segment.outputs[k];
  segment.outputs = std::move(last);
  return segment;
}

std::vector<Segment> divide_outputs(const Problem& problem) {
  std::vector<Segment> segments;
  for (const Series& series : problem.options.series) {
    if (series.positions.rows() >= Segment::shortest) segments.push_back(segment_of(series));
  }
  if (problem.options.series.empty() && problem.y.cols() > Problem::few_outputs)
    segments = found_in_columns(problem.y);
  return segments;
}

std::vector<Index> rows_with_values(const Problem& problem, const std::vector<Index>& outputs,
                                    const std::vector<Index>& except) {
  std::vector<Index> rows;
  for (Index row = 0; row < problem.y.rows(); ++row) {
    const auto known = [&](Index output) { return !std::isnan(problem.y(row, output)); };
    if (std::any_of(outputs.begin(), outputs.end(), known) &&
        !std::binary_search(except.begin(), except.end(), row))
      rows.push_back(row);
  }
  return rows;
}

FieldRuns runs_of(const Problem& problem, const Segment& segment, const std::vector<Index>& rows) {
  FieldRuns runs{standard_variables(problem.inputs, Points(problem.x(rows, Eigen::indexing::all))),
                 problem.y(rows, segment.outputs),
                 segment.positions,
                 {}};
  runs.units = Vector::NullaryExpr(runs.y.cols(), [&](Index k) {
    const auto column = runs.y.col(k);
    return column.maxCoeff<Eigen::PropagateNumbers>() - column.minCoeff<Eigen::PropagateNumbers>();
  });
  const double widest = runs.units.maxCoeff<Eigen::PropagateNumbers>();
  runs.units = (runs.units.array() > (segment.one_quantity ? HUGE_VAL : 0))
                   .select(runs.units, widest > 0 ? widest : 1);
  return runs;
}

}  // namespace bayeschaos
