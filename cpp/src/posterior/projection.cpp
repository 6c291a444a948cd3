#include "posterior/projection.hpp"

#include "basis/spectrum.hpp"
#include "bayeschaos/quadrature.hpp"
#include "posterior/point_draws.hpp"
#include "quadrature/expansion.hpp"
#include "quadrature/lattice.hpp"
#include "support/parallel.hpp"

namespace bayeschaos {
namespace {

// (points, columns)
using Values = std::function<Matrix(const Points&)>;

Values values_of(const Polynomial& function) {
  return [&function](const Points& x) -> Matrix { return function(x, {1}); };
}

// Along lines in one input through some points, the mean square of each degree's coefficient is the
// variance of all the terms that have that degree. Products of those shares rank the terms.
// The columns of `function` are scaled to have variances that sum to 1.
IndexSet leading_terms_of(const Inputs& inputs, const Values& function, const Points& through,
                          Index most, bool own_laws) {
  std::vector<int> tops;
  Vector shares;
  for (Index i = 0; i < inputs.size(); ++i) {
    const Law& law = inputs.law(i);
    int top = std::min(law.max_degree(), is_unbounded(law) ? 12 : 30);
    const Rule rule = fine_rule(law);
    const Index nodes = rule.nodes.size();
    Points x = through(
        Eigen::ArrayX<Index>::LinSpaced(nodes * through.rows(), 0, nodes * through.rows() - 1) /
            nodes,
        Eigen::indexing::all);
    const Range far{law.from_score(-8), law.from_score(8)};
    x.col(i) = rule.nodes
                   .unaryExpr([&](double t) {
                     const double at = law.nearest(law.physical(t));
                     return own_laws ? at : std::clamp(at, far.lowest, far.highest);
                   })
                   .replicate(through.rows(), 1);
    const Matrix lines = function(x).reshaped(nodes, Eigen::AutoSize);
    const Matrix weighted =
        rule.weights.asDiagonal() * law.recurrence(top).table(rule.nodes).rightCols(top);
    const Vector own = dense::row_squares(dense::product(weighted.transpose(), lines)) /
                       static_cast<double>(through.rows());
    while (top > 0 && !(own[top - 1] > 1e-18)) --top;
    tops.push_back(top);
    shares = dense::stacked<Vector>(shares, own.head(top).cwiseMin(1));
  }
  const Spectrum spectrum{FactorLayout(tops), shares, Vector::Ones(inputs.size())};
  return spectrum.leading_terms(std::max<Index>(most - shares.size(), 200), 1e-18);
}

// Least squares on points that reach into the tails, with weights that undo that. The function was
// `fitted` for some laws, and is projected under `inputs`.
class LeastSquares {
 public:
  LeastSquares(const Inputs& inputs, const Inputs& fitted, const Values& function,
               const Execution& execution, Index count = 8191)
      : basis_(inputs, IndexSet(inputs.size())) {
    Random random(0, Stream::points);
    WeightedPoints points =
        widened_points(inputs, Lattice(count, inputs.size()).uniforms(random), 1.2);
    x = std::move(points.x);
    roots_ = points.weights.sqrt();
    const Matrix y = function(x);
    const Vector scales = Vector::NullaryExpr(y.cols(), [&](Index k) {
      const double variance = mean_of((y.col(k).array() - mean_of(y.col(k))).square());
      const bool varies = variance > 1e-26 * mean_of(y.col(k).array().square());
      return varies ? 1 / std::sqrt(variance * static_cast<double>(y.cols())) : 0;
    });
    const auto scaled = [&](const Points& at) -> Matrix {
      return function(at) * scales.asDiagonal();
    };
    const Points through =
        widened_points(
            inputs,
            Lattice(61, inputs.size()).uniforms(random).topRows(inputs.size() > 30 ? 6 : 24), 0)
            .x;
    basis_ = {inputs, leading_terms_of(inputs, scaled, through, count / 8 - 23, inputs == fitted)};
    design_ = basis_.design(x, execution);
    design_.array().colwise() *= roots_;
    gram_.setZero(basis_.size(), basis_.size());
    dense::add_gram(gram_, 1, design_.transpose(), execution);
    dense::mirror_lower(gram_);
    factor_ = dense::jittered_cholesky(gram_, Vector::Constant(basis_.size(), 1e-4));
  }

  const Basis& basis() const { return basis_; }

  // The jitter keeps small what the points cannot show, and the later passes take its bias out of
  // the rest. `missed` gets the mean square of what the terms leave, summed over the columns.
  Matrix coefficients(Matrix values, double& missed) const {
    values.array().colwise() *= roots_;
    const Matrix seen = dense::product(values.transpose(), design_);
    Matrix solved = Matrix::Zero(seen.rows(), seen.cols());
    for (int pass = 0; pass < 4; ++pass) {
      Matrix step = seen - dense::product(solved, gram_);
      dense::forward_solve_rows(step, factor_);
      dense::back_solve_rows(step, factor_);
      solved += step;
    }
    missed = values.cols() == 1
                 ? (values - dense::product(design_, solved.transpose())).squaredNorm()
                 : std::max(0.0, values.squaredNorm() - solved.cwiseProduct(seen).sum());
    return solved.transpose();
  }

  double mean_of(const Eigen::ArrayXd& values) const { return (roots_.square() * values).sum(); }

