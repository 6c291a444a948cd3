// An error e in an output moves the chance of failure by the integral of e over the limit's
// surface, where that limit decides. The surface is blurred by the output's own uncertainty.
#include "decisions/criterion.hpp"
#include "support/normal.hpp"

namespace bayeschaos {

Eigen::ArrayXd edge_width(const Eigen::ArrayXd& gaps, const Matrix& features, double remainder) {
  return (dense::row_squares(features).array() + remainder)
      .sqrt()
      .max(order_statistic(gaps.abs(), 0.03) + 1e-150);
}

Eigen::ArrayXd edge_density(const Eigen::ArrayXd& gaps, const Eigen::ArrayXd& widths) {
  return (-(gaps / widths).square() / 2).max(-600.0).exp() / widths;
}

ErrorRows failure_rows(const std::vector<Process>& processes, const std::vector<Side>& sides,
                       bool all, const TailProposal& proposal, Random& random,
                       const Execution& execution) {
  constexpr Index most_rows = 1500;
  const TailProposal::Sample sample = proposal.sample(proposal.lattice(4093), random);
  std::vector<Moments> at;
  at.reserve(processes.size());
  for (const Process& process : processes) at.push_back(process.at(sample.x, execution));
  const Index count = sample.x.rows();
  const auto limits = static_cast<Index>(sides.empty() ? 0 : sides.back().limit + 1);
  Eigen::ArrayXXd broken = Eigen::ArrayXXd::Zero(count, limits);
  std::vector<Eigen::ArrayXd> densities;
  for (const Side& side : sides) {
    const Eigen::ArrayXd gaps = side.sign * (at[side.process].mean.array() - side.bound);
    const Eigen::ArrayXd stds =
        edge_width(gaps, at[side.process].features,
                   processes[side.process].errors.remainder + processes[side.process].scatter);
    broken.col(static_cast<Index>(side.limit)) += (gaps / stds).unaryExpr(&normal_cdf);
    densities.emplace_back(sample.weights * edge_density(gaps, stds));
  }
  std::vector<Eigen::ArrayXd> weights(processes.size(), Eigen::ArrayXd::Zero(count));
  for (std::size_t k = 0; k < sides.size(); ++k) {
    Eigen::ArrayXXd others = all ? broken : (1 - broken).max(0.0).eval();
    others.col(static_cast<Index>(sides[k].limit)) = 1;
    weights[sides[k].process] += sides[k].sign * densities[k] * others.rowwise().prod();
  }
  ErrorRows out;
  Vector doubts = Vector::Zero(count);
  for (std::size_t p = 0; p < processes.size(); ++p)
    doubts.array() += weights[p].abs() * dense::row_squares(at[p].features).array().sqrt();
  double unit = doubts.sum() + least_gain;
  for (const Eigen::ArrayXd& own : weights)
    unit += 1e-100 * own.abs().sum();  // If nothing is in doubt.
  double variance = 0;
  for (std::size_t p = 0; p < processes.size(); ++p) {
    std::vector<Index> heaviest =
        falling_order(weights[p].abs() * dense::row_squares(at[p].features).array().sqrt());
    heaviest.resize(most_rows);
    const Eigen::ArrayXd own = weights[p] / unit;
    const Matrix whole = own.matrix().transpose() * at[p].features;
    variance += whole.squaredNorm();
    // The probability itself, and a little of the surface, since its weights are only a guess.
    const Vector parts = (0.1 * own.abs().sum() * own(heaviest).abs()).sqrt();
    out.rows.push_back(dense::stacked<Matrix>(
        whole, parts.asDiagonal() * at[p].features(heaviest, Eigen::indexing::all)));
  }
  std::vector<Index> heaviest = falling_order(doubts);
  heaviest.resize(200);
  out.hints = sample.x(heaviest, Eigen::indexing::all);
  const Eigen::ArrayXd fails =
      all ? broken.rowwise().prod().eval() : broken.rowwise().sum().min(1.0);
  out.relative =
      unit * std::sqrt(variance / (2 * pi)) / ((fails * sample.weights).sum() + least_gain);
  return out;
}

}  // namespace bayeschaos
