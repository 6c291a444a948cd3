#include "fields/choose_runs.hpp"

#include <algorithm>
#include <utility>

#include "fields/encoding.hpp"
#include "fields/screen.hpp"

namespace bayeschaos {
namespace {

constexpr Index least_kept = 6;
constexpr Index most_checked = 100;

struct Choice {
  // `checked` are the runs that get errors.
  Choice(const FieldRuns& runs, std::vector<Index> used, const std::vector<Index>& checked,
         bool transform, const Execution& execution) {
    const std::vector<Index> outputs = natural_order(runs.y.cols());
    const bool all = static_cast<Index>(used.size()) == runs.size();
    chosen.learned = all ? learn_field(runs, transform, execution)
                         : learn_field(runs.part(used, outputs), transform, execution);
    // The screen takes those that are used first.
    std::vector<Index> places = natural_order(static_cast<Index>(checked.size()));
    const auto end = std::stable_partition(places.begin(), places.end(), [&](Index k) {
      return std::binary_search(used.begin(), used.end(), checked[k]);
    });
    std::vector<Index> order;
    std::vector<Index> rows;
    for (auto place = places.begin(); place != places.end(); ++place) {
      order.push_back(checked[*place]);
      if (place < end)
        rows.push_back(std::lower_bound(used.begin(), used.end(), checked[*place]) - used.begin());
    }
    chosen.used = std::move(used);
    errors.setConstant(static_cast<Index>(checked.size()), HUGE_VAL);
    const Matrix latent = chosen.learned.latent(rows, Eigen::indexing::all);
    if (latent.rows() < least_kept || latent.cols() == 0) return;
    const std::vector<Index> some = thin(runs.y.cols(), 1000);
    const FieldRuns part = runs.part(order, some);
    const Vector own = part.errors(chosen.learned.field.only(some)(
        Screen(part.t, latent.leftCols(1).rowwise() - latent.leftCols(1).colwise().mean())
            .left_out(latent)));
    errors(places) = own.array().isNaN().select(0, own);
  }

  ChosenRuns chosen;
  Vector errors;
};

}  // namespace

std::vector<Index> runs_that_show(const FieldRuns& runs, double share) {
  if (!runs.y.hasNaN()) return natural_order(runs.size());
  const Resampled table(runs, std::nullopt, {});
  const Index size = runs.y.cols();
  Vector weights(size);
  Mask shown = table.known;
  for (Index k = 0; k < size; ++k) {
    const Eigen::ArrayXd seen = table.known.col(k).cast<double>();
    const Eigen::ArrayXd values = table.values.col(k) / runs.units[k];
    const double count = std::max(seen.sum(), 1.0);
    weights[k] = (seen * (values - (seen * values).sum() / count).square()).sum() / count;
    const Index first = std::max<Index>(k - 2, 0);
    if (runs.ordered())
      shown.col(k) = table.known.middleCols(first, std::min(k + 3, size) - first).rowwise().any();
  }
  const Vector shares = shown.cast<double>().matrix() * weights;
  std::vector<Index> kept;
  for (Index run = 0; run < runs.size(); ++run) {
    if (shares[run] >= share * shares.maxCoeff()) kept.push_back(run);
  }
  return kept;
}

ChosenRuns choose_runs(const FieldRuns& runs, bool transform, const Execution& execution) {
  const std::vector<Index> checked = thin(runs.size(), most_checked);
  Choice best(runs, natural_order(runs.size()), checked, transform, execution);
  std::size_t before = best.chosen.used.size();
  for (const double share : {0.5, 0.9, 0.99}) {
    std::vector<Index> kept = runs_that_show(runs, share);
    if (kept.size() == before || static_cast<Index>(kept.size()) < least_kept ||
        (share > 0.5 && !runs.ordered()))
      continue;
    before = kept.size();
    Choice trial(runs, std::move(kept), checked, transform, execution);
    if (trial.errors.mean() < 0.7 * best.errors.mean()) best = std::move(trial);
  }

  // A run is in doubt if the others are far better without it, and it is far from what they say.
  Index worst = 0;
  const double usual = order_statistic(best.errors, 0.5);
  if (best.chosen.used.size() < 12 || !(best.errors.maxCoeff(&worst) > 5 * usual) || usual < 1e-4)
    return std::move(best.chosen);
  std::vector<Index> others = best.chosen.used;
  others.erase(std::remove(others.begin(), others.end(), checked[worst]), others.end());
  Choice trial(runs, std::move(others), checked, transform, execution);
  const double miss = std::exchange(trial.errors[worst], 0);
  if (order_statistic(trial.errors, 0.5) > usual / 4 || miss < 12 * trial.errors.maxCoeff())
    return std::move(best.chosen);
  trial.chosen.doubted = {checked[worst]};
  return std::move(trial.chosen);
}

}  // namespace bayeschaos
