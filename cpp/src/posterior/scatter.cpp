#include "posterior/scatter.hpp"

#include <algorithm>
#include <map>

#include "noise/learned_noise.hpp"
#include "posterior/point_draws.hpp"
#include "rows/periods.hpp"
#include "support/normal.hpp"
#include "support/order.hpp"

namespace bayeschaos {
namespace {

// Every draw sorts their residuals.
constexpr Index most_residuals = 3000;

Vector slopes_at(const Warp& warp, const Vector& z) {
  return warp.curved() ? z.unaryExpr([&](double at) { return warp.slope(at); }).eval()
                       : Vector::Ones(z.size());
}

Vector unconfined(const Warp& warp, Vector z) {
  warp.unbounded().to_physical(z);
  return z;
}

// The extreme of the runs on the lower side, if several have it, or else 0 if none is below that;
// but only if so many of the shape's would lie beyond it that the runs could not have missed them.
double floor_of(const Vector& y, const Vector& simulated) {
  const double least = y.minCoeff();
  const double bound = (y.array() == least).count() > 2 ? least : least >= 0 ? 0 : -HUGE_VAL;
  const double expected =
      (simulated.array() < bound).cast<double>().mean() * static_cast<double>(y.size());
  return expected > 3 ? bound : -HUGE_VAL;
}

}  // namespace

Scatter::Scatter(const Model& model) : model_(model) {
  for (const Group& group : model.groups()) {
    if (!group.runs.random) continue;
    sources_.push_back(source_of(group));
    for (Index q = 0; q < group.size(); ++q)
      sources_.back().functions.emplace_back().score = functions_++;
  }
  Matrix scores = Matrix::Zero(is_joint() ? model.problem().x.rows() : 0, size());
  for (Source& source : sources_) {
    const Matrix z =
        model.fitted_mean(source.sites.x, {1})(Eigen::indexing::all, source.group->state.outputs);
    const Vector sizes = typical_sizes(*source.group, source.sites.x);
    for (Index q = 0; q < z.cols(); ++q) {
      const std::vector<Index> order = falling_order(-learn(source, q, z.col(q), sizes));
      for (std::size_t k = 0; k < order.size() && is_joint(); ++k)
        scores(source.rows[order[k]], source.functions[q].score) =
            normal_quantile((static_cast<double>(k) + 0.5) / static_cast<double>(order.size()));
    }
  }
  const Matrix gram =
      dense::product(scores.transpose(), scores) + 1e-3 * Matrix::Identity(size(), size());
  const Vector units = gram.diagonal().array().rsqrt();
  root_ = dense::cholesky_of(units.asDiagonal() * gram * units.asDiagonal());
}

Scatter::Source Scatter::source_of(const Group& group) const {
  std::vector<Index> rows;
  for (std::size_t row = 0; row < group.runs.site_of_row.size(); ++row) {
    if (group.runs.site_of_row[row] >= 0) rows.push_back(static_cast<Index>(row));
  }
  Source source{&group, {}, {}, {}, {}};
  std::map<Index, Index> renumbered;
  std::vector<Index> sites;
  for (const Index k : thin(static_cast<Index>(rows.size()), most_residuals)) {
    const auto [place, added] =
        renumbered.try_emplace(group.runs.site_of_row[rows[k]], sites.size());
    if (added) sites.push_back(place->first);
    source.rows.push_back(rows[k]);
    source.of_rows.push_back(place->second);
  }
  source.sites = group.runs.sites.subset(sites);
  return source;
}

// The shape may change along the function's own value, or along an input.
Vector Scatter::learn(Source& source, Index place, const Vector& z, const Vector& sizes) const {
  const Index output = source.group->state.outputs[place];
  const Warp warp = source.group->state.scale.warp(place);
  const Vector y = model_.problem().y(source.rows, output);
  const Points x = source.sites.x(source.of_rows, Eigen::indexing::all);
  const Vector fitted = unconfined(warp, z)(source.of_rows);
  const Vector residuals =
      (y - fitted).cwiseQuotient(sizes.cwiseProduct(slopes_at(warp, z))(source.of_rows));
  const bool own = !model_.problem().is_latent(output) && !warp.periodic;
  Matrix coordinates(y.size(), x.cols() + 1);
  coordinates << fitted, x;
  Function& function = source.functions[place];
  function.shape =
      source.group->size() == 1
          ? ScatterShape(residuals, coordinates.leftCols(std::min<Index>(x.cols(), 30) + 1),
                         source.of_rows)
          : ScatterShape(y.size());
  function.quantiles = function.shape.quantiles(residuals, nullptr);
  function.whole = own && (y.array() == y.array().round()).all();
  Vector simulated = z(source.of_rows).replicate(10, 1);
  add({0, function.shape, {}, {}, function.whole}, function.quantiles, warp, x.replicate(10, 1),
      sizes(source.of_rows).replicate(10, 1),
      Random(0, Stream::remainder).normals(simulated.size(), 1), simulated);
  if (own) function.bounds = {floor_of(y, simulated), -floor_of(-y, -simulated)};
  return residuals;
}

// Up to a factor, which cancels against that of the residuals.
Vector Scatter::typical_sizes(const Group& group, const Points& x) const {
  const Matrix places = noise_places(model_.problem().inputs, x);
  const std::vector<Index> some = thin(static_cast<Index>(group.members.size()), 8);
  Eigen::ArrayXd logs = Eigen::ArrayXd::Zero(x.rows());
  for (const Index k : some)
    logs += group.state.draws[k].noise<LearnedNoise>()->at(places).array().log();
  return (logs / static_cast<double>(2 * some.size())).exp();
}

void Scatter::add(const Function& function, const Matrix& quantiles, const Warp& warp,
                  const Points& x, const Vector& sizes, const Matrix& scores,
                  Eigen::Ref<Vector> values) {
  const Vector own = sizes.cwiseProduct(slopes_at(warp, values));
  values = unconfined(warp, values);
  const Index along = function.shape.along();
  // Functions that share a column of scores take different rows of it.
  const Index shift = 37 * (function.score / most_scores);
  const auto column = scores.col(function.score % most_scores);
  for (Index k = 0; k < values.size(); ++k) {
    const double score = column[shift > 0 ? (k + shift) % values.size() : k];
    const double run =
        values[k] +
        own[k] * function.shape.at(quantiles, score, along > 0 ? x(k, along - 1) : values[k]);
    values[k] = std::clamp(function.whole ? std::round(run) : run, function.bounds.lowest,
                           function.bounds.highest);
  }
  Warp confining;
  std::tie(confining.bounds, confining.periodic) = std::tie(warp.bounds, warp.periodic);
  confining.to_physical(values);
}

Matrix Scatter::correlated(const Matrix& scores) const {
  return size() > 1 ? dense::product(scores, root_.transpose()) : scores;
}

Matrix Scatter::central(const Points& x, const Matrix& scores) const {
  Matrix values = model_.fitted_mean(x, {1});
  const Matrix own = correlated(scores);
  for (const Group& group : model_.groups()) {
    for (Index q = 0; q < group.size() && !group.runs.random; ++q)
      group.state.scale.warp(q).to_physical(values.col(group.state.outputs[q]));
  }
  for (const Source& source : sources_) {
    const GroupState& state = source.group->state;
    const Vector sizes = typical_sizes(*source.group, x);
    for (Index q = 0; q < source.group->size(); ++q)
      add(source.functions[q], source.functions[q].quantiles, state.scale.warp(q), x, sizes, own,
          values.col(state.outputs[q]));
  }
  return values;
}

ScatterDraws::ScatterDraws(const Scatter& scatter, const Group& group, const Member& member,
                           const GroupDraws& draws, const Points& x)
    : source_(
          &*std::find_if(scatter.sources_.begin(), scatter.sources_.end(),
                         [&](const Scatter::Source& source) { return source.group == &group; })),
      y_(scatter.model_.problem().y),
      x_(x),
      design_(draws.design(source_->sites.x)) {
  const auto* noise = group.state.draws[&member - group.members.data()].noise<LearnedNoise>();
  at_sites_ = noise->at(source_->sites.places).cwiseSqrt();
  at_points_ = noise->at(noise_places(scatter.model_.problem().inputs, x)).cwiseSqrt();
}

// What the draw leaves of a site's mean is partly the function's remainder, and the noise's share
// of it is drawn given that sum.
void ScatterDraws::to_runs(const GroupDraws& draws, Index k, const OutputScale& scale,
                           const Matrix& scores, Random& random, Matrix& values) const {
  const Sites& sites = source_->sites;
  const Matrix z = draws.values(k, design_);
  const Eigen::RowVectorXd rests = draws.remainder_root(k).colwise().squaredNorm();
  const Eigen::RowVectorXd scales = draws.scale_variances(k);
  for (Index q = 0; q < values.cols(); ++q) {
    const Warp warp = scale.warp(q);
    const Eigen::ArrayXd slopes = slopes_at(warp, z.col(q));
    const Eigen::ArrayXd of_means = scales[q] * at_sites_.array().square() / sites.repeats.array();
    const Eigen::ArrayXd shares = of_means / (of_means + rests[q] + 1e-300);
    const Vector centres =
        sites.y.col(q).array() - shares * (sites.y.col(q) - unconfined(warp, z.col(q))).array() -
        slopes * (shares * rests[q]).sqrt() * random.normals(sites.size(), 1).array();
    const Vector residuals =
        (y_(source_->rows, draws.map().outputs[q]) - centres(source_->of_rows))
            .cwiseQuotient(Vector(slopes * at_sites_.array())(source_->of_rows));
    const Scatter::Function& function = source_->functions[q];
    Scatter::add(function, function.shape.quantiles(residuals, &random), warp, x_, at_points_,
                 scores, values.col(q));
  }
}

Matrix central_runs(const Model& model, const Points& x, const Matrix& scores,
                    const Execution& execution) {
  if (scores.size() == 0) return model.mean_function()(x, execution);
  const Matrix latent = model.scatter().central(x, scores);
  return model.mixing() != nullptr ? (*model.mixing())(latent) : latent;
}

Index scatter_size(const Model& model) { return model.any_random() ? model.scatter().size() : 0; }

}  // namespace bayeschaos
