#include "bayeschaos/distribution.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

#include "laws/shape.hpp"
#include "statistics/lattice.hpp"
#include "statistics/probe.hpp"
#include "support/message.hpp"

namespace bayeschaos {
namespace {

using Array = Eigen::ArrayXd;
using Statistic = std::function<Vector(const Vector&)>;

// A statistic of the output's values at points from the inputs' law.
Probed of_sample(const Posterior& posterior, Index size, const Statistic& statistic,
                 const Execution& execution) {
  const Inputs& inputs = posterior.inputs();
  const Lattice lattice(affordable_points(posterior.model()), inputs.size());
  const auto point_set = [&](Random& random) -> PointSet {
    return {place_in_order(inputs, natural_order(inputs.size()), lattice.normals(random)),
            statistic};
  };
  const auto white = [](Index points, Random& random) -> Vector {
    return random.normals(points, 1);
  };
  return run_probe(posterior.model(), {size, point_set, white, true}, execution);
}

// Measured from one value, so that a constant output gives exact zeros.
Array centred(const Vector& values) {
  const Array shifted = values.array() - values[0];
  return shifted - shifted.mean();
}

Estimate standard_moment(const Posterior& posterior, int order, Range range,
                         const Execution& execution) {
  const auto moment = [&](const Vector& values) {
    const Array spread = centred(values);
    const Array z = spread * (std::sqrt(values.size()) / dense::length(spread));
    return Vector::Constant(1, order == 3 ? z.cube().mean() : z.square().square().mean());
  };
  return Estimate(of_sample(posterior, 1, moment, execution).draws, range);
}

}  // namespace

Estimate quantile(const Posterior& posterior, const Vector& probabilities,
                  const Execution& execution) {
  for (const double p : probabilities) {
    require(p >= 1e-4 && p <= 0.9999,
            "a quantile's probability must be from 0.0001 to 0.9999, not ", p);
  }
  const auto select = [&](Vector values) -> Vector {  // NOLINT(performance-unnecessary-value-param)
    return probabilities.unaryExpr([&](double p) {
      const auto place =
          values.begin() + static_cast<Index>(p * static_cast<double>(values.size()));
      std::nth_element(values.begin(), place, values.end());
      return *place;
    });
  };
  return Estimate(of_sample(posterior, probabilities.size(), select, execution).draws);
}

Estimate probability(const Posterior& posterior, const Vector& above, const Vector& below,
                     const Execution& execution) {
  require(above.size() == below.size() && (above.array() <= below.array()).all(),
          "each `above` needs a `below` that is no smaller, and neither may be NaN");
  const auto share = [&](const Vector& values) -> Vector {
    return above.binaryExpr(below, [&](double low, double high) {
      return static_cast<double>((values.array() > low && values.array() <= high).count()) /
             static_cast<double>(values.size());
    });
  };
  Probed probed = of_sample(posterior, above.size(), share, execution);
  // An event that no point met may still happen. Half a point's weight goes to each side, which is
  // Jeffreys' prior.
  Random random(posterior.seed(), Stream::functions);
  const Matrix unseen =
      random.normals(probed.draws.rows(), 2).cwiseAbs2() / (2 * static_cast<double>(probed.points));
  const Eigen::ArrayXXd p = probed.draws.cwiseMax(0).cwiseMin(1);
  return Estimate(
      p + (1 - p).colwise() * unseen.col(0).array() - p.colwise() * unseen.col(1).array(),
      Range{0, 1});
}

Estimate density(const Posterior& posterior, const Vector& values, double bandwidth,
                 const Execution& execution) {
  require(values.allFinite() && std::isfinite(bandwidth) && bandwidth >= 0,
          "the values must be finite, and the bandwidth positive");
  const auto smooth = [&](Vector sample) -> Vector {  // NOLINT(performance-unnecessary-value-param)
    const auto count = static_cast<double>(sample.size());
    const double reach =
        bandwidth > 0 ? bandwidth : dense::length(centred(sample)) / std::sqrt(count) / 5;
    std::sort(sample.begin(), sample.end());
    return values.unaryExpr([&](double value) {
      const Index first =
          std::lower_bound(sample.begin(), sample.end(), value - reach) - sample.begin();
      const Index last =
          std::lower_bound(sample.begin(), sample.end(), value + reach) - sample.begin();
      return 0.75 *
             (1 - ((sample.segment(first, last - first).array() - value) / reach).square()).sum() /
             (count * reach);
    });
  };
  const Matrix draws = of_sample(posterior, values.size(), smooth, execution).draws;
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
  require(values.size() > 0 && values.size() <= 1000,
          "a main effect takes from 1 to 1000 values, not ", values.size());
  const Shape& shape = inputs.law(input).shape();
  Vector scores(values.size());
  for (Index k = 0; k < values.size(); ++k) {
    inputs.check_value(k, input, values[k]);
    // An atom stands for the middle of its step.
    const Tails at = shape.tails(values[k]);
    const Tails before =
        shape.tails(std::nextafter(values[k], -std::numeric_limits<double>::infinity()));
    scores[k] = std::clamp(
        Tails{(at.below + before.below) / 2, (at.above + before.above) / 2}.score(), -5.0, 5.0);
  }
  std::vector<Index> order = natural_order(inputs.size());
  std::swap(order[0], order[input]);
  const Lattice lattice(2 * affordable_points(posterior.model()) / values.size(), inputs.size());
  const Index each = lattice.size();
  const auto point_set = [&](Random& random) -> PointSet {
    Matrix normals = lattice.normals(random).replicate(values.size(), 1);
    normals.col(0) = scores.transpose().replicate(each, 1).reshaped();
    Points x = place_in_order(inputs, order, normals);
    x.col(input) = values.transpose().replicate(each, 1).reshaped();
    return {std::move(x), [&](const Vector& y) -> Vector {
              return y.reshaped(each, values.size()).colwise().mean();
            }};
  };
  // The part of the remainder that is this input's own does not average away.
  const auto own_part = [&](Index, Random& random) -> Vector {
    return random.normals(1, values.size()).replicate(each, 1).reshaped() /
           std::sqrt(inputs.size());
  };
  return Estimate(
      run_probe(posterior.model(), {values.size(), point_set, own_part, false}, execution).draws);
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
