#include "statistics/mixed_outputs.hpp"

#include "support/message.hpp"
#include "support/order.hpp"
#include "support/parallel.hpp"

namespace bayeschaos::mixed {
namespace {

// (points, columns) From a list that runs point after point.
Matrix by_point(const Vector& list, Index points) {
  return list.reshaped<Eigen::RowMajor>(points, points > 0 ? list.size() / points : 0);
}

// Nothing is known of a derivation's shape, so whole functions are drawn.
Estimate drawn_at(const Posterior& posterior, const PointsRef& x, const Execution& execution) {
  constexpr Index count = 240;
  require(count * x.rows() * posterior.outputs() <= dense::max_values,
          "that is too many points to draw a derived quantity at; ask for fewer at a time");
  const std::vector<Function> draws = posterior.draw(count, posterior.seed(), execution);
  Matrix values(count, x.rows() * posterior.outputs());
  parallel_for(count, execution,
               [&](Index k) { values.row(k) = draws[k](x, {1}).reshaped<Eigen::RowMajor>(); });
  const Estimate drawn(std::move(values));
  return drawn.with_moments(posterior(x, execution).reshaped<Eigen::RowMajor>(), drawn.std());
}

}  // namespace

// An output that is passed keeps its own law. A field's is as uneven as its leading functions'.
Estimate predict(const Posterior& posterior, const PointsRef& x, const Execution& execution) {
  const Model& model = posterior.model();
  const Mixing& mixing = *model.mixing();
  model.check_mean();
  if (x.rows() == 0) return {Vector(), Vector()};
  if (mixing.derivation) return drawn_at(posterior, x, execution);
  const Estimate latent = Posterior(model.shared_latent()).predict(x, execution);
  const Estimate::Warped& normal = *latent.warped();
  const Matrix values = by_point(latent.value(), x.rows());
  const Matrix stds = by_point(latent.std(), x.rows());
  Estimate::Warped out{Vector(x.rows() * model.outputs()), {}, model.warps()};
  for (Vector* list : {&out.std, &out.unevenness, &out.lean}) list->resize(out.value.size());
  const auto table = [&](Vector& list) {
    return Points::Map(list.data(), x.rows(), model.outputs());
  };
  parallel_ranges(x.rows(), mixing.block(), execution, [&](Index first, Index count) {
    const Spread own =
        mixing.spread(values.middleRows(first, count), stds.middleRows(first, count), true);
    const Eigen::ArrayXXd both = own.above + own.below;
    table(out.value).middleRows(first, count) = own.value;
    table(out.std).middleRows(first, count) = both / 2;
    table(out.lean).middleRows(first, count) = (own.above - own.below).array() / both.max(1e-300);
  });
  const Matrix unevenness = by_point(normal.unevenness, x.rows());
  for (const Field& field : mixing.fields) {
    const Vector own =
        unevenness.middleCols(field.first, std::max<Index>(field.alone, 1)).rowwise().mean();
    table(out.unevenness)(Eigen::indexing::all, field.outputs) = own.replicate(1, field.size());
  }
  for (std::size_t k = 0; k < mixing.passed.size(); ++k) {
    const Index output = mixing.passed[k];
    const auto from = Eigen::seqN(mixing.passed_from[k], x.rows(), values.cols());
    table(out.value).col(output) = normal.value(from);
    table(out.std).col(output) = normal.std(from);
    table(out.unevenness).col(output) = normal.unevenness(from);
    out.warps[output] = normal.warps[mixing.passed_from[k]];
  }
  return Estimate(std::move(out));
}

// The mixing is differenced along each column of a root of the latent functions' covariance.
Points predict_covariance(const Posterior& posterior, const PointsRef& x,
                          const Execution& execution) {
  const Posterior latent(posterior.model().shared_latent());
  const Mixing& mixing = *posterior.model().mixing();
  const Matrix values = latent(x, execution);
  const Points theirs = latent.predict_covariance(x, execution);
  const Index size = posterior.outputs();
  Points covariance(x.rows() * size, size);
  parallel_for(x.rows(), execution, [&](Index row) {
    const Matrix own = theirs.middleRows(row * values.cols(), values.cols());
    const Matrix steps =
        dense::jittered_cholesky(own, (1e-12 * own.diagonal()).cwiseMax(1e-300)).transpose();
    const Matrix changes = dense::stacked<Matrix>(
        mixing(steps.rowwise() + values.row(row)) - mixing((-steps).rowwise() + values.row(row)),
        mixing(values.row(row), 1) - mixing(values.row(row), -1));
    covariance.middleRows(row * size, size) = dense::product(changes.transpose(), changes) / 4;
  });
  return covariance;
}

// The latent functions are each predicted without the run, and mixed. The variance is that of the
// side on which the run lies.
LeaveOneOut leave_one_out(const Posterior& posterior, const Execution& execution) {
  const Model& model = posterior.model();
  const Mixing& mixing = *model.mixing();
  const Posterior latent(model.shared_latent());
  const LeaveOneOut theirs = latent.leave_one_out(execution);
  const Matrix& y = posterior.y();
  LeaveOneOut out{Matrix::Constant(y.rows(), y.cols(), std::nan("")),
                  Matrix::Constant(y.rows(), y.cols(), std::nan(""))};
  std::vector<Index> rows;
  for (Index row = 0; row < y.rows(); ++row) {
    if (!y.row(row).array().isNaN().all()) rows.push_back(row);
  }
  parallel_ranges(
      static_cast<Index>(rows.size()), mixing.block(), execution, [&](Index first, Index count) {
        const std::vector<Index> some(rows.begin() + first, rows.begin() + first + count);
        const auto all = Eigen::indexing::all;
        Matrix values = latent.y()(some, all) - theirs.residuals(some, all);
        Matrix stds = theirs.variances(some, all).cwiseSqrt();
        // A field is already without the runs that it doubts.
        if (values.hasNaN()) {
          const Estimate fitted = latent.predict(Points(posterior.x()(some, all)), {1});
          stds = values.array().isNaN().select(by_point(fitted.std(), count), stds);
          values = values.array().isNaN().select(by_point(fitted.value(), count), values);
        }
        const Spread spread = mixing.spread(values, stds, true);
        const Eigen::ArrayXXd residuals = y(some, all) - spread.value;
        out.residuals(some, all) = residuals;
        out.variances(some, all) =
            (residuals > 0).select(spread.above.array(), spread.below.array()).square() +
            0 * residuals;
      });
  if (mixing.derivation) return out;
  out.residuals(Eigen::indexing::all, mixing.passed) =
      theirs.residuals(Eigen::indexing::all, mixing.passed_from);
  out.variances(Eigen::indexing::all, mixing.passed) =
      theirs.variances(Eigen::indexing::all, mixing.passed_from);
  return out;
}

Estimate noise(const Model& model, const Estimate& latent, const Matrix& values) {
  const Index size = values.rows() * model.outputs();
  if (latent.draws().isZero(0)) return Estimate(Matrix::Zero(2, size), not_negative);
  const bool dear = model.mixing()->derivation || model.outputs() > 20'000;
  const std::vector<Index> draws = thin(latent.draws().rows(), dear ? 48 : 240);
  require(static_cast<Index>(draws.size()) * size <= dense::max_values,
          "that is too many points to draw the noise at; ask for fewer at a time");
  Matrix stds(draws.size(), size);
  for (Index k = 0; k < stds.rows(); ++k) {
    const Spread own = model.mixing()->spread(
        values, by_point(latent.draws().row(draws[k]), values.rows()), false);
    stds.row(k) = Matrix((own.above + own.below) / 2).reshaped<Eigen::RowMajor>();
  }
  // An output's share of the noise is in the shapes, which its own runs show only roughly.
  Random random(model.problem().options.seed, Stream::statistics);
  for (const Field& field :
       model.mixing()->derivation ? std::vector<Field>() : model.mixing()->fields) {
    const double runs = model.latent().locate(field.first).first.runs.sites.observations();
    const double freedom = std::max(runs - static_cast<double>(field.alone + 1), 3.0);
    for (const Index output : field.outputs) {
      for (auto draw : stds.rowwise())
        draw(Eigen::seqN(output, values.rows(), model.outputs())) *=
            std::sqrt(freedom / random.chi_squared(freedom));
    }
  }
  return Estimate(std::move(stds), not_negative);
}

}  // namespace bayeschaos::mixed
