#include "statistics/probe.hpp"

#include <algorithm>
#include <cmath>
#include <vector>

#include "basis/union.hpp"
#include "posterior/member_draws.hpp"
#include "support/message.hpp"
#include "support/order.hpp"
#include "support/parallel.hpp"

namespace bayeschaos {
namespace {

constexpr Index draws_a_set = 16;

Index set_count(const Model& model) { return model.outputs() > 16 ? 16 : 48; }

// One output's entries, among those of all outputs in a row.
void put(Matrix& table, Index row, Index output, const Vector& entries) {
  for (Index k = 0; k < entries.size(); ++k)
    table(row, k * (table.cols() / entries.size()) + output) = entries[k];
}

// The prior has errors of one size everywhere, and of independent signs. In a real output's tails
// they are larger: its small terms add up in the corners, and a skewed one is a convex function of
// a tamer one. At z standard deviations, a shifted log-normal output's slope is 1 + skewness z / 3;
// the allowance for corners, z^2 / 10, is from trials. This is what the two add to 1.
Eigen::ArrayXXd extra_slopes(const Matrix& means) {
  Eigen::ArrayXXd slopes = means.rowwise() - means.row(0);
  for (auto z : slopes.colwise()) {
    z -= z.mean();
    if (const double length = dense::length(z); length > 0) z *= std::sqrt(z.size()) / length;
    z = ((std::clamp(z.cube().mean(), -4.0, 4.0) / 3 * z).max(0.0) + z.square().min(9.0) / 10)
            .min(8.0);
  }
  return slopes;
}

// A warp or a ridge is chosen for the bulk of the runs, and a limit is a guess. In a tail they may
// be off for all points alike, which unlike the prior's errors does not average out. This is the
// shape of that error in each tail, in units of the typical error; its size is from trials.
Matrix tail_shapes(const Vector& means) {
  Eigen::ArrayXd z = means.array() - means.mean();
  if (const double length = dense::length(z); length > 0) z *= std::sqrt(z.size()) / length;
  Matrix shapes(z.size(), 2);
  shapes << (z - 0.5).max(0.0).min(4.0).square(), (-z - 0.5).max(0.0).min(4.0).square();
  return 0.6 * shapes;
}

// Some draws of one member, without the many terms that are small beside their error.
struct Batch {
  Batch(const Member& member, Random& random)
      : draws(member, draws_a_set, random),
        basis(member.component->basis()),
        kept(natural_order(basis.size())) {
    if (draws.mean().rows() > 1) return;
    Vector energies = Vector::Zero(basis.size());
    Matrix errors(basis.size(), draws_a_set);
    for (Index k = 0; k < draws_a_set; ++k) {
      const Matrix coefficients = draws.coefficients(k);
      energies += coefficients.transpose().cwiseAbs2() / draws_a_set;
      errors.col(k) = (coefficients - draws.mean()).transpose();
    }
    if (member.component->unlisted() == nullptr && member.component->remainder() == 0) return;
    const double error = mean_square(basis, errors) / draws_a_set;
    kept = falling_order(energies, 1);
    for (; kept.size() > 1 && dropped + energies[kept.back()] < 0.03 * error; kept.pop_back())
      dropped += energies[kept.back()];
    basis = BasisUnion({basis}).subset(kept);
  }

