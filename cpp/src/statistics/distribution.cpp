#include "bayeschaos/distribution.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

#include "laws/shape.hpp"
#include "posterior/point_draws.hpp"
#include "quadrature/lattice.hpp"
#include "statistics/quantile_points.hpp"
#include "statistics/rare_events.hpp"
#include "statistics/sampled_statistic.hpp"
#include "statistics/spikes.hpp"
#include "statistics/ties.hpp"
#include "support/message.hpp"
#include "support/order.hpp"
#include "support/parallel.hpp"
#include "support/selection.hpp"

namespace bayeschaos {
namespace {

using Array = Eigen::ArrayXd;
using Statistic = std::function<Vector(const Vector&, Index)>;

// As in SampledStatistic. A share is of the values as they are reported.
enum class Reading : std::uint8_t { about_mean, as_reported, share };

// A statistic of the output's values at points from the inputs' law.
StatisticDraws of_sample(const Posterior& posterior, Index size, const Statistic& statistic,
                         const Execution& execution, Reading reading = Reading::about_mean,
                         const decltype(SampledStatistic::narrowed)& narrowed = {}) {
  const Inputs& inputs = posterior.inputs();
  const Index hidden = scatter_size(posterior.model());
  const Lattice lattice(affordable_points(posterior.model()) / (hidden > 0 ? 2 : 1),
                        inputs.size() + hidden);
  const auto point_set = [&](Random& random) -> PointSet {
    const Matrix uniforms = lattice.uniforms(random);
    Points x(uniforms.rows(), inputs.size());
    if (inputs.dependent())
      x = place_in_order(inputs, natural_order(x.cols()),
                         normal_scores(uniforms.leftCols(x.cols())));
    for (Index i = 0; i < x.cols() && !inputs.dependent(); ++i)
      x.col(i) = place_one(inputs.law(i), uniforms.col(i));
    return {std::move(x), statistic, normal_scores(uniforms.rightCols(hidden))};
  };

  return sample_statistic(posterior.model(),
                          {size,
                           point_set,
                           white_noise,
                           true,
                           {},
                           false,
                           reading == Reading::about_mean,
                           reading == Reading::share,
                           narrowed},
                          execution);
}

// Measured from one value, so that a constant output gives exact zeros.
Array centred(const Vector& values) {
  const Array shifted = values.array() - values[0];
  return shifted - shifted.mean();
}

// A high moment may live in a tail beyond every point. What the two most extreme points add is a
// measure of that, and each draw adds an uncertain multiple of it.
Estimate standard_moment(const Posterior& posterior, int order, Range range,
                         const Execution& execution) {
  const auto moment = [&](const Vector& values, Index) {
    const Array spread = centred(values);
    const Array z = spread * (std::sqrt(values.size()) / dense::length(spread));
    const auto count = static_cast<double>(values.size());
    return Vector{{order == 3 ? z.cube().mean() : z.square().square().mean(),
                   std::pow(z.minCoeff(), order) / count, std::pow(z.maxCoeff(), order) / count}};
  };
  const StatisticDraws sampled = of_sample(posterior, 3, moment, execution);
  const Index outputs = posterior.outputs();
  const Matrix multiples =
      Random(posterior.seed(), Stream::functions).normals(sampled.draws.rows(), 2).array().exp();
  const Matrix extremes = sampled.anchor.tail(2 * outputs).reshaped(outputs, 2);
  return estimate_of(
      posterior.model(),
      sampled.draws.leftCols(outputs) + dense::product(multiples, extremes.transpose()), range);
}

}  // namespace

Estimate quantile(const Posterior& posterior, const Vector& probabilities,
                  const Execution& execution) {
  for (const double p : probabilities) {
    require(p >= 1e-12 && p <= 1 - 1e-12,
            "a quantile's probability must be from 1e-12 to 1 - 1e-12, not ", p);
    const Inputs& inputs = posterior.inputs();
    require(!inputs.sampled() ||
                std::min(p, 1 - p) * static_cast<double>(inputs.samples().rows()) > 0.02,
            "the inputs are given by samples, which are too few to show the quantile at ", p);
  }
  const RareDraws far = rare_quantiles(posterior, probabilities, execution);
  const auto plain = [&] {
    const QuantilePoints points(posterior, probabilities, execution);
    return of_sample(
               posterior, probabilities.size(),
               [&](const Vector& values, Index) { return points.quantiles(values); }, execution,
               Reading::about_mean,
               [&](const PointSet& set, const Matrix& means) {
                 return points.narrowed(set, means);
               })
        .draws;
  };
  const Estimate found = estimate_of(
      posterior.model(), within_bounds(posterior.model(), with_plain_draws(far, plain)));
  const auto is_far = [](const Vector& draws) { return draws.size() > 0; };
  return std::any_of(far.begin(), far.end(), is_far) ? with_medians(found) : found;
}

namespace {

// (draws, arguments * outputs) As shares of points from the inputs' law.
Matrix shares_of_points(const Posterior& posterior, const Vector& above, const Vector& below,
                        const Ties& ties, const Execution& execution) {
  // How far to move a tied threshold is uncertain, so each draw lies between a short and a long
  // move.
  const auto share = [&](const Vector& values, Index output) -> Vector {
    const auto count = static_cast<double>(values.size());
    const double spread = dense::length(centred(values)) / std::sqrt(count);
    Matrix shares(above.size(), 2);
    // For many thresholds, sorting costs less than a pass for each.
    const Vector rising = above.size() > 16 ? sorted(values) : Vector();
    for (Index k = 0; k < shares.size(); ++k) {
      const double errors = k < above.size() ? 1 : 4;
      const double low = ties.moved(above[k % above.size()], output, errors, spread);
      const double high = ties.moved(below[k % above.size()], output, errors, spread);
      const double period = posterior.output(output).period;
      if (period > 0 && std::isfinite(high - low)) {
        const Array past = values.array() - low;
        shares(k) = (past - period * (past / period).floor() <= high - low).cast<double>().mean();
      } else if (rising.size() > 0) {
        const auto first = std::upper_bound(rising.begin(), rising.end(), low);
        shares(k) =
            static_cast<double>(std::upper_bound(first, rising.end(), high) - first) / count;
      } else {
        shares(k) = (values.array() > low && values.array() <= high).cast<double>().mean();
      }
    }
    return shares.reshaped();
  };
  const StatisticDraws sampled =
      of_sample(posterior, 2 * above.size(), share, execution, Reading::share);
  Random random(posterior.seed(), Stream::functions);
  const Index size = sampled.draws.cols() / 2;
  Eigen::ArrayXXd p = sampled.draws.leftCols(size);
  for (Index draw = 0; draw < p.rows(); ++draw)
    p.row(draw) += random.uniform() * (sampled.draws.row(draw).tail(size).array() - p.row(draw));
  p = p.max(0.0).min(1.0);
  // An event that no point met may still happen. Half a point's weight goes to each side, which is
  // Jeffreys' prior. Of an output that was the same in every run, only those runs are known.
  const Inputs& inputs = posterior.inputs();
  const Index distinct = inputs.sampled() ? inputs.samples().rows() : sampled.points;
  const Eigen::ArrayXXd unseen = random.normals(sampled.draws.rows(), 2).cwiseAbs2() / 2;
  for (Index k = 0; k < size; ++k) {
    const Index output = k % posterior.outputs();
    const Group& group = posterior.model().locate(output).first;
    const bool blind =
        posterior.model().is_constant(output) && static_cast<double>(group.runs.sites.size()) <
                                                     posterior.model().problem().possible_points();
    const Eigen::ArrayXXd weights =
        1 - (-unseen / static_cast<double>(blind ? group.runs.sites.size() : distinct)).exp();
    p.col(k) += (1 - p.col(k)) * weights.col(0) - p.col(k) * weights.col(1);
    const Range bounds = posterior.model().warps()[output].bounds;
    const Range event{above[k / posterior.outputs()], below[k / posterior.outputs()]};
    if (posterior.output(output).period > 0 && std::isfinite(event.highest - event.lowest))
      continue;
    if (event.lowest >= std::min(bounds.highest, event.highest) || event.highest < bounds.lowest)
      p.col(k) = 0;
    if ((event.lowest < bounds.lowest || event.lowest == -HUGE_VAL) &&
        event.highest >= bounds.highest)
      p.col(k) = 1;
  }
  return p;
}

}  // namespace

Estimate probability(const Posterior& posterior, const Vector& above, const Vector& below,
                     const Execution& execution) {
  require(above.size() == below.size() && (above.array() <= below.array()).all(),
          "each `above` needs a `below` that is no smaller, and neither may be NaN");
  const Ties ties(posterior, execution);
  const auto moved = [&](const Vector& ends) -> Matrix {
    return Matrix::NullaryExpr(ends.size(), posterior.outputs(), [&](Index k, Index output) {
      return ties.moved(ends[k], output, 2, posterior.model().typical_spread(output));
    });
  };
  const auto plain = [&] { return shares_of_points(posterior, above, below, ties, execution); };
  return with_medians(Estimate(
      with_plain_draws(rare_probabilities(posterior, moved(above), moved(below), execution), plain),
      {0, 1}));
}

Estimate density(const Posterior& posterior, const Vector& values, double bandwidth,
                 const Execution& execution) {
  require(values.allFinite() && std::isfinite(bandwidth) && bandwidth >= 0,
          "the values must be finite, and the bandwidth positive");
  const auto smooth = [&](const Vector& drawn, Index output) -> Vector {
    const Vector sample = sorted(drawn);
    const Range bounds = posterior.model().warps()[output].bounds;
    const auto count = static_cast<double>(sample.size());
    const double spread = dense::length(centred(sample)) / std::sqrt(count);
    // A long tail must not blur the bulk.
    const double bulk = sample[sample.size() * 3 / 4] - sample[sample.size() / 4];
    const double reach = bandwidth > 0
                             ? bandwidth
                             : (bulk > 0 ? std::clamp(bulk, spread / 1000, spread) : spread) / 5;
    // What lies at a bound has no density, and near one only part of the window is open.
    const auto mass_below = [&](double gap) {
      const double u = std::clamp(gap / reach, -1.0, 1.0);
      return 0.5 + 0.75 * u - 0.25 * u * u * u;
    };
    return values.unaryExpr([&](double value) {
      if (!bounds.holds(value)) return 0.0;
      const auto first =
          std::upper_bound(sample.begin(), sample.end(), std::max(value - reach, bounds.lowest));
      const auto last =
          std::lower_bound(first, sample.end(), std::min(value + reach, bounds.highest));
      const auto near = sample.segment(first - sample.begin(), last - first).array();
      return 0.75 * (1 - ((near - value) / reach).square()).sum() /
             (count * reach *
              (mass_below(bounds.highest - value) - mass_below(bounds.lowest - value)));
    });
  };
  const Matrix draws =
      of_sample(posterior, values.size(), smooth, execution, Reading::as_reported).draws;
  return Estimate((draws.array() < 0).select(0, draws), not_negative);
}

Estimate skewness(const Posterior& posterior, const Execution& execution) {
  return standard_moment(posterior, 3, {}, execution);
}

Estimate kurtosis(const Posterior& posterior, const Execution& execution) {
  return standard_moment(posterior, 4, not_negative, execution);
}

Estimate main_effect(const Posterior& posterior, Index input, const Vector& values,
                     const Execution& execution) {
  const Inputs& inputs = posterior.inputs();
  require(input >= 0 && input < inputs.size(), "there is no input ", input, " among ",
          inputs.size());
  posterior.model().check_mean();
  require(values.size() > 0 && values.size() <= 1000,
          "a main effect takes from 1 to 1000 values, not ", values.size());
  const Shape& shape = inputs.law(input).shape();
  for (Index k = 0; k < values.size(); ++k) inputs.check_value(k, input, values[k]);
  // An atom is a whole step of the distribution function, and any score within it.
  const auto scores_of = [&](double value, const Vector& normals) -> Vector {
    const Tails at = shape.tails(value);
    const Tails before =
        shape.tails(std::nextafter(value, -std::numeric_limits<double>::infinity()));
    return normals.unaryExpr([&](double z) {
      const double u = normal_cdf(z);
      const Tails within{before.below + u * (at.below - before.below),
                         before.above + u * (at.above - before.above)};
      return std::clamp(within.score(), -5.0, 5.0);
    });
  };
  std::vector<Index> order = natural_order(inputs.size());
  std::swap(order[0], order[input]);
  const Lattice lattice(2 * affordable_points(posterior.model()) / values.size(), inputs.size());
  const Index each = lattice.size();
  const auto point_set = [&](Random& random) -> PointSet {
    Matrix normals = lattice.normals(random).replicate(values.size(), 1);
    for (Index k = 0; k < values.size() && inputs.dependent(); ++k) {
      normals.col(0).segment(k * each, each) =
          scores_of(values[k], normals.col(0).segment(k * each, each));
    }
    Points x = place_in_order(inputs, order, normals);
    x.col(input) = values.transpose().replicate(each, 1).reshaped();
    return {std::move(x), [&](const Vector& y, Index) -> Vector {
              return y.reshaped(each, values.size()).colwise().mean();
            }};
  };
  // The part of the remainder that is this input's own does not average away.
  const auto own_part = [&](Index, Random& random) -> Vector {
    Vector parts(each * values.size());
    for (Index k = 0; k < values.size(); ++k)
      parts.segment(k * each, each).setConstant(random.normal() / std::sqrt(inputs.size()));
    return parts;
  };
  return Estimate(within_bounds(
      posterior.model(),
      sample_statistic(posterior.model(), {values.size(), point_set, own_part, false}, execution)
          .draws));
}

Matrix simulate(const Posterior& posterior, const PointsRef& at, Index count, Seed seed,
                const Execution& execution) {
  const Model& model = posterior.model();
  const Points x = at;
  require(count > 0 && count <= dense::max_values / std::max<Index>(x.rows() * model.outputs(), 1),
          "there must be 1 or more runs at each point, and at most ", dense::max_values,
          " values in all");
  const Mixing mixing = model.whole_mixing();
  const Scatter* scatter = model.any_random() ? &model.scatter() : nullptr;
  const Index sets = (count + draws_a_set - 1) / draws_a_set;
  Matrix runs(sets * draws_a_set, x.rows() * model.outputs());
  parallel_for(x.rows() > 0 ? sets : 0, execution, [&](Index set) {
    Random random(seed, Stream::functions, set);
    MixedDraws draws(model.latent(), mixing, x, set, sets, random, {}, scatter);
    for (Index k = 0; k < draws_a_set; ++k) {
      const Matrix scores = scatter != nullptr
                                ? scatter->correlated(random.normals(x.rows(), scatter->size()))
                                : Matrix();
      runs.row(k * sets + set) = draws.values(k, 1, scores).reshaped<Eigen::RowMajor>();
    }
  });
  return runs.topRows(count);
}

Estimate statistic(const Posterior& posterior,
                   const std::function<Vector(const Function&)>& of_draw, Index draws, Seed seed,
                   const Execution& execution) {
  Matrix values;
  Index row = 0;
  for (const Function& function : posterior.draw(draws, seed, execution)) {
    const Vector value = of_draw(function);
    if (row == 0) values.resize(draws, value.size());
    require(value.size() == values.cols(), "the statistic gave ", values.cols(),
            " values for one draw and ", value.size(), " for another");
    values.row(row++) = value;
  }
  return Estimate(std::move(values));
}

}  // namespace bayeschaos
