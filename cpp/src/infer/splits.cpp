#include "infer/splits.hpp"

#include <algorithm>

#include "rows/plain_covariance.hpp"
#include "support/inequalities.hpp"
#include "support/normal.hpp"
#include "transforms/boundaries.hpp"

namespace bayeschaos {
namespace {

using Eigen::indexing::all;

// A side's variance has an inverse-gamma prior that is nearly flat in its logarithm, down to this.
constexpr double misfit_floor = 1e-7;
constexpr double prior_freedom = 0.2;
// What its level and its scale cost, in log evidence.
constexpr double side_charge = 5.5;

// Some runs, in some order, as one regime.
struct Side {
  Side(const Matrix& covariance, const Vector& y, std::vector<Index> given, double noise)
      : runs(std::move(given)), factor(covariance(runs, runs)), whitened(2, runs.size()) {
    factor = dense::jittered_cholesky(factor, Vector::Constant(factor.rows(), noise));
    whitened << Eigen::RowVectorXd::Ones(factor.rows()), y(runs).transpose();
    dense::forward_solve_rows(whitened, factor);
  }

  // (runs + 1) Minus the log evidence of the first k of them.
  Vector energies() const {
    Vector out = Vector::Zero(factor.rows() + 1);
    double precision = 0;
    double level = 0;
    double misfit = misfit_floor;
    double sum = side_charge;
    for (Index k = 0; k < factor.rows(); ++k) {
      const double one = whitened(0, k);
      const double miss = whitened(1, k) - level * one;
      misfit += miss * miss * precision / (precision + one * one);
      precision += one * one;
      level += one * miss / precision;
      sum += std::log(factor(k, k));
      const double freedom = static_cast<double>(k) + prior_freedom;
      out[k + 1] = sum + (std::log(precision) + freedom * std::log(pi * misfit)) / 2 -
                   log_gamma(freedom / 2);
    }
    return out;
  }

  // (points) The log density of each value, given the runs; with `left_out`, the points are all the
  // runs of both sides, and none counts for itself.
  Eigen::ArrayXd log_densities(const Matrix& cross, const Vector& priors, const Vector& y,
                               bool left_out) const {
    const double precision = whitened.row(0).squaredNorm();
    const double level = whitened.row(0).dot(whitened.row(1)) / precision;
    const Vector misses = (whitened.row(1) - level * whitened.row(0)).transpose();
    const Vector ones = whitened.row(0).transpose();
    Matrix solved = cross(all, runs);
    dense::forward_solve_rows(solved, factor);
    Eigen::ArrayXd gaps = (y - solved * misses).array() - level;
    Eigen::ArrayXd variances = (priors - dense::row_squares(solved)).array().max(1e-12) +
                               (1 - (solved * ones).array()).square() / precision;
    Eigen::ArrayXd misfits =
        Eigen::ArrayXd::Constant(y.size(), misses.squaredNorm() + misfit_floor);
    if (left_out) {
      Matrix root;
      dense::inverse_root(factor, root);
      variances(runs) =
          (dense::row_squares(root).array() - (root * ones).array().square() / precision)
              .max(1e-9)
              .inverse();
      gaps(runs) = (root * misses).array() * variances(runs);
      misfits(runs) = (misfits - gaps.square() / variances).max(misfit_floor).eval()(runs);
    }
    const auto freedom = static_cast<double>(factor.rows());
    return -((variances * misfits / freedom).log() +
             freedom * (gaps.square() / variances / misfits).log1p()) /
           2;
  }

  std::vector<Index> runs;
  Matrix factor;
  Matrix whitened;  // (2, runs) The constant, and the values.
};

std::vector<Index> runs_on(const Vector& sides, double side) {
  std::vector<Index> runs;
  for (Index k = 0; k < sides.size(); ++k) {
    if (sides[k] == side) runs.push_back(k);
  }
  return runs;
}

// A soft boundary in all the inputs, which tolerates runs on the wrong side.
BoundaryForm loose_form(Index inputs) { return {natural_order(inputs), inputs <= 8}; }
constexpr double loose_softness = 1e-3;

// Orders in which a threshold may part the runs: each input; the direction of a plane through
// them; that in which what it leaves bends most; and the values themselves, and what it leaves.
Matrix keys_of(const Matrix& t, const Vector& y) {
  const Matrix centred = t.rowwise() - t.colwise().mean();
  const Vector plane = plane_through(t, y);
  const Vector rest = (y - plane).array() - y.mean();
  const dense::Eigenpairs bends =
      dense::eigenpairs(dense::product(centred.transpose(), Matrix(rest.asDiagonal() * centred)));
  Index most = 0;
  bends.values.cwiseAbs().maxCoeff(&most);
  Matrix keys(t.rows(), t.cols() + 4);
  keys << t, plane, t * bends.vectors.col(most), y, rest;
  return keys;
}

class SplitScreen {
 public:
  SplitScreen(const Matrix& t, const Vector& y)
      : y_(y), covariance_(plain_covariance(t, t)), design_(loose_form(t.cols()).design(t)) {
    for (const double noise : noises) {
      whole_ = std::min(whole_,
                        Side(covariance_, y, natural_order(y.size()), noise).energies()[y.size()]);
    }
  }

