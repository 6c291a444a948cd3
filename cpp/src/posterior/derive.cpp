#include "bayeschaos/derive.hpp"

#include "mixing/interpolation.hpp"
#include "posterior/other_laws.hpp"
#include "support/message.hpp"
#include "support/order.hpp"

namespace bayeschaos {
namespace {

// The values of a function at the runs that did not fail, with their gaps filled by the fit.
Matrix at_runs(const Posterior& posterior, const std::function<Matrix(const Matrix&)>& function,
               Index count) {
  const Matrix& y = posterior.y();
  Matrix values = Matrix::Constant(y.rows(), count, std::nan(""));
  std::vector<Index> rows;
  const std::vector<Index> failed = posterior.failed();
  for (Index row = 0; row < y.rows(); ++row) {
    if (!std::binary_search(failed.begin(), failed.end(), row)) rows.push_back(row);
  }
  require(!rows.empty(), "a derived quantity needs a run in which no output failed");
  Matrix own = y(rows, Eigen::indexing::all);
  if (own.hasNaN())
    own = own.array().isNaN().select(posterior(Points(posterior.x()(rows, Eigen::indexing::all))),
                                     own);
  values(rows, Eigen::indexing::all) = function(own);
  return values;
}

// Whether its values midway between runs are not midway between its values at them.
bool is_curved(const Posterior& posterior, const std::function<Matrix(const Matrix&)>& function) {
  std::vector<Index> rows;
  for (Index row = 0; row < posterior.y().rows(); ++row) {
    if (!posterior.y().row(row).hasNaN()) rows.push_back(row);
  }
  if (rows.empty()) return true;
  const Matrix y = posterior.y()(rows, Eigen::indexing::all);
  const Matrix values = function(y);
  const Matrix gaps =
      function((y + y.colwise().reverse()) / 2) - (values + values.colwise().reverse()) / 2;
  return (gaps.colwise().norm().array() > 1e-9 * values.colwise().norm().array()).any();
}

// The noise is only marked, so that runs may lie a little outside the bounds.
Posterior view_of(const Posterior& posterior, Mixing mixing, Matrix y, FitOptions options) {
  const Model& model = posterior.model();
  options.noise = Noise::learned();
  options.seed = posterior.seed();
  options.minimiser = model.problem().options.minimiser;
  return Posterior(std::make_shared<const Model>(
      view_problem(model, std::move(y), std::move(options)),
      model.mixing() != nullptr ? model.shared_latent() : posterior.shared_model(),
      std::move(mixing), true));
}

}  // namespace

Posterior derive(const Posterior& posterior, const std::function<Matrix(const Matrix&)>& function,
                 Labels labels) {
  if (labels.outputs.empty()) labels.outputs = {"y"};
  const auto count = static_cast<Index>(labels.outputs.size());
  const auto checked = [function, count](const Matrix& y) {
    Matrix values = function(y);
    require(values.rows() == y.rows() && values.cols() == count, "the function must give ",
            y.rows(), " by ", count, " values for as many runs, not ", values.rows(), " by ",
            values.cols());
    require(values.allFinite(),
            "the function is not finite for some outputs that the simulator "
            "could give. Give it a value for those too, such as the last time if nothing crosses");
    return values;
  };
  FitOptions options;
  options.labels = std::move(labels);
  Mixing mixing = posterior.model().whole_mixing().then(checked, count);
  mixing.curved =
      mixing.curved || (posterior.model().any_random() && is_curved(posterior, checked));
  return view_of(posterior, std::move(mixing), at_runs(posterior, checked, count),
                 std::move(options));
}

Posterior select_outputs(const Posterior& posterior, Index first, Index count) {
  require(first >= 0 && count > 0 && count <= posterior.outputs() - first, "there are only ",
          posterior.outputs(), " outputs");
  FitOptions options;
  std::vector<Index> wanted = natural_order(count);
  for (Index& output : wanted) {
    output += first;
    options.labels.outputs.push_back(posterior.labels().outputs[output]);
    options.outputs.push_back(posterior.output(output));
  }
  for (Series series : posterior.series()) {
    series.first -= first;
    if (series.first >= 0 && series.first + series.positions.rows() <= count)
      options.series.push_back(std::move(series));
  }
  options.labels.flat = options.series.empty();
  return view_of(posterior, posterior.model().whole_mixing().only(wanted),
                 posterior.y().middleCols(first, count), std::move(options));
}

Vector resample(const Vector& positions, const Vector& values, const Vector& others) {
  require(positions.size() > 0 && positions.size() == values.size() && positions.allFinite(),
          "a curve needs a finite position for each value");
  return Interpolation(positions, others)(Matrix(values));
}

Posterior at_positions(const Posterior& posterior, const Matrix& positions) {
  const std::vector<Series>& all = posterior.series();
  require(all.size() == 1 && all[0].positions.rows() == posterior.outputs() &&
              all[0].positions.cols() > 0,
          "it can be read at other positions only if it is one curve or field, and was fitted with "
          "positions");
  const Matrix& own = all[0].positions;
  require(positions.cols() == own.cols() && positions.rows() > 0, "each position needs ",
          own.cols(), " coordinates");
  for (Index k = 0; k < own.cols(); ++k) {
    const Range range{own.col(k).minCoeff(), own.col(k).maxCoeff()};
    const double rounding = 1e-9 * (range.highest - range.lowest);
    for (const double at : positions.col(k))
      require(at >= range.lowest - rounding && at <= range.highest + rounding, "the position ", at,
              " lies outside those of the runs, which go from ", range.lowest, " to ",
              range.highest);
  }
  require(posterior.model().problem().periodic_outputs() == 0,
          "angles cannot be interpolated, since the turn between two positions is not known");
  FitOptions options;
  for (Index k = 0; k < positions.rows(); ++k)
    options.labels.outputs.push_back(text(all[0].name, "[", k, "]"));
  options.labels.flat = false;
  options.series = {{all[0].name, 0, positions}};
  options.outputs.assign(positions.rows(), {{}, 0, posterior.output(0).unit});

  const auto read = [between = Interpolation(own, positions)](const Matrix& y) -> Matrix {
    return between(Matrix(y.transpose())).transpose();
  };
  Mixing mixing = posterior.model().whole_mixing();
  if (mixing.derivation || mixing.fields.size() != 1 || !mixing.passed.empty()) {
    mixing = mixing.then(read, positions.rows());
  } else {
    Field& field = mixing.fields[0];
    field = Interpolation(own(field.outputs, Eigen::indexing::all), positions)(field);
    field.bounds = {field.lowest[0], field.highest[0]};
  }
  return view_of(posterior, std::move(mixing), at_runs(posterior, read, positions.rows()),
                 std::move(options));
}

}  // namespace bayeschaos
