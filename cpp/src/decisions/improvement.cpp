#include <algorithm>
#include <cmath>
#include <utility>

#include "decisions/criterion.hpp"
#include "decisions/shortfall.hpp"
#include "support/message.hpp"
#include "support/order.hpp"

namespace bayeschaos {
namespace {

// Over the best mean at a run. With noise or a remainder it is Huang's augmented form, which
// discounts a run that would see mostly those.
class ExpectedImprovement final : public Criterion {
 public:
  ExpectedImprovement(const Process& process, const Points& runs) : process_(process) {
    const Vector means = process.mean(runs, {1});
    best_ = means.size() > 0 ? means.minCoeff() : process.mean.coefficients[0];
    std::vector<Index> order = falling_order(-means);
    order.resize(std::min<std::size_t>(order.size(), 5));
    hints_ = runs(order, Eigen::indexing::all);
  }

  Vector log_gain(const std::vector<Moments>& at, std::vector<Moments>* by) const override {
    const Vector variances = dense::row_squares(at[0].features).array() + least_gain;
    const double unshared = process_.unshared();
    Vector gains(variances.size());
    Vector by_mean(variances.size());
    Vector by_variance(variances.size());
    for (Index k = 0; k < gains.size(); ++k) {
      const double std = std::sqrt(variances[k]);
      const Shortfall shortfall(std::clamp((best_ + handicap_ - at[0].mean[k]) / std, -1e8, 1e8));
      const double whole = variances[k] + unshared;
      const double share = std::sqrt(unshared / whole);
      gains[k] = std::log(std) + shortfall.log + std::log(variances[k] / whole / (1 + share));
      by_mean[k] = -shortfall.by_mean / std;
      by_variance[k] = (shortfall.by_std + share * (1 + share)) / (2 * variances[k]);
    }
    if (by != nullptr) by->push_back({by_mean, 2 * by_variance.asDiagonal() * at[0].features});
    return gains;
  }

  void plan(const std::vector<Moments>& at, const std::vector<Conditioning>&) override {
    best_ = std::min(best_, at[0].mean[0]);
  }
  Points hints() const override { return hints_; }
  void set_handicap(double handicap) override { handicap_ = handicap; }

 private:
  const Process& process_;
  double best_;
  double handicap_ = 0;
  Points hints_;
};

// The least of the lines a + b e, over a standard normal e.
struct Envelope {
  Envelope(const Vector& a, const Vector& b) : by_a(Vector::Zero(a.size())), by_b(by_a) {
    std::vector<Index> lines;
    std::vector<double> starts;
    for (const Index k : falling_order(b)) {
      double start = -HUGE_VAL;
      while (!lines.empty()) {
        const Index last = lines.back();
        start = b[last] > b[k]   ? (a[k] - a[last]) / (b[last] - b[k])
                : a[k] < a[last] ? -HUGE_VAL
                                 : HUGE_VAL;
        if (start > starts.back()) break;
        lines.pop_back();
        starts.pop_back();
        start = -HUGE_VAL;
      }
      if (start == HUGE_VAL) continue;
      lines.push_back(k);
      starts.push_back(start);
    }
    for (std::size_t j = 1; j < lines.size(); ++j) {
      const double distance = std::min(std::abs(starts[j]), 1e8);
      const Shortfall shortfall(-distance);
      const double step = std::exp(shortfall.log);
      gain += (b[lines[j - 1]] - b[lines[j]]) * step;
      const double by_gap = std::copysign(step * shortfall.by_mean, starts[j]);
      by_a[lines[j]] -= by_gap;
      by_a[lines[j - 1]] += by_gap;
      by_b[lines[j]] -= step * shortfall.by_std;
      by_b[lines[j - 1]] += step * shortfall.by_std;
    }
  }

  double gain = least_gain;  // The least of a, less the mean of the envelope.
  Vector by_a;
  Vector by_b;
};

// The optimum is sought among the best points of draws, and at the run itself.
class KnowledgeGradient final : public Criterion {
 public:
  KnowledgeGradient(const Process& process, const Target& target, const Points& choices,
                    const Execution& execution)
      : process_(process), itself_(target.averaged.empty()) {
    const Moments all = process.averaged(target).at(choices, execution);
    std::vector<Index> best(std::min<Index>(process.rank(), 300) + 1);
    all.mean.minCoeff(&best.back());
    // Twice the spread, so that the rivals include some that are not yet likely.
    for (Index k = 0; k + 1 < static_cast<Index>(best.size()); ++k)
      (all.mean + static_cast<double>(1 + k % 2) * std::sqrt(process.rank()) * all.features.col(k))
          .minCoeff(&best[k]);
    std::vector<Index> lowest = falling_order(-all.mean);
    best.insert(best.end(), lowest.begin(), lowest.begin() + std::min<Index>(choices.rows(), 20));
    std::sort(best.begin(), best.end());
    best.erase(std::unique(best.begin(), best.end()), best.end());
    hints_ = choices(best, Eigen::indexing::all);
    rivals_ = {all.mean(best), all.features(best, Eigen::indexing::all)};
  }

  Vector log_gain(const std::vector<Moments>& at, std::vector<Moments>* by) const override {
    const Matrix& u = at[0].features;
    const Index rivals = rivals_.mean.size();
    const Index lines = rivals + (itself_ ? 1 : 0);
    const Matrix covariances = dense::product(rivals_.features, u.transpose());
    const Vector variances = dense::row_squares(u);
    Vector gains(u.rows());
    if (by != nullptr) by->push_back({Vector::Zero(u.rows()), Matrix(u.rows(), u.cols())});
    Vector a(rivals + 1);
    Vector b(rivals + 1);
    for (Index k = 0; k < u.rows(); ++k) {
      const double std = std::sqrt(variances[k] + process_.unshared() + least_gain);
      a << rivals_.mean, at[0].mean[k];
      b << covariances.col(k) / std, variances[k] / std;
      const Envelope envelope(a.head(lines), b.head(lines));
      gains[k] = std::log(envelope.gain);
      if (by == nullptr) continue;
      const double own = itself_ ? 2 * envelope.by_b[rivals] : 0;
      (*by)[0].mean[k] = itself_ ? envelope.by_a[rivals] / envelope.gain : 0;
      (*by)[0].features.row(k) =
          (Eigen::RowVectorXd(envelope.by_b.head(rivals).transpose() * rivals_.features) +
           (own - envelope.by_b.dot(b.head(lines)) / std) * u.row(k)) /
          std / envelope.gain;
    }
    return gains;
  }

  void plan(const std::vector<Moments>&, const std::vector<Conditioning>& changes) override {
    changes[0].apply(rivals_.features);
  }
  Points hints() const override { return hints_; }

 private:
  const Process& process_;
  bool itself_;
  Moments rivals_;
  Points hints_;
};

}  // namespace

double log_expected_improvement(double mean, double std, double best) {
  require(std >= 0 && std::isfinite(mean + std + best),
          "the mean, the std and the best value must be finite, and the std not negative");
  const double z = (best - mean) / std;
  if (!(std::abs(z) < 1e150)) return std::log(std::max(best - mean, 0.0));
  return std::log(std) + Shortfall(z).log;
}

std::unique_ptr<Criterion> expected_improvement(const Process& process, const Points& runs) {
  return std::make_unique<ExpectedImprovement>(process, runs);
}

std::unique_ptr<Criterion> knowledge_gradient(const Process& process, const Target& target,
                                              const Points& choices, const Execution& execution) {
  return std::make_unique<KnowledgeGradient>(process, target, choices, execution);
}

}  // namespace bayeschaos
