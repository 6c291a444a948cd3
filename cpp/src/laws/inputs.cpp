#include "bayeschaos/inputs.hpp"

#include <algorithm>
#include <cmath>
#include <set>

#include "laws/hypercube.hpp"
#include "laws/joint_sample.hpp"
#include "support/dense.hpp"
#include "support/message.hpp"
#include "support/normal.hpp"

namespace bayeschaos {

namespace {

// A fit knows nothing of a value that was never run, so a small design gets each value of a short
// list once, in place of a repeat of the commonest. Values too rare to matter are left out.
void include_every_value(const Law& law, Eigen::Ref<Vector, 0, Eigen::InnerStride<>> column) {
  if (law.atoms() == 0 || 3 * law.atoms() > column.size() || column.size() > 1000) return;
  const LawDefinition& atoms = law.definition();
  for (Index k = 0; k < law.atoms(); ++k) {
    if (atoms.values[k] < 1e-3 || (column.array() == atoms.points[k]).any()) continue;
    Index commonest = 0;
    atoms.points
        .unaryExpr(
            [&](double value) { return static_cast<double>((column.array() == value).count()); })
        .maxCoeff(&commonest);
    *std::find(column.begin(), column.end(), atoms.points[commonest]) = atoms.points[k];
  }
}

}  // namespace

Inputs::Inputs(std::vector<std::pair<std::string, Law>> laws, const Matrix& correlation)
    : laws_(std::make_shared<const std::vector<std::pair<std::string, Law>>>(std::move(laws))) {
  require(size() > 0, "there are no inputs; give at least one");
  require(size() <= max_size, "there are ", size(), " inputs; the limit is ", max_size);
  std::set<std::string> seen;
  for (Index i = 0; i < size(); ++i) {
    require(!name(i).empty(), "input ", i, " has an empty name");
    require(seen.insert(name(i)).second, "two inputs are named '", name(i), "'");
  }
  if (correlation.size() == 0) return;
  require(correlation.rows() == size() && correlation.cols() == size(),
          "the correlation matrix is ", correlation.rows(), " by ", correlation.cols(),
          ", but there are ", size(), " inputs");
  require(correlation.allFinite() && correlation.isApprox(correlation.transpose(), 1e-9) &&
              correlation.diagonal().isOnes(1e-9),
          "the correlation matrix must be symmetric, with ones on its diagonal");
  if (correlation.isDiagonal(0)) return;
  Matrix root = correlation;
  require(dense::cholesky(root) && dense::least_pivot(root) > 1e-10,
          "the correlations are not possible together: their matrix must be positive definite");
  require(size() <= max_dependent_size, "there are ", size(),
          " inputs; with correlations the limit is ", max_dependent_size);
  for (Index i = 0; i < size(); ++i) {
    require(law(i).atoms() != 1 || (correlation.col(i).array() != 0).count() == 1, "input '",
            name(i), "' is fixed, so it cannot be correlated");
    require(!law(i).is_categorical() || (correlation.col(i).array() != 0).count() == 1, "input '",
            name(i),
            "' has no order, and so no correlation; give the inputs as samples of their joint law");
  }
  correlation_ = std::make_shared<const Matrix>(correlation);
}

Inputs Inputs::from_samples(std::vector<std::pair<std::string, Law>> laws, Points samples) {
  Inputs inputs(std::move(laws));
  inputs.joint_ = std::make_shared<const JointSample>(inputs, std::move(samples));
  return inputs;
}

const Points& Inputs::samples() const {
  require(sampled(), "the inputs are not given by samples");
  return joint_->x;
}

bool Inputs::operator==(const Inputs& other) const {
  if (laws_ == other.laws_ && joint_ == other.joint_) return true;
  if (size() != other.size() || sampled() != other.sampled() || *laws_ != *other.laws_)
    return false;
  return sampled() ? samples().rows() == other.samples().rows() && samples() == other.samples()
                   : correlation() == other.correlation();
}

bool Inputs::admits(const PointsRef& point) const {
  for (Index i = 0; i < size(); ++i) {
    if (!law(i).admits(point(0, i))) return false;
  }
  return true;
}

Matrix Inputs::correlation() const {
  return correlation_ ? *correlation_ : Matrix::Identity(size(), size());
}

Points Inputs::from_scores(const PointsRef& independent) const {
  check_shape(independent);
  if (sampled()) return samples()(joint_->rows_at(0, independent), Eigen::indexing::all);
  Points x = dense::product(independent, dense::cholesky_of(correlation()).transpose());
  for (Index i = 0; i < size(); ++i)
    x.col(i) = x.col(i).unaryExpr([&](double z) { return law(i).from_score(z); });
  return x;
}

Points Inputs::sample(Index count, Seed seed) const {
  constexpr Index max_values = 500'000'000;
  require(count > 0, "the number of points must be 1 or more, not ", count);
  require(count <= max_values / size(), count, " points of ", size(),
          " inputs are past the limit of ", max_values, " values");
  if (sampled()) return samples()(joint_->spread(count, seed), Eigen::indexing::all);
  Points x = latin_hypercube(count, size(), seed);
  if (dependent()) x = from_scores(x.unaryExpr(&normal_quantile));
  for (Index i = 0; i < size(); ++i) {
    if (!dependent()) x.col(i) = x.col(i).unaryExpr([&](double u) { return law(i).quantile(u); });
    include_every_value(law(i), x.col(i));
  }
  return x;
}

void Inputs::check(const PointsRef& x) const {
  check_shape(x);
  for (Index row = 0; row < x.rows(); ++row) {
    for (Index i = 0; i < x.cols(); ++i) check_value(row, i, x(row, i));
  }
}

void Inputs::check_shape(const PointsRef& x) const {
  require(x.cols() == size(), "X has ", x.rows(), " rows and ", x.cols(),
          " columns, but there must be one column for each of the ", size(), " inputs",
          x.rows() == size()  ? "; it looks transposed, so pass X.T"
          : x.cols() > size() ? "; remove the extra columns"
                              : "");
}

void Inputs::refuse(Index row, Index input, double value) const {
  if (!std::isfinite(value)) {
    throw RowError(
        row, text("input '", name(input), "' is ", std::isnan(value) ? "missing (NaN)" : "infinite",
                  "; give its value or remove the row"));
  }
  if (law(input).only_atoms()) {
    throw RowError(row, text("input '", name(input), "' is ", value, ", which is not a value of ",
                             law(input).description()));
  }
  throw RowError(row, text("input '", name(input), "' is ", value, ", far outside its law ",
                           law(input).description(), "; check the unit, the column and the law"));
}

}  // namespace bayeschaos
