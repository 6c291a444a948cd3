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

// The golden ratio spreads any stretch of these evenly between 0 and 1.
double even_share(Index k) { return std::fmod(0.6180339887 * static_cast<double>(k + 1), 1.0); }

Vector slopes_at(const Warp& warp, const Vector& z) {
  return warp.curved() ? z.unaryExpr([&](double at) { return warp.slope(at); }).eval()
                       : Vector::Ones(z.size());
}

Vector unconfined(const Warp& warp, Vector z) {
  warp.unbounded().to_physical(z);
  return z;
}

}  // namespace

// The least run, if several have it, or else 0 if none is below that. The more of the model's runs
// would lie beyond it, the less likely that the real ones missed them by chance.
Scatter::Bound Scatter::floor_of(const Vector& y, const Vector& simulated) {
  const double least = y.minCoeff();
  const bool piles_up = (y.array() == least).count() > 2;
  if (!piles_up && least < 0) return {-HUGE_VAL, 0};
  if (piles_up && least == 0) return {0, 1};
  const double bound = piles_up ? least : 0;
  // A law that goes on gives the next value a fair share of the pile.
  const double expected =
      std::max((simulated.array() < bound).cast<double>().mean() * static_cast<double>(y.size()),
               0.25 * (y.array() == bound).cast<double>().sum());
  return {bound, 1 / (1 + (piles_up ? 20 : 4) * std::exp(-expected))};
}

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
  Source source{&group, {}, {}, {}, {}, {}};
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
  const auto runs = static_cast<Index>(source.rows.size());
  const Index each = std::max<Index>(3, 1500 / runs);
  source.scores = Matrix::NullaryExpr(runs, each, [&](Index run, Index k) {
    return normal_quantile((static_cast<double>(k) + even_share(run)) / static_cast<double>(each));
  });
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
  function.whole = own && (y.array() == y.array().round()).all();
  const auto central = [&] {
    return drawn(source, place, unconfined(warp, z), sizes.cwiseProduct(slopes_at(warp, z)),
                 nullptr);
  };
  if (own) {
    Vector simulated = z(source.of_rows).replicate(10, 1);
    add(function, {central().quantiles, {}, {}}, warp, x.replicate(10, 1),
        sizes(source.of_rows).replicate(10, 1),
        Random(0, Stream::remainder).normals(simulated.size(), 1).replicate(1, size()), simulated);
    function.lower = floor_of(y, simulated);
    function.upper = floor_of(-y, -simulated);
    function.upper.value *= -1;
  }
  function.central = central();
  return residuals;
}

// The same weights serve the residuals, the runs and their sites, so that the map mends only what
// the rest gets wrong.
Scatter::Drawn Scatter::drawn(const Source& source, Index place, const Vector& centres,
                              const Vector& sizes, Random* random) const {
  const Function& function = source.functions[place];
  const auto uniform = [&] { return random != nullptr ? random->uniform() : 0.5; };
  Vector y = model_.problem().y(source.rows, source.group->state.outputs[place]);
  // A whole number stands for all that would round to it.
  for (Index run = 0; run < y.size() && function.whole; ++run) y[run] += even_share(run) - 0.5;
  const Vector weights = Vector::NullaryExpr(
      y.size(), [&] { return -std::log(uniform()) / (random != nullptr ? 1 : std::log(2.0)); });
  Drawn out{
      function.shape.quantiles((y - centres(source.of_rows)).cwiseQuotient(sizes(source.of_rows)),
                               weights, random),
      {},
      {}};
  if (uniform() < function.lower.probability) out.bounds.lowest = function.lower.value;
  if (uniform() < function.upper.probability) out.bounds.highest = function.upper.value;
  if (source.group->size() > 1) return out;
  const Index along = function.shape.along();
  const Matrix simulated =
      Matrix::NullaryExpr(y.size(), source.scores.cols(), [&](Index run, Index k) {
        const Index site = source.of_rows[run];
        return centres[site] +
               sizes[site] *
                   function.shape.at(out.quantiles, source.scores(run, k),
                                     along > 0 ? source.sites.x(site, along - 1) : centres[site]);
      });
  out.map = {simulated, y, weights, function.whole ? Range() : out.bounds};
  return out;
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

void Scatter::add(const Function& function, const Drawn& drawn, const Warp& warp, const Points& x,
                  const Vector& sizes, const Matrix& scores, Eigen::Ref<Vector> values) {
  const Vector own = sizes.cwiseProduct(slopes_at(warp, values));
  values = unconfined(warp, values);
  const Index along = function.shape.along();
  // Functions that share a column of scores take different rows of it.
  const Index shift = 37 * (function.score / most_scores);
  const auto column = scores.col(function.score % most_scores);
  for (Index k = 0; k < values.size(); ++k) {
    const double score = column[shift > 0 ? (k + shift) % values.size() : k];
    const double run =
        drawn.map(values[k] + own[k] * function.shape.at(drawn.quantiles, score,
                                                         along > 0 ? x(k, along - 1) : values[k]));
    values[k] = std::clamp(function.whole ? std::round(run) : run, drawn.bounds.lowest,
                           drawn.bounds.highest);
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
      add(source.functions[q], source.functions[q].central, state.scale.warp(q), x, sizes, own,
          values.col(state.outputs[q]));
  }
  return values;
}

ScatterDraws::ScatterDraws(const Scatter& scatter, const Group& group, const Member& member,
                           const GroupDraws& draws, const Points& x)
    : scatter_(scatter),
      source_(
          &*std::find_if(scatter.sources_.begin(), scatter.sources_.end(),
                         [&](const Scatter::Source& source) { return source.group == &group; })),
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
    Scatter::add(source_->functions[q],
                 scatter_.drawn(*source_, q, centres, slopes * at_sites_.array(), &random), warp,
                 x_, at_points_, scores, values.col(q));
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
