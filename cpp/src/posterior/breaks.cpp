#include "posterior/breaks.hpp"

#include "kernels/gated.hpp"
#include "support/order.hpp"

namespace bayeschaos {
namespace {

// The two nearest runs on opposite sides of the last gate, where the others are open.
std::pair<Vector, Vector> straddling(std::vector<Gate> gates, const Matrix& t) {
  const Vector inside = all_open(gates, t);
  gates.back() = gates.back().opposite();
  const Eigen::ArrayXd outside = all_open(gates, t);
  std::tuple<double, Index, Index> best{HUGE_VAL, 0, 0};
  for (Index k = 0; k < t.rows(); ++k) {
    if (inside[k] == 0) continue;
    Index other = 0;
    const double square =
        (outside > 0).select(dense::row_squares(t.rowwise() - t.row(k)), HUGE_VAL).minCoeff(&other);
    best = std::min(best, {square, k, other});
  }
  return {t.row(std::get<1>(best)), t.row(std::get<2>(best))};
}

// From the draws of one boundary. Each is crossed on the way between the same two runs.
Break break_of(const std::vector<const GatedKernel*>& draws, const Rows& rows) {
  const auto [from, to] = straddling(draws[0]->gates(), rows.t);
  Matrix points(draws.size(), from.size());
  Vector shares = Vector::Zero(from.size());
  for (Index k = 0; k < points.rows(); ++k) {
    const Gate& gate = draws[k]->gates().back();
    Vector t = from;
    for (int halving = 1; halving < 30; ++halving)
      t += std::ldexp(gate.at(t.data()) > 0 ? 1.0 : -1.0, -halving) * (to - from);
    Vector slopes = gate.weights;
    if (gate.curvature.size() > 0) slopes += (gate.curvature + gate.curvature.transpose()) * t;
    shares += slopes.normalized().cwiseAbs2() / static_cast<double>(points.rows());
    for (Index i = 0; i < t.size(); ++i) points(k, i) = rows.inputs.law(i).physical(t[i]);
  }
  Break out{{},
            Vector::NullaryExpr(from.size(),
                                [&](Index i) { return order_statistic(points.col(i), 0.5); }),
            points.colwise().minCoeff(),
            points.colwise().maxCoeff(),
            0};
  for (const Index i : falling_order(shares)) {
    if (shares[i] > 0.04 * shares.maxCoeff()) out.inputs.push_back(i);
  }
  return out;
}

}  // namespace

std::vector<Break> breaks_of(const Group& group) {
  std::vector<std::vector<const GatedKernel*>> steps;
  for (const Parts& parts : group.state.draws) {
    std::size_t count = 0;
    for (const auto& kernel : parts.kernels) {
      const auto* gated = dynamic_cast<const GatedKernel*>(kernel.get());
      if (gated == nullptr || !gated->is_step()) continue;
      steps.resize(std::max(steps.size(), ++count));
      steps[count - 1].push_back(gated);
    }
  }
  std::vector<Break> breaks;
  for (const auto& draws : steps) {
    breaks.push_back(break_of(draws, group.data->rows));
    breaks.back().probability =
        static_cast<double>(draws.size()) / static_cast<double>(group.state.draws.size());
  }
  return breaks;
}

}  // namespace bayeschaos
