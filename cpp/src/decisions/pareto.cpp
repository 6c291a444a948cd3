#include <algorithm>
#include <cmath>
#include <utility>

#include "decisions/criterion.hpp"
#include "support/message.hpp"
#include "support/normal.hpp"
#include "support/parallel.hpp"

namespace bayeschaos {
namespace {

std::vector<Index> undominated(const Matrix& values) {
  std::vector<Index> order;
  for (Index row = 0; row < values.rows(); ++row) {
    if (!values.row(row).hasNaN()) order.push_back(row);
  }
  std::stable_sort(order.begin(), order.end(), [&](Index a, Index b) {
    return std::lexicographical_compare(values.row(a).begin(), values.row(a).end(),
                                        values.row(b).begin(), values.row(b).end());
  });
  std::vector<Index> kept;
  for (const Index row : order) {
    const auto beats = [&](Index other) {
      return (values.row(other).array() <= values.row(row).array()).all();
    };
    if (std::none_of(kept.rbegin(), kept.rend(), beats)) kept.push_back(row);
  }
  return kept;
}

struct Box {
  Vector lower;
  Vector upper;
};

// Cuts what these points leave undominated of `box` into boxes, by slices along its last free axis.
void cut_up(const Matrix& values, Box box, std::vector<Box>& boxes) {
  const Index axis = values.cols() - 1;
  if (axis == 0 || values.rows() == 0) {
    if (values.rows() > 0) box.upper[0] = std::min(box.upper[0], values.minCoeff());
    boxes.push_back(std::move(box));
    return;
  }
  std::vector<Index> order = undominated(values);
  std::sort(order.begin(), order.end(),
            [&](Index a, Index b) { return values(a, axis) < values(b, axis); });
  const double top = box.upper[axis];
  for (std::size_t k = 0; k <= order.size(); ++k) {
    box.upper[axis] = k < order.size() ? std::min(values(order[k], axis), top) : top;
    const std::vector<Index> below(order.begin(), order.begin() + static_cast<Index>(k));
    if (box.upper[axis] > box.lower[axis]) cut_up(values(below, Eigen::seqN(0, axis)), box, boxes);
    box.lower[axis] = box.upper[axis];
  }
}

// With independent outputs, the volume that a run gains in a box is a product of shortfalls.
class HypervolumeImprovement final : public Criterion {
 public:
  HypervolumeImprovement(const std::vector<Process>& processes, const Points& runs)
      : values_(runs.rows(), processes.size()) {
    for (Index p = 0; p < values_.cols(); ++p) values_.col(p) = processes[p].mean(runs, {1});
    const std::vector<Index> front = undominated(values_);
    const Matrix best = values_(front, Eigen::indexing::all);
    hints_ = runs(front, Eigen::indexing::all);
    // Beyond the front's worst values, so that its ends are worth extending.
    reference_ = best.colwise().maxCoeff() +
                 0.2 * (best.colwise().maxCoeff() - best.colwise().minCoeff()) +
                 0.02 * (values_.colwise().maxCoeff() - values_.colwise().minCoeff());
    cut();
  }

  Vector log_gain(const std::vector<Moments>& at, std::vector<Moments>* by) const override {
    const Index size = values_.cols();
    Vector gains = Vector::Constant(at[0].mean.size(), least_gain);
    Matrix stds(gains.size(), size);
    for (Index p = 0; p < size; ++p)
      stds.col(p) = (dense::row_squares(at[p].features).array() + least_gain).sqrt();
    Matrix by_mean = Matrix::Zero(gains.size(), size);
    Matrix by_std = by_mean;
    Eigen::Array3Xd sides(3, size);  // Each one's length, and its slopes in the mean and the std.
    for (Index k = 0; k < gains.size(); ++k) {
      for (const Box& box : boxes_) {
        for (Index p = 0; p < size; ++p)
          sides.col(p) = reach(box.upper[p], at[p].mean[k], stds(k, p)) -
                         reach(box.lower[p], at[p].mean[k], stds(k, p));
        const double volume = sides.row(0).max(0.0).prod();
        if (!(volume > 0)) continue;
        gains[k] += volume;
        by_mean.row(k).array() += volume * sides.row(1) / sides.row(0);
        by_std.row(k).array() += volume * sides.row(2) / sides.row(0);
      }
    }
    for (Index p = 0; by != nullptr && p < size; ++p) {
      by->push_back({by_mean.col(p).cwiseQuotient(gains),
                     by_std.col(p).cwiseQuotient(gains).cwiseQuotient(stds.col(p)).asDiagonal() *
                         at[p].features});
    }
    return gains.array().log();
  }

