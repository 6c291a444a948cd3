// The chance of breaking limits, with the most likely ways in which that happens.
#include "bayeschaos/distribution.hpp"
#include "laws/joint_sample.hpp"
#include "statistics/spikes.hpp"
#include "statistics/tails.hpp"
#include "support/normal.hpp"

namespace bayeschaos {
namespace {

// The failing point that is nearest to the origin, from one in its region. A step to the foot of
// the tangent plane is tried first (Hasofer and Lind), and random ones serve where limits meet at
// an edge.
Vector design_point(const Tail& tail, Vector best, Random& random) {
  const Index size = best.size();
  double reach = 0.3;
  for (int round = 0; round < 80 && reach > 1e-4; ++round) {
    Matrix near = best.transpose().replicate(size + 1, 1);
    near.bottomRows(size).diagonal().array() += 1e-3;
    const Vector values = tail.at(near);
    const Vector slopes = (values.tail(size).array() - values[0]) / 1e-3;
    const Vector foot = (slopes.dot(best) - values[0]) / (slopes.squaredNorm() + 1e-300) * slopes;
    Matrix trials =
        (reach / std::sqrt(size) * random.normals(60, size)).rowwise() + best.transpose();
    for (Index k = 0; k < 20; ++k) {
      const double share = std::pow(0.5, k % 4);
      trials.row(k) =
          (1 + std::pow(0.1, 1 + (k - k % 4) / 4)) * (share * foot + (1 - share) * best);
    }
    Index nearest = 0;
    const double least = (tail.at(trials).array() > 0)
                             .select(dense::row_squares(trials), HUGE_VAL)
                             .minCoeff(&nearest);
    if (least < best.squaredNorm())
      best = trials.row(nearest);
    else
      reach /= 2;
  }
  return best;
}

// Those that are a thousand times less likely than the first are left out.
Points design_points(const Tail& tail, const Inputs& inputs, Seed seed) {
  Random random(seed, Stream::design);
  if (inputs.sampled()) {
    Index nearest = 0;
    const double least = (tail.median(inputs.samples()).array() > 0)
                             .select(dense::row_squares(inputs.joint().scores), HUGE_VAL)
                             .minCoeff(&nearest);
    return inputs.samples().middleRows(nearest, least < HUGE_VAL ? 1 : 0);
  }
  const std::vector<Vector>& regions = tail.proposal().regions();
  Matrix found(regions.size(), regions.empty() ? inputs.size() : regions[0].size());
  for (Index k = 0; k < found.rows(); ++k) found.row(k) = design_point(tail, regions[k], random);
  std::vector<Index> kept;
  const Vector squares = dense::row_squares(found);
  for (const Index k : falling_order(-squares)) {
    const auto is_near = [&](Index other) { return (found.row(k) - found.row(other)).norm() < 1; };
    if (squares[k] < squares.minCoeff() + 14 && std::none_of(kept.begin(), kept.end(), is_near))
      kept.push_back(k);
  }
  return at_scores(inputs, found(kept, Eigen::indexing::all));
}

// Runs that are all equal leave room for another value, which no draw of the function shows.
Matrix with_unseen_values(Matrix p, const Posterior& posterior, const std::vector<Limit>& limits,
                          const Execution& execution) {
  for (const auto& [output, range, allowed] : limits) {
    const Eigen::ArrayXd y = posterior.y().col(output);
    const double value = y.maxCoeff<Eigen::PropagateNumbers>();
    if (!posterior.model().is_constant(output) || !range.holds(value)) continue;
    const double lowest = std::min(range.lowest, value - 1e-6 * (1 + std::abs(value)));
    const Vector kept = probability(posterior, Vector{{lowest}}, Vector{{range.highest}}, execution)
                            .draws()
                            .col(output);
    for (Index k = 0; k < p.rows(); ++k) p(k, 0) = std::max(p(k, 0), 1 - kept[k % kept.size()]);
  }
  return p;
}

}  // namespace

Failure failure(const Posterior& posterior, const std::vector<Limit>& limits, bool all,
                const Execution& execution) {
  const Inputs& inputs = posterior.inputs();
  const Tail tail = tail_beyond(posterior, limits, all, execution);
  const Matrix p =
      with_unseen_values(tail.above(Vector::Zero(1), execution), posterior, limits, execution);
  const Matrix root = dense::cholesky_of(inputs.correlation());
  const auto sums = [&](const TailProposal::Sample& sample, const Vector& values) -> Vector {
    const Vector weights = (values.array() > 0).select(sample.weights, 0);
    Matrix scores = sample.u;
    if (inputs.dependent())
      scores.leftCols(inputs.size()) =
          dense::product(sample.u.leftCols(inputs.size()), root.transpose());
    const Vector shares = weights / std::max(weights.sum(), 1e-300);
    const Vector excesses = (Vector(scores.cwiseAbs2().transpose() * shares).array() - shares.sum())
                                .abs()
                                .max(Vector(scores.transpose() * shares).array().square());
    return excesses.sum() > 0
               ? Vector(excesses.head(inputs.size()) / excesses.sum())
               : Vector::Constant(inputs.size(), 1 / static_cast<double>(inputs.size()));
  };
  const Matrix causes = tail.draws(inputs.size(), sums, false, execution).cwiseMax(0).cwiseMin(1);
  const Matrix beta =
      p.unaryExpr([](double each) { return -normal_quantile(std::min(each, 1 - 1e-16)); });
  return {with_medians(Estimate(p, {0, 1})), with_medians(Estimate(beta)),
          design_points(tail, inputs, posterior.seed()), with_medians(Estimate(causes, {0, 1}))};
}

}  // namespace bayeschaos
