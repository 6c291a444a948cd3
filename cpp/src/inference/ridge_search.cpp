// Directions are added one at a time. Each is sought from a few cheap guesses, of which the best is
// followed to its mode.
#include "inference/ridge_search.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "basis/directions.hpp"

namespace bayeschaos {
namespace {

// In log evidence. A direction must gain the first; after one that loses less than the second, or
// half of what its weights cost, another is tried.
constexpr double margin = 4;
constexpr double hopeless = 6;
constexpr int first_ridge_degree = 8;

// The slope of these values, and the direction in which what is left of them curves most.
std::vector<Vector> moment_guesses(const Matrix& t, const Vector& values) {
  const Vector centred = values.array() - values.mean();
  Matrix gram = dense::product(t.transpose(), t);
  gram.diagonal().array() += 1;
  const Matrix root = dense::cholesky_of(gram);
  Matrix slope = dense::product(centred.transpose(), t);
  dense::forward_solve_rows(slope, root);
  dense::back_solve_rows(slope, root);
  const Vector left = centred - dense::product(t, slope.transpose());
  const dense::Eigenpairs bends =
      dense::eigenpairs(dense::product(t.transpose(), Matrix(left.asDiagonal() * t)));
  Index strongest = 0;
  bends.values.cwiseAbs().maxCoeff(&strongest);
  return {slope.transpose(), bends.vectors.col(strongest)};
}

// (inputs, inputs) The directions along which the plain fit varies, strongest first.
Matrix fitted_directions(const Search<PlainSpace>& plain) {
  const Problem& problem = *plain.space.problem;
  const Sites& sites = problem.sites;
  const Hyperparameters hyper = plain.space.decode(plain.modes[0].point);
  const Basis basis(problem.inputs, hyper.spectrum.leading_terms(300, 0));
  const Vector variances = hyper.spectrum.variances(basis.terms());
  const double rest = hyper.spectrum.total() + Spectrum::constant_variance - variances.sum();
  const Vector diagonal = sites.diagonal(hyper).array() + std::max(rest, 1e-8);
  const Vector mean =
      condition_by_size(variances, {basis.design(sites.x, {1}), sites.y, diagonal}, {1}).mean();
  return dense::eigenpairs(gradient_moments({basis, mean}, sites.x)).vectors;
}

// What Laplace's method adds to the energy for weights that are uniform on their spheres.
double occam(const Search<RidgeSpace>& search) {
  const Vector curvatures =
      dense::eigenpairs(search.space.local(search.modes[0].point).curvature).values;
  return (1 + std::exp(1.0) * curvatures.array().max(0.0)).log().sum() / 2;
}

// `z` begins with the plain coordinates. `rival` is the energy to beat.
Search<RidgeSpace> add_direction(const PlainSpace& plain, const Vector& z, const Matrix& found,
                                 const std::vector<Vector>& guesses, double rival,
                                 const Learner& learner) {
  const RidgeSpace space(plain, std::vector<int>(found.cols() + 1, first_ridge_degree));
  std::vector<Vector> starts;
  for (const Vector& guess : guesses) {
    Matrix directions(found.rows(), found.cols() + 1);
    directions.leftCols(found.cols()) = found;
    directions.rightCols(1) = guess.norm() > 0 ? guess : Vector::Ones(guess.size());
    starts.push_back(space.start_at(z, directions));
  }
  Search<RidgeSpace> rough(space, starts, learner, {35, 0.05});
  // Most outputs have no ridge, and their searches should end soon.
  if (rough.modes[0].energy + occam(rough) > rival + 2 * hopeless) return rough;
  return {space, {rough.modes[0].point}, learner};
}

bool worth_trying(const Search<PlainSpace>& plain) {
  const Problem& problem = *plain.space.problem;
  const Levels levels(problem.inputs, problem.sites.x);
  return problem.inputs.size() > 1 && !levels.any_few() && !levels.one_at_a_time() &&
         !plain.space.exact(plain.modes[0].point);
}

}  // namespace

std::optional<RidgeFound> search_ridge(const Search<PlainSpace>& plain, const Learner& learner) {
  const Problem& problem = *plain.space.problem;
  const Index inputs = problem.inputs.size();
  // With fewer runs, some direction always puts them on a smooth curve.
  const Index most = std::min(
      {RidgePart::max_directions, inputs - 1, (problem.sites.size() - 8) * 4 / (5 * inputs)});
  if (most < 1 || !worth_trying(plain)) return std::nullopt;
  const Matrix t = standard_variables(problem.inputs, problem.sites.x);
  const Matrix fitted = fitted_directions(plain);
  std::optional<RidgeFound> best;
  double least = plain.modes[0].energy;
  Matrix found(inputs, 0);
  Vector left = problem.sites.y;
  PlainSpace base = plain.space;
  Vector z = plain.modes[0].point;
  for (Index count = 0; count < most; ++count) {
    std::vector<Vector> guesses = moment_guesses(t, left);
    guesses.emplace_back(fitted.col(count));
    Search<RidgeSpace> trial = add_direction(base, z, found, guesses, least, learner);
    if (!std::isfinite(trial.modes[0].energy)) break;
    if (trial.modes[0].energy + occam(trial) < least + hopeless) trial.climb(learner);
    const double cost = occam(trial);
    const double energy = trial.modes[0].energy + cost;
    if (energy < least - margin) {
      least = energy;
      best = {trial, energy};
    }
    z = trial.modes[0].point;
    if (energy > least + std::min(hopeless, cost / 2) || trial.space.unexplained(z) < 1e-10) break;
    base = trial.space.plain();
    found = z.tail(inputs * (count + 1)).reshaped(inputs, count + 1);
    left = problem.sites.y - trial.space.local(z).ridge;
  }
  return best;
}

}  // namespace bayeschaos
