// Laws, grids and sampled statistics from C++ alone, mainly for the sanitizers.
#include <limits>

#include "bayeschaos/bayeschaos.hpp"
#include "support.hpp"

namespace bayeschaos::testing {
namespace {

constexpr double infinity = std::numeric_limits<double>::infinity();

Law from_log_density(double (*log_density)(double), Range support) {
  return Law::from_density({[=](const Vector& x) -> Vector { return x.unaryExpr(log_density); },
                            support, Vector{{0.5, 1, 2}}},
                           "law");
}

TEST(Laws, TabulatedExponentialHasLaguerrePolynomials) {
  const Recurrence recurrence =
      from_log_density([](double x) { return -x; }, {0, infinity}).recurrence(60);
  EXPECT_TRUE(close(recurrence.a, Vector::LinSpaced(60, 0, 118)));
  EXPECT_TRUE(close(recurrence.b, Vector::LinSpaced(60, 1, 60)));
}

TEST(Laws, CauchyIsExpandedInItsNormalScore) {
  const Law law = from_log_density([](double x) { return -std::log1p(x * x); }, {});
  EXPECT_NEAR(law.quantile(0.75), 1, 1e-12);
  EXPECT_NEAR(law.standardise(1), 0.6744897501960817, 1e-12);
  EXPECT_NEAR(law.standardise(law.physical(-9)), -9, 1e-10);
}

TEST(Grids, EveryRuleProjectsItsOwnBasis) {
  using quadrature::Family;
  const Inputs inputs({{"a", Law::uniform(0, 1)},
                       {"b", Law::normal(0, 1).truncated(-1, 2)},
                       {"c", Law::discrete(Vector{{1, 2, 5}}, Vector{{0.2, 0.3, 0.5}})},
                       {"d", Law::fixed(3)}});
  for (const Family family :
       {Family::gauss, Family::lobatto, Family::clenshaw_curtis, Family::leja}) {
    const auto grid = quadrature::Grid::sparse(inputs, 3, family);
    const Basis basis = grid.project(grid.weights()).basis;
    const Vector coefficients = normals(basis.size(), 1);
    const Vector values = basis.evaluate(coefficients, grid.nodes());
    EXPECT_TRUE(close(grid.project(values).coefficients, coefficients, 1e-9));
    EXPECT_NEAR(grid.weights().dot(values), coefficients[0], 1e-9);
    EXPECT_EQ(grid.subsample(IndexSet::total_degree(4, 2), 14).size(), 14U);
  }
}

TEST(Distribution, OfALineInDependentNormals) {
  const Inputs inputs({{"a", Law::normal(0, 1)}, {"b", Law::normal(0, 1)}},
                      Matrix{{1, 0.5}, {0.5, 1}});
  const Points x = inputs.sample(12);
  FitOptions options;
  options.terms = IndexSet::total_degree(2, 2);
  options.sparse = true;
  const Posterior posterior = fit(inputs, x, x.col(0) + 2 * x.col(1), options);
  EXPECT_TRUE(close(posterior.sobol().shapley().value(), Vector{{19.0 / 56, 37.0 / 56}}, 0.01));
  EXPECT_NEAR(quantile(posterior, Vector::Constant(1, 0.8413447)).value()[0], std::sqrt(7), 0.01);
  EXPECT_NEAR(main_effect(posterior, 0, Vector::Ones(1)).value()[0], 2, 0.01);
  const auto at_one = [](const Function& draw) -> Vector { return draw(Points::Ones(1, 2)); };
  EXPECT_NEAR(statistic(posterior, at_one, 10).value()[0], 3, 1e-4);
}

}  // namespace
}  // namespace bayeschaos::testing
