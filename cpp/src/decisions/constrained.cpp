// The gain of a run under limits: that of the objectives, times the chance that it keeps them.
// Until a run has kept them, it is that chance alone.
#include "decisions/criterion.hpp"
#include "support/normal.hpp"

namespace bayeschaos {
namespace {

class Constrained final : public Criterion {
 public:
  Constrained(std::unique_ptr<Criterion> inner, std::size_t objectives,
              const std::vector<Process>& processes, std::vector<Side> sides, Points hints)
      : inner_(std::move(inner)),
        objectives_(objectives),
        processes_(processes),
        sides_(std::move(sides)),
        hints_(std::move(hints)) {}

  Vector log_gain(const std::vector<Moments>& at, std::vector<Moments>* by) const override {
    Vector gains =
        inner_ ? inner_->log_gain(of_objectives(at), by) : Vector::Zero(at[0].mean.size());
    for (std::size_t p = by != nullptr ? by->size() : at.size(); p < at.size(); ++p)
      by->push_back({0 * at[p].mean, 0 * at[p].features});
    return gains + log_chance(at, by);
  }

  void plan(const std::vector<Moments>& at, const std::vector<Conditioning>& changes) override {
    if (inner_ && log_chance(at, nullptr)[0] > std::log(0.3))
      inner_->plan(of_objectives(at), changes);
  }

  Points hints() const override { return hints_; }

 private:
  std::vector<Moments> of_objectives(const std::vector<Moments>& at) const {
    return {at.begin(), at.begin() + static_cast<Index>(objectives_)};
  }

  Vector log_chance(const std::vector<Moments>& at, std::vector<Moments>* by) const {
    Vector sums = Vector::Zero(at[0].mean.size());
    for (const Side& side : sides_) {
      const Moments& own = at[side.process];
      const Vector variances = dense::row_squares(own.features).array() +
                               processes_[side.process].errors.remainder + least_gain;
      for (Index k = 0; k < sums.size(); ++k) {
        const double std = std::sqrt(variances[k]);
        const double z = std::clamp(side.sign * (side.bound - own.mean[k]) / std, -1e8, 30.0);
        sums[k] += log_normal_cdf(z);
        if (by == nullptr) continue;
        const double slope = normal_excess(-z) - z;
        (*by)[side.process].mean[k] -= slope * side.sign / std;
        (*by)[side.process].features.row(k) -= slope * z / variances[k] * own.features.row(k);
      }
    }
    return sums;
  }

  std::unique_ptr<Criterion> inner_;
  std::size_t objectives_;
  const std::vector<Process>& processes_;
  std::vector<Side> sides_;
  Points hints_;
};

}  // namespace

std::unique_ptr<Criterion> constrained(std::unique_ptr<Criterion> inner, std::size_t objectives,
                                       const std::vector<Process>& processes,
                                       std::vector<Side> sides, Points hints) {
  return std::make_unique<Constrained>(std::move(inner), objectives, processes, std::move(sides),
                                       std::move(hints));
}

}  // namespace bayeschaos