  Points x;

 private:
  Basis basis_;
  Eigen::ArrayXd roots_;  // Of the weights.
  Matrix design_;
  Matrix gram_;
  Matrix factor_;
};

bool is_expandable(const Polynomial& function) {
  return function.warp.identity() && function.basis.combinations().empty();
}

}  // namespace

Polynomial projection_of(const Polynomial& function, const Execution& execution) {
  if (is_expandable(function)) {
    const Expansion expansion(function.basis);
    return {expansion.basis(), expansion(function.coefficients)};
  }
  const LeastSquares fit(function.basis.inputs(), function.basis.inputs(), values_of(function),
                         execution);
  double missed = 0;
  return {fit.basis(), fit.coefficients(function(fit.x, execution), missed)};
}

ErrorDraws projection_of(const ErrorDraws& draws, const Inputs& laws, const Execution& execution) {
  if (is_expandable(draws.mean) && draws.basis.combinations().empty() &&
      laws == draws.basis.inputs()) {
    const Expansion expansion(draws.basis);
    return {projection_of(draws.mean, execution), expansion.basis(), expansion(draws.root),
            draws.remainder, draws.distant};
  }
  const LeastSquares fit(laws, draws.basis.inputs(), values_of(draws.mean), execution);
  const Warp& warp = draws.mean.warp;
  const Vector z = draws.mean.basis.evaluate(draws.mean.coefficients, fit.x, execution);
  const Vector slopes = z.unaryExpr([&](double at) { return warp.slope(at); });
  double of_mean = 0;
  double of_errors = 0;
  const Vector y = draws.mean(fit.x, execution);
  const Vector mean = fit.coefficients(y, of_mean);
  const Eigen::ArrayXd misses = y - fit.basis().evaluate(mean, fit.x, execution);
  Matrix errors = slopes.asDiagonal() * draws.basis.evaluate(draws.root, fit.x, execution);
  // Each draw also has its own tails, and an error like the lattice's own: its misses, with random
  // signs.
  Random random(0, Stream::points, 1);
  const double share = 1 / std::sqrt(errors.cols());
  for (Index d = 0; d < errors.cols(); ++d) {
    Vector own = z;
    (warp.identity() || draws.ends.empty() ? warp : draws.ends[d % draws.ends.size()])
        .to_physical(own);
    errors.col(d).array() += share * ((own - y).array() + misses.unaryExpr([&](double miss) {
                               return random.below(2) == 0 ? miss : -miss;
                             }));
  }
  Matrix root = fit.coefficients(std::move(errors), of_errors);
  const double stretch = fit.mean_of(slopes.array().square());
  return {{fit.basis(), mean},
          fit.basis(),
          std::move(root),
          stretch * draws.remainder + of_errors,
          stretch * draws.distant};
}

std::vector<Polynomial> mixed_projections(const Inputs& laws, const Function& latent,
                                          const Mixing& mixing, const std::vector<Index>& outputs,
                                          const Execution& execution) {
  std::vector<Polynomial> all;
  std::vector<Index> some = thin(static_cast<Index>(outputs.size()), 32);
  for (Index& k : some) k = outputs[k];
  const Mixing telling = mixing.only(some);
  const LeastSquares fit(
      laws, latent.inputs(), [&](const Points& x) { return telling(latent(x, execution)); },
      execution);
  const Matrix values = latent(fit.x, execution);
  parallel_ranges(static_cast<Index>(outputs.size()), 256, {1, execution.monitor},
                  [&](Index first, Index count) {
                    const Mixing part =
                        mixing.only({outputs.begin() + first, outputs.begin() + first + count});
                    double missed = 0;
                    const Matrix coefficients = fit.coefficients(part(values), missed);
                    for (const auto& column : coefficients.colwise())
                      all.push_back({fit.basis(), column});
                  });
  return all;
}

// Draws are dear, so there are at most a few hundred, on a coarser lattice.
ErrorDraws mixed_error_draws(const Model& model, Index output, Index draws, Seed seed,
                             const Execution& execution) {
  const Mixing mixing = model.mixing()->only({output});
  const auto median = [&](const Points& x) {
    return mixing(model.latent().mean_function()(x, {1}));
  };
  const LeastSquares fit(model.fitted_inputs(), model.fitted_inputs(), median, execution, 4093);
  const Matrix y = median(fit.x);
  const Index sets = (std::min<Index>(draws, 256) + draws_a_set - 1) / draws_a_set;
  Matrix errors(y.rows(), sets * draws_a_set);
  parallel_for(sets, execution, [&](Index set) {
    Random random(seed, Stream::inherited, set);
    MixedDraws own(model.latent(), mixing, fit.x, set, sets, random);
    for (Index k = 0; k < draws_a_set; ++k)
      errors.col(set * draws_a_set + k) = own.values(k, 1) - y;
  });
  errors.conservativeResize(Eigen::NoChange, std::min(draws, errors.cols()));
  errors /= std::sqrt(errors.cols());
  double of_mean = 0;
  double of_errors = 0;
  const Vector mean = fit.coefficients(y, of_mean);
  Matrix root = fit.coefficients(std::move(errors), of_errors);
  return {{fit.basis(), mean}, fit.basis(), std::move(root), of_mean + of_errors, 0};
}

}  // namespace bayeschaos
