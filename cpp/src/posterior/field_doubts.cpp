#include "posterior/field_doubts.hpp"

#include "fields/choose_runs.hpp"
#include "fields/encoding.hpp"
#include "infer/learn.hpp"
#include "mixing/output_map.hpp"
#include "posterior/inherit.hpp"

namespace bayeschaos {
namespace {

bool stands_out(const Vector& sizes, double times) {
  return sizes.maxCoeff() > times * order_statistic(sizes, 0.5);
}

// As one group. `y` has a row for each of these rows of the problem.
std::vector<Index> doubted_in(const Problem& problem, const std::vector<Index>& rows,
                              const Matrix& y, const Execution& execution) {
  FitOptions options;
  std::tie(options.noise, options.terms, options.transform) =
      std::tie(problem.options.noise, problem.options.terms, problem.options.transform);
  if (y.cwiseAbs().maxCoeff() < 1e-100) return {};
  const Problem few(problem.inputs, problem.x(rows, Eigen::indexing::all), y, options);
  const Inheritance nothing = inheritance_of(few, execution);
  const Subject subject(few, natural_order(y.cols()), nothing);
  const Learner learner{problem.options.minimiser, problem.options.seed, execution, [](double) {}};
  std::vector<Index> doubted = learn({&subject}, learner)[0].doubted;
  for (Index& row : doubted) row = rows[row];
  return doubted;
}

}  // namespace

std::vector<Index> diverged_rows(const Problem& problem, const Segment& segment,
                                 const Execution& execution) {
  std::vector<Index> rows = rows_with_values(problem, segment.outputs);
  if (rows.size() < 8) return {};
  FieldRuns runs = runs_of(problem, segment, rows);
  // A first guess at a long gap would stand out from the few runs that have its cells.
  std::vector<Index> common;
  for (Index k = 0; k < runs.y.cols(); ++k) {
    if (4 * runs.y.col(k).array().isNaN().count() <= runs.size()) common.push_back(k);
  }
  if (common.size() < 2) return {};
  if (static_cast<Index>(common.size()) < runs.y.cols())
    runs = runs.part(natural_order(runs.size()), common);
  const std::vector<Index> shown = runs_that_show(runs, 0.8);
  if (shown.size() < 8) return {};
  if (shown.size() < rows.size()) {
    runs = runs.part(shown, natural_order(runs.y.cols()));
    for (std::size_t k = 0; k < shown.size(); ++k) rows[k] = rows[shown[k]];
    rows.resize(shown.size());
  }
  const Matrix y = Resampled(runs, std::nullopt, {}).values;
  Vector distances = Vector::Zero(y.rows());
  Vector farthest(y.cols());
  std::vector<bool> constant(y.cols());
  for (Index k = 0; k < y.cols(); ++k) {
    Vector own = (y.col(k).array() - order_statistic(y.col(k), 0.5)).abs();
    if (!segment.one_quantity) own /= order_statistic(own, 0.8) + 1e-100;
    distances = distances.cwiseMax(own);
    farthest[k] = own.maxCoeff();
    constant[k] = farthest[k] == 0;
  }
  // One wild value is lost among many outputs that are hard to fit, so its output is tried alone.
  Index wildest = 0;
  if (farthest.maxCoeff(&wildest) > 10 * order_statistic(distances, 0.85)) {
    if (auto doubted = doubted_in(problem, rows, y.col(wildest), execution); !doubted.empty())
      return doubted;
  }
  if (!stands_out(distances, 6) && !stands_out(screened_errors(runs), 10)) return {};
  return doubted_in(problem, rows, y(Eigen::indexing::all, telling_outputs(y, constant)),
                    execution);
}

}  // namespace bayeschaos