  void plan(const std::vector<Moments>& at, const std::vector<Conditioning>&) override {
    values_.conservativeResize(values_.rows() + 1, Eigen::NoChange);
    for (Index p = 0; p < values_.cols(); ++p) values_(values_.rows() - 1, p) = at[p].mean[0];
    cut();
  }

  Points hints() const override { return hints_; }

 private:
  static Eigen::Array3d reach(double bound, double mean, double std) {
    const double z = (bound - mean) / std;
    if (z < -37) return Eigen::Array3d::Zero();
    if (z > 8) return {bound - mean, -1, 0};
    const double density = std::exp(-z * z / 2) / std::sqrt(2 * pi);
    const double below = normal_cdf(z);
    return {std * (density + z * below), -below, density};
  }

  void cut() {
    boxes_.clear();
    cut_up(values_, {Vector::Constant(values_.cols(), -HUGE_VAL), reference_}, boxes_);
  }

  Matrix values_;
  Vector reference_;
  std::vector<Box> boxes_;
  Points hints_;
};

}  // namespace

std::unique_ptr<Criterion> hypervolume_improvement(const std::vector<Process>& processes,
                                                   const Points& runs) {
  require(runs.rows() > 0, "a Pareto front needs a run with every output");
  return std::make_unique<HypervolumeImprovement>(processes, runs);
}

Front pareto_front(const PointsRef& x, const Matrix& values) {
  require(x.rows() == values.rows(), "there are ", values.rows(), " values for ", x.rows(),
          " points");
  const std::vector<Index> kept = undominated(values);
  return {x(kept, Eigen::indexing::all), values(kept, Eigen::indexing::all)};
}

std::vector<Front> pareto_draws(const Posterior& posterior, Index count, Seed seed,
                                const Execution& execution, const std::vector<Limit>& limits) {
  check_limits(posterior, Target{false, {}, limits});
  const std::vector<Index> objectives = objectives_of(posterior, limits);
  require(objectives.size() > 1, "a Pareto front needs two or more outputs that have no limit");
  const auto kept = [&](const Matrix& y) -> Matrix {
    const Eigen::ArrayXd outside = violations(posterior, y, limits);
    return y(Eigen::indexing::all, objectives).colwise() +
           (outside > 0).select(std::nan(""), 0 * outside).matrix();
  };
  require(!posterior.inputs().sampled(),
          "possible fronts are sought within ranges; give those with `under`");
  const Region region(posterior.inputs());
  Random random(seed, Stream::points);
  Points box = region.spread(2000, random);
  // Most points go near the front of the posterior mean.
  for (int round = 0; round < 2; ++round) {
    const Front front = pareto_front(box, kept(posterior(region.place(box), execution)));
    box = dense::stacked(box, region.around(front.x, 1500, random));
  }
  const Points x = region.place(box);
  const std::vector<Function> draws = posterior.draw(count, seed, execution);
  std::vector<Front> fronts(count);
  parallel_for(count, execution,
               [&](Index k) { fronts[k] = pareto_front(x, kept(draws[k](x, {1}))); });
  return fronts;
}

}  // namespace bayeschaos
