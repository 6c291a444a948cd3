// Simulation-based calibration: with functions drawn from the prior, the truth is one more draw.
#include <cstdlib>
#include <iostream>

#include "bayeschaos/fit.hpp"
#include "bayeschaos/posterior.hpp"
#include "inference/plain_space.hpp"
#include "support.hpp"
#include "support/parallel.hpp"

namespace bayeschaos::testing {
namespace {

constexpr Index runs = 14;

Index trial_count() {
  const char* setting = std::getenv("BAYESCHAOS_RANK_TRIALS");
  return setting != nullptr ? std::strtol(setting, nullptr, 10) : 40;
}

Inputs cube() {
  return Inputs(
      {{"a", Law::uniform(-1, 1)}, {"b", Law::uniform(-1, 1)}, {"c", Law::uniform(-1, 1)}});
}

// Each column of shares must pass Kolmogorov's test of uniformity, at the level 0.001.
void expect_uniform(Matrix ranks, const std::vector<const char*>& names) {
  const auto count = static_cast<double>(ranks.rows());
  const Eigen::ArrayXd even = Eigen::ArrayXd::LinSpaced(ranks.rows(), 0.5, count - 0.5) / count;
  for (Index k = 0; k < ranks.cols(); ++k) {
    std::sort(ranks.col(k).begin(), ranks.col(k).end());
    const double distance = std::sqrt(count) * (ranks.col(k).array() - even).abs().maxCoeff();
    const auto inside = static_cast<double>(((ranks.col(k).array() - 0.5).abs() < 0.475).count());
    std::cout << names[k] << ": distance " << distance << ", inside 95% " << inside / count << '\n';
    EXPECT_LT(distance, 1.95) << names[k];
  }
}

struct Truth {
  Truth(const Hyperprior& hyperprior, Random& random)
      : z(random.normals(hyperprior.size(), 1)),
        hyper(hyperprior.decode(z)),
        basis(cube(), IndexSet::tensor(hyperprior.layout().top_degrees())),
        coefficients(hyper.spectrum.variances(basis.terms())
                         .cwiseSqrt()
                         .cwiseProduct(random.normals(basis.size(), 1))),
        x(cube().sample(runs, random.seed())),
        y(basis.evaluate(coefficients, x) + std::sqrt(hyper.remainder) * random.normals(runs, 1)) {}

  Vector z;
  Hyperparameters hyper;
  Basis basis;
  Vector coefficients;
  Points x;
  Vector y;
};

double rank(const Vector& draws, double truth, Random& random) {
  return (static_cast<double>((draws.array() < truth).count()) + random.uniform()) /
         static_cast<double>(draws.size() + 1);
}

// The whole fit, which also standardises the output and chooses the degrees.
TEST(Ranks, OfTheStatisticsAreUniform) {
  const Hyperprior hyperprior(FactorLayout({8, 8, 8}), {});
  Matrix ranks(trial_count(), 4);
  parallel_for(ranks.rows(), {}, [&](Index trial) {
    Random random(1, Stream::design, trial);
    const Truth truth(hyperprior, random);
    FitOptions options;
    options.seed = trial;
    options.transform = false;
    const Posterior posterior = fit(cube(), truth.x, truth.y, options, {1});
    const Eigen::ArrayXd squares = truth.coefficients.array().square();
    const double variance = squares.sum() - squares[0] + truth.hyper.remainder;
    const Eigen::ArrayXi degrees = truth.basis.terms().degrees().col(0);
    const Eigen::ArrayXi all = truth.basis.terms().degrees().rowwise().sum();
    const Indices indices = posterior.sobol().each({1});
    ranks.row(trial) << rank(posterior.mean({1}).draws(), truth.coefficients[0], random),
        rank(posterior.variance({1}).draws(), variance, random),
        rank(indices.first.draws().col(0),
             (degrees > 0 && degrees == all).select(squares, 0).sum() / variance, random),
        rank(indices.total.draws().col(0), (degrees > 0).select(squares, 0).sum() / variance,
             random);
  });
  expect_uniform(ranks, {"mean", "variance", "first index", "total index"});
}

// The sampler alone, on the very model that made the runs.
TEST(Ranks, OfTheHyperparametersAreUniform) {
  const Hyperprior hyperprior(FactorLayout({4, 4, 4}), {true, false, true});
  const std::vector<Index> watched{
      0, 1, 3, 5, Hyperprior::shared_size, Hyperprior::shared_size + 3};
  Matrix ranks(trial_count(), watched.size());
  parallel_for(ranks.rows(), {}, [&](Index trial) {
    Random random(2, Stream::design, trial);
    const Truth truth(hyperprior, random);
    const Problem problem{cube(),
                          {truth.x,
                           std::sqrt(truth.hyper.scale.value_or(1)) * truth.y,
                           Vector::Zero(runs),
                           Vector::Ones(runs),
                           Matrix(runs, 0),
                           {Matrix(0, 1), {}, {}}},
                          std::nullopt};
    const Learner learner{default_minimiser(), static_cast<Seed>(trial), {1}, [](double) {}};
    const auto search = settle(PlainSpace{&problem, hyperprior}, false, learner);
    const Samples samples = sample_from(search, sampler_budget(search.space.cost()), learner);
    for (Index k = 0; k < ranks.cols(); ++k)
      ranks(trial, k) = rank(samples.points.row(watched[k]), truth.z[watched[k]], random);
  });
  expect_uniform(ranks, {"level", "rate", "remainder", "scale", "amplitude", "parity"});
}

}  // namespace
}  // namespace bayeschaos::testing
