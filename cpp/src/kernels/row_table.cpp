#include "kernels/row_table.hpp"

namespace bayeschaos {
namespace {

// The polynomials of one coordinate and their derivatives, by the recurrence and its derivatives.
void fill_derivatives(const Recurrence& recurrence, const Eigen::ArrayXd& u, Index first,
                      std::vector<Matrix>& out) {
  const int top = recurrence.degree();
  const Vector inverse_b = recurrence.b.cwiseInverse();
  simd::kernels().recur(u.data(), recurrence.a.data(), recurrence.b.data(), inverse_b.data(),
                        dense::target(out[0].middleCols(first, top)));
  for (std::size_t order = 1; order < out.size(); ++order) {
    auto now = out[order].middleCols(first, top).array();
    const auto lower = out[order - 1].middleCols(first, top).array();
    now.col(0).setConstant(order == 1 ? inverse_b[0] : 0);
    for (int n = 1; n < top; ++n) {
      now.col(n) =
          (u - recurrence.a[n]) * now.col(n - 1) + static_cast<double>(order) * lower.col(n - 1);
      if (n > 1) now.col(n) -= recurrence.b[n - 1] * now.col(n - 2);
      now.col(n) *= inverse_b[n];
    }
  }
}

}  // namespace

RowTable::RowTable(const Rows& rows, InputMap map, const FactorLayout& layout, bool for_gradient)
    : rows_(rows), map_(std::move(map)), layout_(layout) {
  if (!rows.others.empty()) {
    std::vector<Index> used;
    const Coordinates coordinates = map_.coordinates(rows.inputs, used);
    const std::vector<bool> entangled = entangled_inputs(coordinates);
    std::vector<Functional> functionals(rows.size());
    for (Index row = 0; row < rows.size(); ++row)
      functionals[row] = separable(rows.inputs, rows.functional(row), entangled);
    const Summands summands(coordinates, used, functionals);
    table_ = summands.table(layout);
    constants_ = summands.constants();
    gather_ = summands.gather();
    return;
  }
  at_ = map_.at(rows.inputs, rows.t);
  derivatives_.assign(1 + (rows.values_only() ? 0 : 1) + (for_gradient ? 1 : 0),
                      Matrix(rows.x.rows(), layout.size()));
  for (Index k = 0; k < layout.inputs(); ++k) {
    const int top = layout.top(k);
    if (top > 0)
      fill_derivatives(map_.mixes() ? Recurrence::hermite(top) : rows.inputs.law(k).recurrence(top),
                       at_.values.col(k), layout.first(k), derivatives_);
  }
  place_summands();
  if (!for_gradient && !map_.mixes() && rows.size() >= 11 * rows.x.rows()) {
    of_points_ = dense::stacked(derivatives_[0], derivatives_[1]);
    for (Index k = 0; k < layout.inputs() && !direct_; ++k)
      of_points_.bottomRows(rows.x.rows())
          .middleCols(layout.first(k), layout.top(k))
          .array()
          .colwise() *= at_.slopes.col(k).array();
  }
  table_ = rows.values_only() ? std::move(derivatives_[0]) : tabulate(0);
  constants_.setOnes(table_.rows(), layout.inputs());
  for (Index summand = 0; summand < table_.rows(); ++summand) {
    if (summands_[summand].derived != Rows::value)
      constants_(summand, summands_[summand].derived) = 0;
  }
}

// By the chain rule. Along directions, all the slopes at a point share one summand for each.
void RowTable::place_summands() {
  direct_ = rows_.values_only() || map_.identity();
  std::vector<Index> slope_summands(rows_.x.rows(), -1);
  for (Index row = 0; row < rows_.size(); ++row) {
    const Index point = rows_.place[row];
    const Index input = rows_.input[row];
    const auto next = static_cast<Index>(summands_.size());
    if (input == Rows::value || !map_.mixes()) {
      summands_.push_back({point, input});
      if (!direct_)
        gather_.entries.push_back({row, next, input == Rows::value ? 1 : at_.slopes(point, input)});
      continue;
    }
    for (Index k = 0; k < layout_.inputs() && slope_summands[point] < 0; ++k)
      summands_.push_back({point, k});
    if (slope_summands[point] < 0) slope_summands[point] = next;
    for (Index k = 0; k < layout_.inputs(); ++k)
      gather_.entries.push_back(
          {row, slope_summands[point] + k, at_.slopes(point, k) * weight(input, k)});
  }
  gather_.rows = rows_.size();
  gather_.summands = static_cast<Index>(summands_.size());
}

Matrix RowTable::tabulate(int more) const {
  if (rows_.values_only()) return derivatives_[more];
  Matrix out(gather_.summands, layout_.size());
  for (Index k = 0; k < layout_.inputs(); ++k) {
    for (int n = layout_.first(k); n < layout_.first(k + 1); ++n) {
      for (Index summand = 0; summand < out.rows(); ++summand)
        out(summand, n) = derivatives_[more + (summands_[summand].derived == k ? 1 : 0)](
            summands_[summand].point, n);
    }
  }
  return out;
}

MapGradient RowTable::map_gradient(const Matrix& by_table, const Matrix& adjoint,
                                   const Matrix& between) const {
  const Index size = layout_.inputs();
  // First in the values and the slopes of the coordinates at each point.
  Eigen::ArrayXXd by_values = Eigen::ArrayXXd::Zero(rows_.x.rows(), size);
  Eigen::ArrayXXd by_slopes = by_values;
  MapGradient by{Matrix::Zero(rows_.inputs.size(), map_.mixes() ? size : 0), Vector::Zero(size)};
  const Matrix by_entry = 2 * by_table.cwiseProduct(tabulate(1));
  for (Index k = 0; k < size; ++k) {
    const Vector sums = by_entry.middleCols(layout_.first(k), layout_.top(k)).rowwise().sum();
    for (Index summand = 0; summand < sums.size(); ++summand)
      by_values(summands_[summand].point, k) += sums[summand];
  }
  const Matrix half = direct_ ? Matrix() : Matrix(gather_.columns(between).transpose());
  for (const Gather::Entry& entry : gather_.entries) {
    const auto [point, k] = summands_[entry.summand];
    if (k == Rows::value) continue;
    const Index input = rows_.input[entry.row];
    const double by_weight = 2 * adjoint.col(entry.row).dot(half.col(entry.summand));
    by_slopes(point, k) += by_weight * weight(input, k);
    if (map_.mixes()) by.directions(input, k) += by_weight * at_.slopes(point, k) / map_.width;
  }
  Matrix by_sums = by_values * at_.slopes;
  for (Index k = 0; k < size; ++k) {
    const double bend = map_.bend(k);
    if (bend == 0) continue;
    const auto slopes = at_.slopes.col(k);
    const Eigen::ArrayXd curvatures = -2 * bend / bend_gain(bend) * at_.values.col(k) * slopes;
    by_sums.col(k).array() += by_slopes.col(k) * curvatures;
    const double by_gain = bend_gain_slope(bend);
    by.log_bends[k] = (by_values.col(k) * (by_gain * at_.values.col(k) + at_.sums.col(k) * slopes) +
                       by_slopes.col(k) * ((1 + by_gain) * slopes + at_.sums.col(k) * curvatures))
                          .sum();
  }
  if (map_.mixes()) by.directions += dense::product(rows_.t.transpose(), by_sums) / map_.width;
  return by;
}

}  // namespace bayeschaos
