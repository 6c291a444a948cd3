#include "statistics/sampled_statistic.hpp"

#include <algorithm>
#include <cmath>
#include <vector>

#include "posterior/point_draws.hpp"
#include "quadrature/lattice.hpp"
#include "statistics/spikes.hpp"
#include "support/message.hpp"
#include "support/order.hpp"
#include "support/parallel.hpp"

namespace bayeschaos {
namespace {

Index set_count(const Model& model) { return model.has_field() ? 16 : 48; }

// One output's entries, among those of all outputs in a row.
void put(Matrix& table, Index row, Index output, const Vector& entries) {
  for (Index k = 0; k < entries.size(); ++k)
    table(row, k * (table.cols() / entries.size()) + output) = entries[k];
}

// Under a warp the remainder is larger where the output is steeper, and shifts its mean. Two points
// of the remainder's law stand for it. Returns its variance.
double warp_with_remainder(const Warp& warp, double variance, Eigen::Ref<Vector> values) {
  Vector above = values.array() + std::sqrt(variance);
  values.array() -= std::sqrt(variance);
  warp.to_physical(above);
  warp.to_physical(values);
  const double spread = (above - values).squaredNorm() / (4 * static_cast<double>(values.size()));
  values = (values + above) / 2;
  return spread;
}

// (points, outputs) From the values that are reported.
Matrix as_wanted(const Model& model, const SampledStatistic& wanted, Matrix values) {
  for (Index q = 0; q < values.cols() && wanted.about_mean; ++q) {
    if (model.warps()[q].periodic) model.about_mean(q, model.warps()[q]).to_physical(values.col(q));
  }
  return values;
}

Matrix mean_values(const Model& model, const SampledStatistic& wanted, const PointSet& set,
                   const Execution& execution) {
  return as_wanted(model, wanted, central_runs(model, set.x, set.scatter, {1, execution.monitor}));
}

const Scatter* scatter_for(const Model& model, const PointSet& set) {
  return set.scatter.size() > 0 ? &model.scatter() : nullptr;
}

Matrix scores_for(const Model& model, const PointSet& set) {
  return set.scatter.size() > 0 ? model.scatter().correlated(set.scatter) : Matrix();
}

void draw_group(const Model& model, const Group& group, const Member& member,
                const SampledStatistic& wanted, const PointSet& set, Index first_draw,
                Random& random, StatisticDraws& out) {
  const OutputMap& map = *member.map;
  const std::vector<Index>& doubted = group.state.doubted;
  const Matrix misses = model.misses_of(doubted, map.outputs);
  OutputScale scale = map.scale;
  for (std::size_t q = 0; q < scale.warps.size() && wanted.about_mean; ++q)
    scale.warps[q] = model.about_mean(map.outputs[q], scale.warps[q]);
  GroupDraws draws(group, member, set.x, random, scatter_for(model, set));
  const Matrix scores = scores_for(model, set);
  for (Index k = 0; k < draws_a_set; ++k) {
    Matrix values = draws.values(k);
    // Statistics are of one output at a time, so they can all share one remainder.
    Eigen::RowVectorXd variances = draws.remainder_root(k).colwise().squaredNorm();
    if (wanted.remainder) {
      values += wanted.remainder(values.rows(), random).lazyProduct(variances.cwiseSqrt());
      draws.to_physical(k, scale, scores, random, values);
    }
    for (Index q = 0; q < values.cols() && scale.warped() && !wanted.remainder; ++q)
      variances[q] = warp_with_remainder(scale.warps[q], variances[q], values.col(q));
    const Index draw = first_draw + k;
    if (wanted.poolable && misses.size() > 0) {
      const Index runs = group.runs.sites.size() + misses.rows();
      add_spikes({natural_order(group.size()), doubted, 0, runs}, misses, draw, random, values);
    }
    out.remainder(draw, map.outputs) = variances;
    for (Index q = 0; q < values.cols(); ++q)
      put(out.draws, draw, map.outputs[q], set.statistic(values.col(q), map.outputs[q]));
  }
}

// If the remainders are left out, their part in the variance shows when they are added to a draw.
void draw_mixed(const Model& model, const SampledStatistic& wanted, const PointSet& set,
                Index number, Random& random, StatisticDraws& out) {
  MixedDraws draws(model.latent(), *model.mixing(), set.x, number, set_count(model), random,
                   wanted.remainder, scatter_for(model, set));
  const Matrix scores = scores_for(model, set);
  const auto values_of = [&](Index k, double remainder) {
    return as_wanted(model, wanted, draws.values(k, remainder, scores));
  };
  const auto variances = [&](double remainder) -> Eigen::RowVectorXd {
    const Matrix values = values_of(0, remainder);
    return (values.rowwise() - values.colwise().mean()).cwiseAbs2().colwise().mean();
  };
  if (!wanted.remainder) {
    out.remainder.middleRows(number * draws_a_set, draws_a_set).rowwise() =
        ((variances(1) + variances(-1)) / 2 - variances(0)).cwiseMax(0);
  }
  std::vector<std::pair<Doubt, Matrix>> spikes;
  for (const Doubt& doubt : wanted.poolable ? model.doubts() : std::vector<Doubt>())
    spikes.emplace_back(doubt, model.misses_of(doubt.rows, doubt.outputs));
  for (Index k = 0; k < draws_a_set; ++k) {
    const Index draw = number * draws_a_set + k;
    Matrix values = values_of(k, wanted.remainder ? 1 : 0);
    for (const auto& [doubt, misses] : spikes) add_spikes(doubt, misses, draw, random, values);
    for (Index q = 0; q < values.cols(); ++q)
      put(out.draws, draw, q, set.statistic(values.col(q), q));
  }
}

// (sets, size * outputs) The statistic of the posterior mean on each of the fine sets.
Matrix of_fine_sets(const Model& model, const SampledStatistic& wanted,
                    const Execution& execution) {
  constexpr Index sets = 12;
  Matrix table(sets, wanted.size * model.outputs());
  parallel_for(sets, execution, [&](Index set) {
    Random random(model.problem().options.seed, Stream::points, 1000 + set);
    const PointSet points = wanted.fine_set(random);
    const Matrix values = mean_values(model, wanted, points, execution);
    for (Index q = 0; q < values.cols(); ++q)
      put(table, set, q, points.statistic(values.col(q), q));
  });
  return table;
}

// (size * outputs)
Eigen::RowVectorXd pooled_statistic(const SampledStatistic& wanted, const PointSet& any,
                                    const std::vector<Matrix>& means, const Execution& execution) {
  const Index rows = means[0].rows();
  const Index outputs = means[0].cols();
  Matrix pooled(1, wanted.size * outputs);
  parallel_for(outputs, execution, [&](Index output) {
    Vector values(rows * static_cast<Index>(means.size()));
    for (std::size_t set = 0; set < means.size(); ++set)
      values.segment(static_cast<Index>(set) * rows, rows) = means[set].col(output);
    put(pooled, 0, output, any.statistic(values, output));
  });
  return pooled;
}

}  // namespace

Matrix within_bounds(const Model& model, Matrix draws) {
  for (Index k = 0; k < draws.cols(); ++k) {
    const Warp& warp = model.warps()[k % model.outputs()];
    const double mean = draws.col(k).mean();
    if (warp.periodic)
      draws.col(k).array() += warp.physical(mean) - mean;
    else if (warp.bounds.bounded())
      draws.col(k) = draws.col(k).cwiseMax(warp.bounds.lowest).cwiseMin(warp.bounds.highest);
  }
  return draws;
}

Vector white_noise(Index points, Random& random) {
  constexpr Index size = 65'536;
  static const Vector list = normal_scores((Eigen::ArrayXd::LinSpaced(size, 0.5, size - 0.5) /
                                            size)(Random(0, Stream::remainder).permutation(size)));
  return list.segment(random.below(size - points), points);
}

Index affordable_points(const Model& model) {
  if (const Mixing* mixing = model.mixing())
    return std::clamp<Index>(400'000 / std::max(mixing->mixed(), model.outputs()), 251, 2039);
  return std::clamp<Index>(2'000'000 / model.outputs(), 251, 8191);
}

StatisticDraws sample_statistic(const Model& model, const SampledStatistic& wanted,
                                const Execution& execution) {
  const Index sets = set_count(model);
  const Index outputs = model.outputs();
  const Seed seed = model.problem().options.seed;
  require(sets * draws_a_set * wanted.size * outputs <= 200'000'000, wanted.size * outputs,
          " quantities are too many to draw at once");
  require(outputs <= 20'000,
          "this statistic takes at most 20000 outputs at a time; ask for it at some positions");
  StatisticDraws out{Matrix::Zero(sets * draws_a_set, wanted.size * outputs),
                     Matrix::Zero(sets * draws_a_set, outputs),
                     {},
                     0};
  std::vector<Matrix> means(sets);
  PointSet first;
  Matrix of_mean(sets, wanted.size * outputs);
  parallel_for(sets, execution, [&](Index set) {
    Random for_points(seed, Stream::points, set);
    Random random(seed, Stream::statistics, set);
    PointSet points = wanted.point_set(for_points);
    if (set == 0) first = points;
    means[set] = mean_values(model, wanted, points, execution);
    for (Index q = 0; q < outputs; ++q)
      put(of_mean, set, q, points.statistic(means[set].col(q), q));
    if (wanted.narrowed) points = wanted.narrowed(points, means[set]);
    for (const Group& group : model.groups()) {
      if (model.mixing() != nullptr || (wanted.inexact_only && model.orthonormal(group))) continue;
      draw_group(model, group, group.members[set * static_cast<Index>(group.members.size()) / sets],
                 wanted, points, set * draws_a_set, random, out);
    }
    if (model.mixing() != nullptr) draw_mixed(model, wanted, points, set, random, out);
    if (!wanted.poolable) means[set].resize(0, 0);
  });
  out.points = sets * means[0].rows();

  const Matrix anchors = wanted.fine_set ? of_fine_sets(model, wanted, execution) : of_mean;
  const Index count = anchors.rows();
  const Estimate across_sets(anchors);
  out.anchor = wanted.poolable ? pooled_statistic(wanted, first, means, execution)
                               : across_sets.value().transpose();
  // The anchor has an error of its own. Random weights on the sets' departures mimic it, and keep
  // the relations between the statistic's entries.
  const Matrix departures =
      (anchors.rowwise() - across_sets.value().transpose()) / std::sqrt(count * (count - 1));
  Random random(seed, Stream::points, sets);
  Matrix weights = random.normals(out.draws.rows(), count);
  // A few sets show the spread only roughly, and less still for a skewed output.
  const double freedom = static_cast<double>(count) / 2 - 1;
  for (auto row : weights.rowwise()) row *= std::sqrt(freedom / random.chi_squared(freedom));
  const Matrix errors = dense::product(weights, departures);
  for (Index draw = 0; draw < out.draws.rows(); ++draw) {
    const auto shown = of_mean.row(draw / draws_a_set).array();
    auto own = out.draws.row(draw).array();
    Eigen::Array<double, 1, Eigen::Dynamic> correction =
        (errors.row(draw) + out.anchor).array() - shown;
    if (wanted.is_share) {
      const auto rarer = shown.min(1 - shown);
      correction *= (rarer > 0).select((own.min(1 - own) / rarer).sqrt().min(1.0), 1.0);
    }
    own += correction;
  }
  return out;
}

}  // namespace bayeschaos
