#include "posterior/field_doubts.hpp"

#include "fields/encoding.hpp"
#include "fields/learn_field.hpp"
#include "infer/learn.hpp"
#include "mixing/output_map.hpp"
#include "posterior/inherit.hpp"

namespace bayeschaos {
namespace {

bool stands_out(const Vector& sizes, double times) {
  return sizes.maxCoeff() > times * order_statistic(sizes, 0.5);
}

}  // namespace

std::vector<Index> diverged_rows(const Problem& problem, const Segment& segment,
                                 const Execution& execution) {
  const std::vector<Index> rows = rows_with_values(problem, segment.outputs);
  if (rows.size() < 8) return {};
  const FieldRuns runs = runs_of(problem, segment, rows);
  const Matrix y = Resampled(runs, std::nullopt, {}).values;
  Vector distances = Vector::Zero(y.rows());
  std::vector<bool> constant(y.cols());
  for (Index k = 0; k < y.cols(); ++k) {
    const Vector own = (y.col(k).array() - order_statistic(y.col(k), 0.5)).abs();
    distances =
        distances.cwiseMax(own / (segment.one_quantity ? 1 : order_statistic(own, 0.8) + 1e-300));
    constant[k] = own.maxCoeff() == 0;
  }
  if (!stands_out(distances, 6) && !stands_out(screened_errors(runs), 10)) return {};

  FitOptions options;
  std::tie(options.noise, options.terms, options.transform) =
      std::tie(problem.options.noise, problem.options.terms, problem.options.transform);
  const Problem few(problem.inputs, problem.x(rows, Eigen::indexing::all),
                    y(Eigen::indexing::all, telling_outputs(y, constant)), options);
  const Inheritance nothing = inheritance_of(few, execution);
  const Subject subject(few, natural_order(few.y.cols()), nothing);
  std::vector<Index> doubted = learn({&subject}, {problem.options.minimiser, problem.options.seed,
                                                  execution, [](double) {}})[0]
                                   .doubted;
  for (Index& row : doubted) row = rows[row];
  return doubted;
}

}  // namespace bayeschaos
