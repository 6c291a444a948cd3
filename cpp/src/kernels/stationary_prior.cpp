// The evidence of a chosen covariance, and the prior of its lengths and periods.
#include <algorithm>
#include <numeric>

#include "kernels/chaos_prior.hpp"
#include "kernels/product_kernel.hpp"
#include "kernels/projected_correlation.hpp"
#include "kernels/row_table.hpp"
#include "kernels/stationary.hpp"

namespace bayeschaos {
namespace {

constexpr double shared_length_std = 1;
constexpr double own_length_std = 1.2;

double span_of(const Law& law) { return law.quantile(0.99) - law.quantile(0.01); }

// What lies past these is white, so they need not be exact.
int top_degree_for(const Law& law, Index coordinates, double period) {
  int top = coordinates == 1    ? ChaosPrior::highest_degree
            : coordinates <= 3  ? 28
            : coordinates <= 10 ? 14
                                : 7;
  if (period != 0)
    top = static_cast<int>(std::min<double>(
        24 + 18 * (std::isnan(period) ? 4 : span_of(law) / period), IndexSet::max_degree));
  return std::min(top, law.max_degree());
}

}  // namespace

// A plain product is the product kernel with no constants, and the constant among the factors.
class StationaryPrior::Work final : public Contribution {
 public:
  Work(const StationaryPrior& prior, const Rows& rows, const Execution& execution)
      : prior_(prior),
        rows_(rows),
        execution_(execution),
        layout_(prior.given_.top_degrees),
        roughness_(rows.roughness()),
        factors_(layout_.inputs()) {
    std::vector<int> sizes = layout_.top_degrees();
    for (Index k = 0; k < layout_.inputs(); ++k)
      correlations_.emplace_back(prior.given_.map.law(rows.inputs, k), sizes[k]++,
                                 prior.given_.kind);
    const FactorLayout wider(sizes);
    product_ = {wider, Vector::Ones(wider.size()), Vector(layout_.inputs())};
  }

  void add(const Vector& z, double variance, Sum& sum) override {
    const StationaryShape shape = prior_.shape_at(z);
    if (!summands_ || prior_.map_.size() > 0) tabulate(shape.map);
    product_.main.setConstant(product_.interaction = variance);
    left_ = table_;
    held_ = variance;
    for (Index k = 0; k < layout_.inputs(); ++k) {
      factors_[k] = correlations_[k].project(shape.lengths[k], shape.periods[k]);
      columns(left_, k) = dense::product(columns(table_, k), factors_[k]);
      held_ *= factors_[k].trace();
    }
    between_ = summand_covariance(product_, {left_, table_, none_}, execution_);
    sum.add(summands_->to_rows(between_));
    sum.diagonal += beyond() * roughness_;
  }

  double pull_back(const Vector& z, Adjoint& adjoint, VectorRef by_z) override {
    const Index size = layout_.inputs();
    SummandGradient by =
        summand_covariance_gradient(product_, {left_, table_, none_},
                                    summands_->to_summands(adjoint.symmetric()), true, execution_);
    // Rounding is all that is left beyond a very smooth covariance.
    const double by_beyond =
        beyond() < 1e-13 * product_.interaction ? 0 : adjoint.diagonal.dot(roughness_);
    Matrix by_table(table_.rows(), layout_.size());
    for (Index k = 0, period = size + 1; k < size; ++k) {
      Matrix by_factor = dense::product(columns(table_, k).transpose(), columns(by.by_left, k));
      by_factor.diagonal().array() -= by_beyond * held_ / factors_[k].trace();
      const Eigen::Vector2d slopes = correlations_[k].gradient(by_factor);
      by_z[0] += shared_length_std * slopes[0];
      by_z[1 + k] += own_length_std * slopes[0];
      if (std::isnan(prior_.given_.periods[k])) by_z[period++] += slopes[1];
      by_table.middleCols(layout_.first(k), layout_.top(k)) =
          dense::product(columns(by.by_left, k), factors_[k].rightCols(layout_.top(k)));
    }
    if (const Index count = prior_.map_.size(); count > 0)
      by_z.tail(count) += prior_.map_.pull_back(
          z.tail(count), summands_->map_gradient(by_table, adjoint.symmetric(), between_));
    return by.spectrum.tail(size + 1).sum() + by_beyond * beyond();
  }