  MemberDraws draws;
  Basis basis;
  std::vector<Index> kept;
  double dropped = 0;
};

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

// A sample shows them as the rare points that they are.
void add_spikes(const Member& member, Index runs, double unit, Random& random, Matrix& values) {
  const double variance = (member.component->remainder() - member.smooth->remainder()) *
                          member.scale.root.squaredNorm() * member.scale.expectation();
  const double height = unit * std::sqrt(variance * static_cast<double>(runs));
  for (Index k = 0; k < values.rows() / runs; ++k)
    values(random.below(values.rows()), 0) += height * random.normal();
}

void draw_group(const Group& group, const Member& given, const Probe& probe, const PointSet& set,
                const Matrix& fitted_means, Index first_draw, Random& random, Probed& out) {
  const OutputMap& map = *group.map;
  const Index columns = map.loadings.rows();
  const bool rare = probe.poolable && given.smooth;
  const Member member = rare ? given.without_spikes() : given;
  const Batch all(member, random);
  const double beyond = member.component->beyond_listed();
  const Matrix means = fitted_means(Eigen::indexing::all, map.outputs);
  const bool limited = !group.state.draws[0].limits.empty();
  const bool formed = !map.warp.identity() || group.state.combines();
  // Stretching covers most of that, but cannot lower a tail that is held too high.
  const double share = probe.stretched ? (limited ? 0.25 : 0) : (formed ? 1 : 0);
  const Matrix tails = share > 0 ? Matrix(share * tail_shapes(means)) : Matrix();
  const Eigen::ArrayXXd slopes = probe.stretched ? extra_slopes(means) : Eigen::ArrayXXd();
  // About one point in as many as there are runs lies beyond a limit, and is somewhat off.
  const double held =
      limited ? std::pow(0.05 * map.loadings(0, 0), 2) / static_cast<double>(group.sites.size())
              : 0;
  // A design matrix is shared by as many draws as keep the values small.
  const Index batch = std::clamp<Index>(128 / columns, 1, draws_a_set);
  for (Index start = 0; start < draws_a_set; start += batch) {
    const Index count = std::min(batch, draws_a_set - start);
    Matrix coefficients(all.basis.size(), count * columns);
    for (Index k = 0; k < count; ++k)
      coefficients.middleCols(k * columns, columns) =
          all.draws.coefficients(start + k)(Eigen::indexing::all, all.kept).transpose();
    const Matrix sums = all.basis.evaluate(coefficients, set.x, {1});
    for (Index k = 0; k < count; ++k) {
      const Matrix root = dense::product(all.draws.scale_root(start + k).transpose(), map.loadings);
      Matrix values =
          dense::product(sums.middleCols(k * columns, columns), map.loadings).rowwise() +
          map.offset;
      // Statistics are of one output at a time, so they can all share one remainder.
      Eigen::RowVectorXd variances =
          beyond * root.colwise().squaredNorm() + all.dropped * map.loadings.row(0).cwiseAbs2();
      if (probe.remainder)
        values += probe.remainder(values.rows(), random).lazyProduct(variances.cwiseSqrt());
      // How far that holds is unknown, so draws go from not at all to twice as much.
      if (probe.stretched)
        values.array() += 2 * random.uniform() * slopes * (values - means).array();
      if (tails.size() > 0) {
        const double error = std::sqrt((values - means).cwiseAbs2().mean() + variances[0] + held);
        values += error * tails.lazyProduct(random.normals(2, 1));
      }
      if (rare) add_spikes(given, group.sites.size(), map.loadings(0, 0), random, values);
      if (probe.remainder || map.warp.identity()) {
        map.warp.to_physical(values.col(0));
      } else {
        variances[0] = warp_with_remainder(map.warp, variances[0], values.col(0));
      }
      const Index draw = first_draw + start + k;
      out.remainder(draw, map.outputs) = variances;
      for (Index q = 0; q < values.cols(); ++q)
        put(out.draws, draw, map.outputs[q], set.statistic(values.col(q), map.outputs[q]));
    }
  }
}

// (sets, size * outputs) The statistic of the posterior mean on each of the fine sets.
Matrix of_fine_sets(const Model& model, const Probe& probe, const Execution& execution) {
  constexpr Index sets = 12;
  Matrix table(sets, probe.size * model.outputs());
  parallel_for(sets, execution, [&](Index set) {
    Random random(model.study().options.seed, Stream::points, 1000 + set);
    const PointSet points = probe.fine_set(random);
    const Matrix values = model.mean_function()(points.x, {1, execution.monitor});
    for (Index q = 0; q < values.cols(); ++q)
      put(table, set, q, points.statistic(values.col(q), q));
  });
  return table;
}

// (size * outputs)
Eigen::RowVectorXd pooled_statistic(const Probe& probe, const PointSet& any,
                                    const std::vector<Matrix>& means, const Execution& execution) {
  const Index rows = means[0].rows();
  const Index outputs = means[0].cols();
  Matrix pooled(1, probe.size * outputs);
  parallel_for(outputs, execution, [&](Index output) {
    Vector values(rows * static_cast<Index>(means.size()));
    for (std::size_t set = 0; set < means.size(); ++set)
      values.segment(static_cast<Index>(set) * rows, rows) = means[set].col(output);
    put(pooled, 0, output, any.statistic(values, output));
  });
  return pooled;
}

}  // namespace

Index affordable_points(const Model& model) {
  return std::clamp<Index>(2'000'000 / model.outputs(), 251, 8191);
}

Probed run_probe(const Model& model, const Probe& probe, const Execution& execution) {
  const Index sets = set_count(model);
  const Index outputs = model.outputs();
  const Seed seed = model.study().options.seed;
  require(sets * draws_a_set * probe.size * outputs <= 200'000'000, probe.size * outputs,
          " quantities are too many to draw at once");
  Probed out{Matrix::Zero(sets * draws_a_set, probe.size * outputs),
             Matrix::Zero(sets * draws_a_set, outputs),
             {},
             0};
  std::vector<Matrix> means(sets);
  PointSet first;
  Matrix of_mean(sets, probe.size * outputs);
  parallel_for(sets, execution, [&](Index set) {
    Random for_points(seed, Stream::points, set);
    Random random(seed, Stream::statistics, set);
    const PointSet points = probe.point_set(for_points);
    if (set == 0) first = points;
    const Matrix fitted = means[set] = model.fitted_mean(points.x, {1, execution.monitor});
    for (const Group& group : model.groups())
      group.state.warp.to_physical(means[set].col(group.state.outputs[0]));
    for (Index q = 0; q < outputs; ++q)
      put(of_mean, set, q, points.statistic(means[set].col(q), q));
    for (const Group& group : model.groups()) {
      if (probe.inexact_only && model.orthonormal(group)) continue;
      draw_group(group, group.members[set * static_cast<Index>(group.members.size()) / sets], probe,
                 points, fitted, set * draws_a_set, random, out);
    }
    if (!probe.poolable) means[set].resize(0, 0);
  });
  out.points = sets * means[0].rows();

  const Matrix anchors = probe.fine_set ? of_fine_sets(model, probe, execution) : of_mean;
  const Index count = anchors.rows();
  const Estimate across_sets(anchors);
  out.anchor = probe.poolable ? pooled_statistic(probe, first, means, execution)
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
  out.draws += dense::product(weights, departures);
  for (Index set = 0; set < sets; ++set)
    out.draws.middleRows(set * draws_a_set, draws_a_set).rowwise() += out.anchor - of_mean.row(set);
  return out;
}

}  // namespace bayeschaos