  // At the best threshold, with no charge for the boundary. One factor gives every first part of
  // the runs in that order, and one every last part.
  Split along(const Vector& key) const {
    const Index size = y_.size();
    const std::vector<Index> order = falling_order(key);
    Split best{Vector::Ones(size), 0, -HUGE_VAL};
    for (const double noise : noises) {
      const Vector sums =
          Side(covariance_, y_, order, noise).energies() +
          Side(covariance_, y_, {order.rbegin(), order.rend()}, noise).energies().reverse();
      for (Index k = least_regime_runs; k <= size - least_regime_runs; ++k) {
        if (key[order[k - 1]] == key[order[k]] || !(whole_ - sums[k] > best.gain)) continue;
        best = {2 * (key.array() > key[order[k]]).cast<double>() - 1, noise, whole_ - sums[k]};
      }
    }
    return best;
  }

  // Runs change sides for as long as the other side's values and the boundary favour that.
  Split improved(Split split) const {
    Split best = split;
    best.gain = -HUGE_VAL;
    const Vector priors = covariance_.diagonal().array() + split.noise;
    for (int round = 0, stale = 0; round < 20 && stale < 3; ++round) {
      std::array<std::vector<Index>, 2> runs{runs_on(split.sides, 1), runs_on(split.sides, -1)};
      if (static_cast<Index>(std::min(runs[0].size(), runs[1].size())) < least_regime_runs) break;
      const Inequalities boundary(split.sides.asDiagonal() * design_, 0 * y_, loose_softness);
      split.gain = whole_ + boundary.log_probability;
      Vector gains = boundary.scores.unaryExpr(
          [](double z) { return log_normal_cdf(-z) - log_normal_cdf(z); });
      for (const int k : {0, 1}) {
        const Side side(covariance_, y_, std::move(runs[k]), split.noise);
        split.gain -= side.energies().tail(1)[0];
        gains.array() +=
            (2 * k - 1) * split.sides.array() * side.log_densities(covariance_, priors, y_, true);
      }
      stale = split.gain > best.gain ? 0 : stale + 1;
      if (stale == 0) best = split;
      const double most = gains.maxCoeff();
      if (!(most > 0)) break;
      split.sides =
          (gains.array() >= (stale > 0 ? most : most / 3)).select(-split.sides, split.sides);
    }
    return best;
  }

 private:
  static constexpr std::array<double, 2> noises{1e-2, 1e-6};

  const Vector& y_;
  Matrix covariance_;
  Matrix design_;
  double whole_ = HUGE_VAL;
};

}  // namespace

Vector plane_through(const Matrix& t, const Vector& y) {
  const Matrix centred = t.rowwise() - t.colwise().mean();
  const Matrix factor = dense::jittered_cholesky(dense::product(centred.transpose(), centred),
                                                 Vector::Ones(t.cols()));
  Matrix slopes = dense::product(y.transpose(), centred);
  dense::forward_solve_rows(slopes, factor);
  dense::back_solve_rows(slopes, factor);
  return dense::product(centred, slopes.transpose());
}

std::vector<Split> likely_splits(const Matrix& t, const Vector& y) {
  if (y.size() < 4 * least_regime_runs) return {};
  const SplitScreen screen(t, y);
  const Matrix keys = keys_of(t, y);
  std::vector<Split> starts;
  for (const auto& key : keys.colwise()) starts.push_back(screen.along(key));
  const auto by_gain = [](const Split& a, const Split& b) { return a.gain < b.gain; };
  std::iter_swap(starts.begin(),
                 std::max_element(starts.begin(), starts.begin() + t.cols(), by_gain));
  starts.erase(starts.begin() + 1, starts.begin() + t.cols());
  // A threshold in one input is one of so many.
  Split threshold = starts[0];
  threshold.gain -= std::log(static_cast<double>(5 * t.size()));
  Split best = threshold;
  for (const Split& start : starts) {
    if (start.gain > 0) best = std::max(best, screen.improved(start), by_gain);
  }
  std::vector<Split> found;
  if (best.gain > 0) found.push_back(best);
  if (threshold.gain > 0 && threshold.sides != best.sides && threshold.sides != -best.sides)
    found.push_back(threshold);
  return found;
}

Vector sides_of(const Split& split, const Matrix& t, const Vector& y, const Matrix& more_t,
                const Vector& more_y) {
  const BoundaryForm form = loose_form(t.cols());
  const Inequalities boundary(split.sides.asDiagonal() * form.design(t), 0 * y, loose_softness);
  const Matrix design = form.design(more_t);
  const Eigen::ArrayXd scores =
      (design * boundary.mean).array() /
      (dense::product(design, boundary.covariance).cwiseProduct(design).rowwise().sum().array() +
       loose_softness)
          .sqrt();
  Eigen::ArrayXd odds =
      scores.unaryExpr([](double z) { return log_normal_cdf(z) - log_normal_cdf(-z); });
  const Vector priors = Vector::NullaryExpr(more_t.rows(), [&](Index k) {
    return plain_covariance(more_t.row(k), more_t.row(k))(0, 0) + split.noise;
  });
  for (const double side : {1, -1})
    odds += side * Side(plain_covariance(t, t), y, runs_on(split.sides, side), split.noise)
                       .log_densities(plain_covariance(more_t, t), priors, more_y, false);
  return 2 * (odds > 0).cast<double>() - 1;
}

}  // namespace bayeschaos
