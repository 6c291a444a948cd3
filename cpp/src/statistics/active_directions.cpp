#include <algorithm>
#include <cmath>
#include <utility>

#include "basis/directions.hpp"
#include "bayeschaos/derive.hpp"
#include "bayeschaos/insights.hpp"
#include "posterior/model.hpp"
#include "quadrature/lattice.hpp"
#include "support/message.hpp"
#include "support/normal.hpp"
#include "support/parallel.hpp"

namespace bayeschaos {
namespace {

// Between the spans of two sets of orthonormal columns.
double largest_angle(const Matrix& a, const Matrix& b) {
  const Matrix outside = b - dense::product(a, dense::product(a.transpose(), b));
  const double square = dense::eigenpairs(dense::product(outside.transpose(), outside)).values[0];
  return std::asin(std::sqrt(std::clamp(square, 0.0, 1.0))) * 180 / pi;
}

// Each draw has points of its own. Most of their sampling error shows in the posterior mean too,
// and is taken out.
std::vector<Matrix> drawn_moments(const Posterior& posterior, Index output,
                                  const Execution& execution) {
  constexpr Index count = 240;
  const Inputs& inputs = posterior.inputs();
  const bool mixed = posterior.model().is_mixed(output);
  const Posterior own = mixed ? select_outputs(posterior, output, 1) : posterior;
  const std::vector<Function> draws = own.draw(count, posterior.seed(), execution);
  const auto moments_of = [&](const Function& function, const Points& x) {
    return gradient_moments(
        inputs, x,
        mixed ? function.gradient(x, {1}) : function.polynomial(output).gradient(x, {1}));
  };
  const Lattice lattice(127, inputs.size());
  std::vector<Matrix> moments(count);
  std::vector<Matrix> of_mean(count);
  parallel_for(count, execution, [&](Index k) {
    Random random(posterior.seed(), Stream::points, k);
    const Points x = place_in_order(inputs, natural_order(inputs.size()), lattice.normals(random));
    of_mean[k] = moments_of(own.mean_function(), x);
    moments[k] = moments_of(draws[k], x) - of_mean[k];
  });
  Matrix anchor = Matrix::Zero(inputs.size(), inputs.size());
  for (const Matrix& each : of_mean) anchor += each / count;
  // The anchor has an error of its own, which is that of one set over the root of their number.
  for (Index k = 0; k < count; ++k) moments[k] += anchor + (of_mean[k] - anchor) / std::sqrt(count);
  return moments;
}

}  // namespace

ActiveDirections active_directions(const Posterior& posterior, Index count, Index output,
                                   const Execution& execution) {
  const Index size = posterior.inputs().size();
  require(count >= 1 && count <= size, "the number of directions must be from 1 to ", size,
          ", not ", count);
  require(!has_categories(posterior.inputs()), "categories have no order, and so no directions");
  require(!posterior.report(output).constant, "an output that does not vary has no directions");
  const std::vector<Matrix> moments = drawn_moments(posterior, output, execution);
  const auto draws = static_cast<Index>(moments.size());
  Matrix expected = Matrix::Zero(size, size);
  for (const Matrix& own : moments) expected += own / own.trace();
  require(expected.allFinite(), "an output that is level between its steps has no directions");
  Matrix centre = dense::eigenpairs(expected).vectors.leftCols(count);
  for (auto direction : centre.colwise()) {
    if (direction.maxCoeff() < -direction.minCoeff()) direction *= -1;
  }
  Matrix directions(draws, count * size);
  Matrix shares(draws, count);
  Matrix angles(draws, count);
  parallel_for(draws, execution, [&](Index draw) {
    const dense::Eigenpairs pairs = dense::eigenpairs(moments[draw]);
    const Vector values = pairs.values.cwiseMax(0);
    shares.row(draw) = values.head(count) / values.sum();
    for (Index k = 0; k < count; ++k) {
      const auto direction = pairs.vectors.col(k);
      directions.row(draw).segment(k * size, size) =
          std::copysign(1.0, direction.dot(centre.col(k))) * direction;
      angles(draw, k) = largest_angle(centre.leftCols(k + 1), pairs.vectors.leftCols(k + 1));
    }
  });
  const Estimate drawn(std::move(directions), {-1, 1});
  return {drawn.with_moments(centre.reshaped(), drawn.std()), Estimate(std::move(shares), {0, 1}),
          Estimate(std::move(angles), {0, 90})};
}

}  // namespace bayeschaos
