// Two runs at the same point differ only by their scatter, and half the mean square of that is its
// part of the variance. The inputs share the rest as they share the mean function's.
#include "posterior/scatter.hpp"
#include "quadrature/lattice.hpp"
#include "statistics/sampled_statistic.hpp"

namespace bayeschaos {

void add_scatter(const Model& model, PartialVariances& shares, const Execution& execution) {
  const Inputs& inputs = model.problem().inputs;
  const Index hidden = scatter_size(model);
  const auto moments = [](const Vector& values, Index) {
    const Index pairs = values.size() / 2;
    const Eigen::ArrayXd shifted = values.array() - values[0];
    return Vector{{values[0] + shifted.mean(), (shifted - shifted.mean()).square().mean(),
                   (values.head(pairs) - values.tail(pairs)).squaredNorm() /
                       static_cast<double>(values.size())}};
  };
  const auto sets_of = [&](Index points) {
    return [&, lattice = Lattice(points, inputs.size() + 2 * hidden)](Random& random) -> PointSet {
      const Matrix normals = lattice.normals(random);
      const Points x =
          place_in_order(inputs, natural_order(inputs.size()), normals.leftCols(inputs.size()));
      return {x.replicate(2, 1), moments,
              dense::stacked<Matrix>(normals.middleCols(inputs.size(), hidden),
                                     normals.rightCols(hidden))};
    };
  };
  const auto white = [](Index points, Random& random) -> Vector {
    return random.normals(points / 2, 1).replicate(2, 1);
  };
  const Index points = affordable_points(model);
  const Matrix draws =
      sample_statistic(
          model, {3, sets_of(std::max<Index>(points / 8, 509)), white, false, sets_of(points)},
          execution)
          .draws;

  const Index outputs = model.outputs();
  const Index slots = shares.slots.cols() / outputs;
  shares.scatter.setZero(shares.mean.rows(), outputs);
  const Vector before = shares.variance.rowwise().sum();
  for (Index output = 0; output < outputs; ++output) {
    for (Index k = 0; k < shares.mean.rows() && model.is_random(output); ++k) {
      const auto own = draws(k % draws.rows(), Eigen::seqN(output, 3, outputs));
      const double whole = std::max(own[1], 0.0);
      const double scatter = std::clamp(own[2], 0.0, whole);
      shares.slots.row(k).segment(output * slots, slots) *=
          (whole - scatter) / std::max(shares.variance(k, output), 1e-300);
      shares.mean(k, output) = own[0];
      shares.variance(k, output) = whole;
      shares.scatter(k, output) = scatter;
    }
  }
  if (shares.summed.size() > 0)
    shares.summed.array().colwise() *=
        (shares.variance - shares.scatter).rowwise().sum().array() / before.array();
}

}  // namespace bayeschaos
