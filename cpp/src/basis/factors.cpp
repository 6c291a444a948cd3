#include "basis/factors.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "laws/shape.hpp"
#include "support/message.hpp"

namespace bayeschaos {

FactorLayout::FactorLayout(const std::vector<int>& top_degrees) {
  for (const int top : top_degrees) offsets_.push_back(offsets_.back() + top);
}

std::vector<int> FactorLayout::top_degrees() const {
  std::vector<int> tops(inputs());
  for (Index i = 0; i < inputs(); ++i) tops[i] = top(i);
  return tops;
}

Factors::Factors(Inputs inputs, FactorLayout layout)
    : inputs_(std::move(inputs)), layout_(std::move(layout)) {
  for (Index i = 0; i < inputs_.size(); ++i) {
    require(layout_.top(i) <= inputs_.law(i).max_degree(), "input '", inputs_.name(i),
            "' has polynomials up to degree ", inputs_.law(i).max_degree(), ", not ",
            layout_.top(i));
    recurrences_.push_back(inputs_.law(i).recurrence(layout_.top(i)));
    inverse_b_.emplace_back(recurrences_.back().b.cwiseInverse());
  }
}

void Factors::tabulate(const PointsRef& x, Index first, dense::MatrixRef table) const {
  std::array<double, simd::block_points> t{};
  for (Index start = 0; start < table.rows(); start += simd::block_points) {
    const Index count = std::min(simd::block_points, table.rows() - start);
    for (Index i = 0; i < inputs_.size(); ++i) {
      const Shape& shape = inputs_.law(i).shape();
      for (Index k = 0; k < count; ++k) {
        const Index row = first + start + k;
        inputs_.check_value(row, i, x(row, i));
        t[k] = shape.standardise(x(row, i));
      }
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
  for (Index i = 0; i < inputs_.size(); ++i) {
    inputs_.check_value(row, i, x[i]);
    const Law& law = inputs_.law(i);
    const int first = layout_.first(i);
    recurrences_[i].evaluate(law.standardise(x[i]), values + first, slopes + first);
    Eigen::Map<Vector>(slopes + first, layout_.top(i)) *= law.standard_slope(x[i]);
  }
}

}  // namespace bayeschaos
