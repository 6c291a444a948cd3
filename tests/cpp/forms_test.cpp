// The forms that the default fit chooses between.
#include "inference/ridge_space.hpp"
#include "posterior/component.hpp"
#include "support.hpp"

namespace bayeschaos::testing {
namespace {

Problem some_problem(Index runs) {
  const Points x = mixed_inputs().sample(runs);
  return {mixed_inputs(),
          {x,
           normals(runs, 1, 1),
           Vector::Zero(runs),
           Vector::Ones(runs),
           Matrix(runs, 0),
           {Matrix(0, 1), {}, {}}},
          std::nullopt};
}

RidgeSpace ridge_space(const Problem& problem) {
  return {{&problem, {FactorLayout({2, 2, 1, 2}), {}}}, {4, 3}};
}

Vector some_point(const RidgeSpace& space) {
  Vector z = space.start_at(space.plain().starts()[1], normals(4, 2, 2));
  return z + 0.3 * normals(z.size(), 1, 3);
}

TEST(RidgeSpace, GradientMatchesFiniteDifferences) {
  const Problem problem = some_problem(23);
  const RidgeSpace space = ridge_space(problem);
  const Objective energy = space.energy({1});
  Vector gradient;
  Vector unused;
  energy(some_point(space), gradient);
  const auto value = [&](const Vector& z) { return energy(z, unused); };
  EXPECT_TRUE(close(gradient, finite_differences(value, some_point(space)), 1e-6));
}

TEST(PriorKernel, IsTheSumOverItsTermsWithARidgeAndLimits) {
  const Problem problem = some_problem(23);
  const RidgeSpace space = ridge_space(problem);
  Hyperparameters hyper = space.decode(some_point(space));
  hyper.limits = {{}, {1.5, 2.4}, {}, {}, {-0.7, HUGE_VAL}, {}};
  const PriorKernel prior(problem.inputs, hyper);
  const ListedTerms all = prior.listed(1000, 0);
  const PriorKernel::Tables tables = prior.tabulate(problem.sites.x);
  const Matrix expected =
      gram(all.basis.design(problem.sites.x) * all.variances.cwiseSqrt().asDiagonal());
  EXPECT_NEAR(all.rest, 0, 1e-12);
  EXPECT_TRUE(close(prior.between(tables, tables), expected));
  EXPECT_TRUE(close(prior.variances(tables), expected.diagonal()));

  const Polynomial polynomial{all.basis, normals(all.basis.size(), 1)};
  for (const auto& point : problem.sites.x.rowwise()) {
    const Vector x = point;
    Vector gradient(4);
    polynomial.at(x.data(), gradient.data());
    const auto value = [&](const Vector& at) { return polynomial.at(at.data()); };
    EXPECT_TRUE(close(gradient, finite_differences(value, x, 1e-6), 1e-6));
  }
}

TEST(StreamedComponent, MatchesTheOneThatKeepsItsDesign) {
  const Problem problem = some_problem(1100);
  const Sites& sites = problem.sites;
  const Basis basis(problem.inputs, IndexSet::total_degree(4, 2));
  const Vector variances = Vector::LinSpaced(basis.size(), 1, 0.01);
  const Vector diagonal = Vector::LinSpaced(sites.size(), 0.5, 2);
  const auto streamed = streamed_component({basis, variances, 0}, 0.1, sites, diagonal, {2});
  const auto kept = listed_component(basis, variances, 0.1, sites, diagonal, {});
  RowCache cache;
  EXPECT_TRUE(close(streamed->mean(), kept->mean(), 1e-9));
  EXPECT_TRUE(close(streamed->misfit(), kept->misfit(), 1e-9));
  EXPECT_TRUE(close(streamed->dual().weights, kept->dual().weights, 1e-9));
  EXPECT_TRUE(close(streamed->dual().precision, kept->dual().precision, 1e-9));
  EXPECT_TRUE(close(streamed->predict(sites.x, cache).variance,
                    kept->predict(sites.x, cache).variance, 1e-9));
}

}  // namespace
}  // namespace bayeschaos::testing
