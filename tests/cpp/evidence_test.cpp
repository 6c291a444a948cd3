#include "inference/evidence.hpp"

#include <tuple>

#include "inference/likelihood.hpp"
#include "inference/product_kernel.hpp"
#include "posterior/component.hpp"
#include "support.hpp"

namespace bayeschaos::testing {
namespace {

const std::vector<int>& tops() {
  static const std::vector<int> degrees{3, 2, 1, 2};
  return degrees;
}

Spectrum some_spectrum() {
  const Hyperprior hyperprior(FactorLayout(tops()), {});
  return hyperprior.decode(normals(hyperprior.size(), 1)).spectrum;
}

Sites some_sites(Index runs, Index outputs) {
  const Points x = mixed_inputs().sample(runs);
  const Matrix places = noise_places(mixed_inputs(), x);
  return {x,
          normals(runs, outputs, 1),
          0.1 * normals(runs, 1, 2).cwiseAbs2(),
          Vector::LinSpaced(runs, 1, 3).array().round(),
          places,
          {normals(6, outputs, 3), places.topRows(6), Vector::Constant(6, 0.5)}};
}

TEST(ProductKernel, IsTheSumOverEveryTerm) {
  const Inputs inputs = mixed_inputs();
  const Spectrum spectrum = some_spectrum();
  const Basis basis(inputs, IndexSet::tensor(tops()));
  const Vector variances = spectrum.variances(basis.terms());
  EXPECT_NEAR(variances.sum(), Spectrum::constant_variance + 1, 1e-12);
  for (const Index runs : {1, 16, 21, 139}) {
    const Points x = inputs.sample(1001).topRows(runs);
    const Matrix table = Factors(inputs, spectrum.layout).tabulate(x);
    Matrix expected = gram(basis.design(x) * variances.cwiseSqrt().asDiagonal());
    EXPECT_TRUE(close(cross_covariance(spectrum, table, table.topRows(runs / 2 + 1)),
                      expected.leftCols(runs / 2 + 1)));
    EXPECT_TRUE(close(prior_variance(spectrum, table), expected.diagonal()));
    Matrix lower;
    covariance(spectrum, table, lower, {2});
    dense::clear_upper(lower);
    dense::clear_upper(expected);
    EXPECT_TRUE(close(lower, expected));

    Matrix adjoint = normals(runs, runs, 4);
    dense::clear_upper(adjoint);
    const Matrix design = basis.design(x);
    const Vector by_term = times(adjoint, design).cwiseProduct(design).colwise().sum();
    EXPECT_TRUE(
        close(covariance_gradient(spectrum, table, adjoint, {2}),
              spectrum_gradient(spectrum.layout, basis.terms(), by_term.cwiseProduct(variances))));
  }
}

TEST(ProductKernel, ComponentMatchesTheExplicitBasis) {
  const Inputs inputs = mixed_inputs();
  const Spectrum spectrum = some_spectrum();
  const Sites sites = some_sites(15, 2);
  Hyperparameters hyper;
  hyper.spectrum = spectrum;
  const Vector diagonal = Vector::Constant(15, 1e-3);
  const auto kernel = kernel_component({inputs, hyper}, 1e-3, sites, diagonal, {});
  const Basis basis(inputs, IndexSet::tensor(tops()));
  const auto listed =
      listed_component(basis, spectrum.variances(basis.terms()), 1e-3, sites, diagonal, {});
  const Points x = inputs.sample(7, 1);
  RowCache cache;
  EXPECT_TRUE(close(kernel->predict(x, cache).mean, listed->predict(x, cache).mean, 1e-8));
  EXPECT_TRUE(close(kernel->predict(x, cache).variance, listed->predict(x, cache).variance, 1e-8));
  EXPECT_TRUE(
      close(kernel->basis().evaluate(kernel->mean(), x), listed->predict(x, cache).mean, 1e-3));
  Random random(0, Stream::functions);
  const Matrix errors = kernel->basis().evaluate(kernel->draw_errors(4000, random).transpose(), x);
  EXPECT_TRUE(close(errors.rowwise().squaredNorm().array() / 4000 + 1e-3,
                    listed->predict(x, cache).variance, 0.08));
}

// Runs, the degree of an explicit basis or 0 for none, and which of three sets is unknown.
class EvidenceCases : public ::testing::TestWithParam<std::tuple<Index, int, int>> {};
INSTANTIATE_TEST_SUITE_P(Evidence, EvidenceCases,
                         ::testing::Combine(::testing::Values(9, 22), ::testing::Values(0, 2),
                                            ::testing::Values(0, 1, 2)));

TEST_P(EvidenceCases, GradientMatchesFiniteDifferences) {
  const auto [runs, degree, unknown] = GetParam();
  Problem problem{mixed_inputs(), some_sites(runs, 2), std::nullopt, 1.5};
  if (unknown != 1) problem.sites.scatter = {Matrix(0, 2), {}, {}};
  if (degree > 0) problem.basis = Basis(problem.inputs, IndexSet::total_degree(4, degree));
  const FactorLayout layout(problem.basis ? problem.basis->terms().top_degrees() : tops());
  const Hyperprior hyperprior(layout, {true, unknown == 1, unknown == 2});
  const Objective energy = problem.energy(hyperprior, {});
  const Vector z = normals(hyperprior.size(), 1, runs);
  Vector gradient;
  Vector unused;
  ASSERT_TRUE(std::isfinite(energy(z, gradient)));
  EXPECT_TRUE(close(
      gradient, finite_differences([&](const Vector& at) { return energy(at, unused); }, z), 1e-6));
}

TEST(Evidence, TheGramMatrixGivesTheSameLikelihood) {
  const Spectrum spectrum = some_spectrum();
  const Basis basis(mixed_inputs(), IndexSet::tensor({3, 2, 1, 0}));
  const Sites sites = some_sites(40, 2);
  const auto fast = gram_likelihood(basis, sites.x, sites.y, {});
  const auto general = basis_likelihood(basis, sites.x, sites.y, {});
  const Vector diagonal = Vector::Constant(40, 0.02);
  ASSERT_TRUE(fast->factor(spectrum, diagonal) && general->factor(spectrum, diagonal));
  EXPECT_NEAR(fast->log_determinant(), general->log_determinant(), 1e-8);
  EXPECT_TRUE(close(fast->misfit(), general->misfit(), 1e-9));
  const Vector weights{{0.3, 1.7}};
  Vector by_fast;
  Vector by_general;
  EXPECT_TRUE(close(fast->gradient(spectrum, weights, by_fast),
                    general->gradient(spectrum, weights, by_general), 1e-8));
  EXPECT_NEAR(by_fast.sum() / by_general.sum(), 1, 1e-8);
}

}  // namespace
}  // namespace bayeschaos::testing
