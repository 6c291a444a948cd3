#include "basis/factors.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include "laws/shape.hpp"
#include "support/message.hpp"

namespace bayeschaos {

namespace {

// One input's standard variable at the points from `first` on.
void standardise(const Inputs& inputs, Index input, const PointsRef& x, Index first,
                 Eigen::Map<Eigen::ArrayXd> t) {
  const Law& law = inputs.law(input);
  t = x.col(input).segment(first, t.size());
  // The sum shows a NaN, which the extremes may not.
  if (law.only_atoms() || std::isnan(t.sum()) || !law.admits(t.minCoeff()) ||
      !law.admits(t.maxCoeff())) {
    for (Index k = 0; k < t.size(); ++k) inputs.check_value(first + k, input, t[k]);
  }
  law.shape().standardise_all(t);
}

// A combination's standard variable at a block of points. `standard` begins with the inputs' own.
void combine(const Combination& combination, const PointsRef& x, const Matrix& standard,
             double* t) {
  const Shape& shape = combination.law.shape();
  Eigen::Map<Vector> sums(t, x.rows());
  if (combination.gate) {
    sums = combination.gate->open(standard.topRows(x.rows()));
  } else if (combination.standard) {
    simd::kernels().weigh_columns(t, standard.data(), x.rows(), standard.rows(),
                                  combination.weights.data(), standard.cols());
  } else {
    sums.noalias() = x * combination.weights;
  }
  for (const Range range : {combination.limits, admitted_by(combination)}) {
    if (range.bounded()) sums = sums.cwiseMax(range.lowest).cwiseMin(range.highest);
  }
  if (combination.law.definition().kind != LawDefinition::Kind::normal) {
    shape.standardise_all({t, x.rows()});
  } else if (const double centre = shape.physical(0), slope = shape.standard_slope(centre);
             centre != 0 || slope != 1) {
    sums = (sums.array() - centre) * slope;
  }
  if (const double bend = combination.bend; bend > 0)
    simd::kernels().saturate(bend, bend_gain(bend), t, x.rows());
}

}  // namespace

FactorLayout::FactorLayout(const std::vector<int>& top_degrees) {
  for (const int top : top_degrees) offsets_.push_back(offsets_.back() + top);
}

std::vector<int> FactorLayout::top_degrees() const {
  std::vector<int> tops(inputs());
  for (Index i = 0; i < inputs(); ++i) tops[i] = top(i);
  return tops;
}

Factors::Factors(Inputs inputs, FactorLayout layout, std::vector<Combination> combinations)
    : coordinates_{std::move(inputs), std::move(combinations)}, layout_(std::move(layout)) {
  for (Index i = 0; i < coordinates_.size(); ++i) {
    const Law& law = coordinates_.law(i);
    require(layout_.top(i) <= law.max_degree(), "input '",
            i < this->inputs().size() ? this->inputs().name(i) : "combination",
            "' has polynomials up to degree ", law.max_degree(), ", not ", layout_.top(i));
    recurrences_.push_back(law.recurrence(layout_.top(i)));
    inverse_b_.emplace_back(recurrences_.back().b.cwiseInverse());
  }
}

void Factors::tabulate(const PointsRef& x, Index first, dense::MatrixRef table) const {
  const Index size = inputs().size();
  std::array<double, simd::block_points> t{};
  Matrix standard(coordinates_.combinations.empty() ? 0 : simd::block_points, size);
  for (Index start = 0; start < table.rows(); start += simd::block_points) {
    const Index count = std::min(simd::block_points, table.rows() - start);
    for (Index i = 0; i < coordinates_.size(); ++i) {
      if (i < size) {
        standardise(inputs(), i, x, first + start, {t.data(), count});
      } else if (layout_.top(i) > 0) {
        combine(coordinates_.combinations[i - size], x.middleRows(first + start, count), standard,
                t.data());
      }
      if (i < size && standard.rows() > 0) standard.col(i) = Vector::Map(t.data(), standard.rows());
      if (layout_.top(i) == 0) continue;
      simd::kernels().recur(
          t.data(), recurrences_[i].a.data(), recurrences_[i].b.data(), inverse_b_[i].data(),
          dense::target(table.block(start, layout_.first(i), count, layout_.top(i))));
    }
  }
}

Matrix Factors::tabulate(const PointsRef& x) const {
  Matrix table(x.rows(), layout_.size());
  tabulate(x, 0, table);
  return table;
}

void Factors::differentiate(Index row, const double* x, double* values, double* slopes) const {
  const Index size = inputs().size();
  auto* t = static_cast<double*>(__builtin_alloca(coordinates_.size() * sizeof(double)));
  for (Index i = 0; i < coordinates_.size(); ++i) {
    if (i < size) inputs().check_value(row, i, x[i]);
    const double value = i < size ? x[i] : combined(coordinates_.combinations[i - size], x, t);
    const Law& law = coordinates_.law(i);
    const int first = layout_.first(i);
    t[i] = law.standardise(value);
    double stretch = law.standard_slope(value);
    if (const double bend = coordinates_.bend(i); bend > 0) {
      const double level = std::tanh(bend * t[i]);
      t[i] = bend_gain(bend) * level;
      stretch *= bend_gain(bend) * bend * (1 - level * level);
    }
    recurrences_[i].evaluate(t[i], values + first, slopes + first);
    const bool held = i >= size && is_held(coordinates_.combinations[i - size], x, t);
    Eigen::Map<Vector>(slopes + first, layout_.top(i)) *= held ? 0 : stretch;
  }
}

}  // namespace bayeschaos
