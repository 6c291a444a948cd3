#include "posterior/linearised.hpp"

#include <algorithm>

#include "rows/responses.hpp"
#include "rows/summands.hpp"
#include "support/parallel.hpp"

namespace bayeschaos {
namespace {

Index average_count(const std::vector<Observation>& observations) {
  Index count = 0;
  for (const Observation& observation : observations)
    count += std::count_if(observation.functional.parts.begin(), observation.functional.parts.end(),
                           is_average);
  return count;
}

// On the scale of a warp, from the standardised rows.
Vector unstandardised(const Readings& readings, const Vector& standard, const OutputScale& scale) {
  return Vector::NullaryExpr(standard.size(), [&](Index row) {
    return scale.unit[0] * standard[row] + scale.offset[0] * level_of(readings.rows()[row]);
  });
}

}  // namespace

Linearised::Linearised(const Problem& problem, const Group& pilot,
                       std::vector<Observation> observations, const Execution& execution)
    : problem_(problem),
      pilot_(pilot),
      observations_(std::move(observations)),
      lattice_(std::min<Index>(2000 / std::max<Index>(average_count(observations_), 1), 251),
               problem.inputs.size()) {
  for (const Observation& observation : observations_)
    functionals_.push_back(observation.functional);
  const FunctionPart predictor = predictor_of(problem, pilot, execution);
  const Index sets = std::max<Index>(static_cast<Index>(pilot.members.size()), 48);
  corrections_.resize(static_cast<Index>(functionals_.size()), sets);
  parallel_for(sets, execution, [&](Index set) {
    const Readings readings = readings_for(set);
    const Vector standard =
        dense::product(design_of(predictor.basis, readings.rows(), {1}), predictor.coefficients);
    corrections_.col(set) = -readings.of(pilot.state.scale.warp(0),
                                         unstandardised(readings, standard, pilot.state.scale));
  });
  corrections_.colwise() -= Vector(corrections_.rowwise().mean());
  variances_ = dense::row_squares(corrections_) / static_cast<double>(sets * (sets - 1));
}

Readings Linearised::readings_for(Index set) const {
  Random random(problem_.options.seed, Stream::points, 2000 + set);
  return {problem_.inputs, functionals_, lattice_, random};
}

void Linearised::add_to(Given& given, Index member) const {
  const Member& pilot = pilot_.members[member];
  const Readings readings = readings_for(member);
  const Matrix means = dense::product(design_of(pilot.component->basis(), readings.rows(), {1}),
                                      pilot.component->mean());
  const OutputScale& own = pilot.map->scale;
  const Readings::Slopes slopes =
      readings.slopes(own.warp(0), unstandardised(readings, means.col(0), own));
  FeatureCache cache;
  const double typical =
      pilot.component->predict({problem_.inputs, problem_.inputs.sample(32)}, cache)
          .variance.mean();

  const auto count = static_cast<Index>(observations_.size());
  std::vector<Functional> rows(count);
  Matrix values = Matrix::Zero(count, means.cols());
  Vector variances = variances_;
  for (Index row = 0; row < means.rows(); ++row) {
    const Index k = slopes.owners[row];
    rows[k] = std::move(rows[k]) + slopes.weights[row] * readings.rows()[row];
    values.row(k) += slopes.weights[row] * means.row(row);
    // The lattice has an error for the member's own errors too.
    const std::vector<Functional::Part>& parts = functionals_[k].parts;
    if (std::any_of(parts.begin(), parts.end(), is_average))
      variances[k] += std::pow(own.unit[0] * slopes.weights[row], 2) * typical;
  }
  for (Index column = 0; column < means.cols(); ++column) {
    const OutputScale& scale = column == 0 ? own : pilot_.state.scale;
    const Vector z = unstandardised(readings, means.col(column), scale);
    const Vector fitted = readings.of(scale.warp(0), z) + corrections_.col(member);
    // The rows have the slopes of the member's own scale, and this column's may differ.
    const Vector weights = readings.slopes(scale.warp(0), z).weights;
    Eigen::ArrayX2d products = Eigen::ArrayX2d::Constant(count, 2, 1e-300);
    for (Index row = 0; row < means.rows(); ++row)
      products.row(slopes.owners[row]) +=
          weights[row] * Eigen::Array<double, 1, 2>(slopes.weights[row], weights[row]);
    for (Index k = 0; k < count; ++k)
      values(k, column) +=
          (observations_[k].value - fitted[k]) / scale.unit[0] * products(k, 0) / products(k, 1);
  }
  auto all = std::make_shared<Rows>(*given.rows);
  for (Index k = 0; k < count; ++k) {
    all->add(std::move(rows[k]));
    variances[k] = (variances[k] + std::pow(observations_[k].std, 2)) / own.unit[0] / own.unit[0];
  }
  if (all->inherited) attach(*all, all->inherited->belief);
  given.rows = std::move(all);
  given.values = dense::stacked(given.values, values);
  given.errors.variance = dense::stacked(given.errors.variance, variances);
  given.errors.gain = dense::stacked<Vector>(given.errors.gain, Vector::Ones(count));
  given.errors.common =
      dense::stacked<Matrix>(given.errors.common, Matrix::Zero(count, given.errors.common.cols()));
}

}  // namespace bayeschaos