 private:
  double beyond() const { return std::max(0.0, product_.interaction - held_); }

  Matrix::ColsBlockXpr columns(Matrix& table, Index k) const {
    return table.middleCols(product_.layout.first(k), product_.layout.top(k));
  }

  void tabulate(const InputMap& map) {
    summands_ = std::make_unique<RowTable>(rows_, map, layout_, prior_.map_.size() > 0);
    const RowTable& summands = *summands_;
    table_.resize(summands.table().rows(), product_.layout.size());
    for (Index k = 0; k < layout_.inputs(); ++k)
      columns(table_, k) << summands.constants().col(k),
          summands.table().middleCols(layout_.first(k), layout_.top(k));
    none_.setZero(table_.rows(), layout_.inputs());
  }

  const StationaryPrior& prior_;
  const Rows& rows_;
  Execution execution_;
  FactorLayout layout_;
  Vector roughness_;
  std::vector<Matrix> factors_;
  std::vector<ProjectedCorrelation> correlations_;
  std::unique_ptr<RowTable> summands_;
  Spectrum product_;
  double held_ = 0;  // The variance within the top degrees.
  Matrix table_;
  Matrix left_;
  Matrix none_;
  Matrix between_;
};

StationaryPrior::StationaryPrior(Inputs inputs, const Smoothness& smoothness, MapPrior map,
                                 std::optional<IndexSet> terms)
    : inputs_(std::move(inputs)),
      given_{smoothness.kind, map.base, {}, {}, smoothness.periods, std::move(terms)},
      map_(std::move(map)) {
  const Index count = given_.map.size(inputs_);
  if (given_.periods.size() == 0) given_.periods.setZero(count);
  for (Index k = 0; k < count; ++k)
    given_.top_degrees.push_back(
        top_degree_for(given_.map.law(inputs_, k), count, given_.periods[k]));
  if (given_.terms) given_.top_degrees = given_.terms->top_degrees();
  map_start_ = 1 + count + given_.periods.array().isNaN().count();
}

std::vector<Index> StationaryPrior::period_coordinates() const {
  std::vector<Index> places(given_.periods.array().isNaN().count());
  std::iota(places.begin(), places.end(), 1 + given_.periods.size());
  return places;
}

StationaryShape StationaryPrior::shape_at(const Vector& z) const {
  StationaryShape shape = given_;
  const Index count = shape.periods.size();
  shape.map = map_.decode(z.tail(map_.size()));
  // The more coordinates there are, the less each one can do.
  shape.lengths = std::sqrt(count) *
                  (shared_length_std * z[0] + own_length_std * z.segment(1, count).array()).exp();
  for (Index k = 0, place = 1 + count; k < count; ++k) {
    if (std::isnan(shape.periods[k]))
      shape.periods[k] = span_of(inputs_.law(k)) / 2 * std::exp(z[place++]);
  }
  return shape;
}

Vector StationaryPrior::start(Start kind) const {
  Vector z = dense::stacked<Vector>(Vector::Zero(map_start_), map_.start());
  if (kind == Start::rough) z[0] = -1;
  return z;
}

double StationaryPrior::penalty(const Vector& z, VectorRef by_z) const {
  return map_.penalty(z.tail(map_.size()), by_z.tail(map_.size()));
}

double StationaryPrior::cost() const {
  return 1.5 * std::accumulate(given_.top_degrees.begin(), given_.top_degrees.end(),
                               8.0 * static_cast<double>(given_.periods.size()));
}

std::unique_ptr<Contribution> StationaryPrior::contribution(const Data& /*data*/, const Rows& rows,
                                                            const Execution& execution) const {
  return std::make_unique<Work>(*this, rows, execution);
}

void StationaryPrior::decode(const Vector& z, double variance, const DrawNumber* /*number*/,
                             Parts& parts) const {
  parts.kernels.push_back(stationary_kernel(inputs_, variance, shape_at(z)));
}

}  // namespace bayeschaos
