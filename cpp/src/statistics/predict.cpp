// The spread of a prediction is taken about the value that is reported, so it also holds what the
// mean polynomial leaves out.
#include <cmath>

#include "bayeschaos/posterior.hpp"
#include "posterior/model.hpp"
#include "support/message.hpp"
#include "support/parallel.hpp"

namespace bayeschaos {
namespace {

constexpr Index max_values = 200'000'000;

// Calls add(root, shifts, variances) for each member, in the group's safe units. Shifts are of
// its mean from `value`, (points, outputs). At a point its covariance is variance * root root'.
template <class Add>
void for_each_member(const Group& group, const PointsRef& x, const PointsRef& value,
                     const Add& add) {
  const Matrix loadings = group.standard_loadings();
  const Matrix centre =
      (value(Eigen::indexing::all, group.state.outputs).rowwise() - group.state.offset) *
      group.safe_unit().cwiseInverse().asDiagonal();
  RowCache cache;
  for (const Member& member : group.members) {
    const PointMoments moments = member.component->predict(x, cache);
    add(dense::product(loadings.transpose(), member.scale.root),
        Matrix(dense::product(moments.mean, loadings) - centre),
        Vector(member.scale.expectation() * moments.variance));
  }
}

// (points) Between two outputs of a coregional fit, whose members go in pairs.
Vector joint_covariance(const Group& a, const Group& b, const PointsRef& x, const Points& value) {
  Vector sum = Vector::Zero(x.rows());
  RowCache cache;
  for (std::size_t k = 0; k < a.members.size(); ++k) {
    const auto shifts = [&](const Group& group) -> Vector {
      return group.members[k].component->predict(x, cache).mean.array() -
             (value.col(group.state.outputs[0]).array() - group.state.offset[0]) /
                 group.state.unit[0];
    };
    sum += shifts(a).cwiseProduct(shifts(b)) +
           a.members[k].component->covariance_with(*b.members[k].component, x, cache);
  }
  return a.state.unit[0] * b.state.unit[0] * sum / static_cast<double>(a.members.size());
}

Estimate noise_at(const Model& model, const Matrix& places) {
  constexpr Index count = 480;
  const Index outputs = model.outputs();
  require(count * places.rows() * outputs <= max_values,
          "that is too many points to draw the noise at; ask for fewer at a time");
  Matrix draws(count, places.rows() * outputs);
  Random random(model.study().options.seed, Stream::statistics);
  for (const Group& group : model.groups()) {
    for (Index draw = 0; draw < count; ++draw) {
      const std::size_t k = draw % group.members.size();
      const Scale& scale = group.members[k].scale;
      const double share = scale.freedom > 0 ? 1 / random.chi_squared(scale.freedom) : 1;
      const Matrix std =
          (share * scale.squares(group.map->loadings))
              .cwiseSqrt()
              .lazyProduct(group.state.draws[k].noise_at(places).cwiseSqrt().transpose());
      for (Index q = 0; q < std.rows(); ++q)
        draws(draw, Eigen::seqN(group.state.outputs[q], places.rows(), outputs)) = std.row(q);
    }
  }
  return Estimate(std::move(draws), not_negative);
}

}  // namespace

Estimate Posterior::predict(const PointsRef& x, const Execution& execution) const {
  const Points value = model_->fitted_mean(x, execution);
  Points std(x.rows(), outputs());
  for (const Group& group : model_->groups()) {
    parallel_ranges(x.rows(), 192, execution, [&](Index first, Index count) {
      Matrix squares = Matrix::Zero(count, group.state.unit.size());
      for_each_member(group, x.middleRows(first, count), value.middleRows(first, count),
                      [&](const Matrix& root, const Matrix& shifts, const Vector& variances) {
                        squares += shifts.cwiseAbs2() +
                                   variances.lazyProduct(dense::row_squares(root).transpose());
                      });
      std(Eigen::seqN(first, count), group.state.outputs) =
          (squares / static_cast<double>(group.members.size())).cwiseSqrt() *
          group.safe_unit().asDiagonal();
    });
  }
  if (!model_->warped())
    return {value.reshaped<Eigen::RowMajor>(), std.reshaped<Eigen::RowMajor>()};
  std::vector<Warp> warps(outputs());
  for (const Group& group : model_->groups()) warps[group.state.outputs[0]] = group.state.warp;
  return Estimate(Estimate::Warped{value.reshaped<Eigen::RowMajor>(),
                                   std.reshaped<Eigen::RowMajor>(), std::move(warps)});
}

Points Posterior::predict_covariance(const PointsRef& x, const Execution& execution) const {
  require(x.rows() * outputs() * outputs() <= max_values, x.rows(), " covariances of ", outputs(),
          " outputs are past the limit of ", max_values, " numbers");
  const Points value = model_->fitted_mean(x, execution);
  Points covariance = Points::Zero(x.rows() * outputs(), outputs());
  for (const Group& group : model_->groups()) {
    const Vector unit = group.safe_unit() / std::sqrt(group.members.size());
    for_each_member(group, x, value,
                    [&](const Matrix& root, const Matrix& shifts, const Vector& variances) {
                      execution.check();
                      const Matrix scaled = unit.asDiagonal() * root;
                      const Matrix shared = dense::product(scaled, scaled.transpose());
                      for (Index row = 0; row < x.rows(); ++row) {
                        const Vector shift = unit.cwiseProduct(shifts.row(row).transpose());
                        covariance.middleRows(row * outputs(), outputs())(group.state.outputs,
                                                                          group.state.outputs) +=
                            variances[row] * shared + shift.lazyProduct(shift.transpose());
                      }
                    });
    for (const Group& other : model_->groups()) {
      if (&other == &group || !model_->study().options.coregional || !group.state.fused() ||
          !other.state.fused())
        continue;
      const Vector shared = joint_covariance(group, other, x, value);
      for (Index row = 0; row < x.rows(); ++row)
        covariance(row * outputs() + group.state.outputs[0], other.state.outputs[0]) = shared[row];
    }
  }
  if (!model_->warped()) return covariance;
  // Outputs with a warp are each on their own.
  const Vector variances = predict(x, execution).std().cwiseAbs2();
  for (Index k = 0; k < variances.size(); ++k) covariance(k, k % outputs()) = variances[k];
  return covariance;
}

Estimate Posterior::gradient_error() const {
  constexpr Index count = 480;
  Matrix draws = Matrix::Zero(count, outputs());
  for (const Group& group : model_->groups()) {
    for (Index draw = 0; draw < count; ++draw) {
      const SlopeError& error = fused_of(group.state.draws[draw % group.members.size()]).slopes;
      draws(draw, group.state.outputs[0]) =
          std::sqrt(error.scatter + error.bias + std::pow(std::expm1(-error.log_gain), 2));
    }
  }
  return Estimate(std::move(draws), not_negative);
}

Estimate Posterior::noise() const {
  return noise_at(*model_, Matrix::Zero(1, 2 * inputs().size()));
}

Estimate Posterior::noise(const PointsRef& x) const {
  inputs().check_shape(x);
  for (Index row = 0; row < x.rows(); ++row) {
    for (Index i = 0; i < x.cols(); ++i) inputs().check_value(row, i, x(row, i));
  }
  return noise_at(*model_, noise_places(inputs(), x));
}

}  // namespace bayeschaos
