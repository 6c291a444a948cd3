#include "bayeschaos/basis.hpp"

#include <algorithm>
#include <cmath>

#include "bayeschaos/warp.hpp"
#include "support.hpp"

namespace bayeschaos::testing {
namespace {

Matrix slow_design(const Inputs& inputs, const IndexSet& terms, const Points& x) {
  Matrix design = Matrix::Ones(x.rows(), terms.size());
  for (Index row = 0; row < x.rows(); ++row) {
    for (Index j = 0; j < terms.size(); ++j) {
      for (const Factor factor : terms[j]) {
        const Law& law = inputs.law(factor.input);
        Vector values(factor.degree);
        Vector slopes(factor.degree);
        law.recurrence(factor.degree)
            .evaluate(law.standardise(x(row, factor.input)), values.data(), slopes.data());
        design(row, j) *= values[factor.degree - 1];
      }
    }
  }
  return design;
}

std::vector<IndexSet> shapes() {
  // The last lacks the terms that its products would be built from.
  Eigen::MatrixXi gappy(5, 4);
  gappy << 0, 0, 0, 0, 3, 0, 2, 1, 0, 0, 0, 5, 3, 0, 2, 4, 3, 0, 0, 0;
  return {IndexSet(4), IndexSet::total_degree(4, 4), IndexSet::tensor({2, 0, 3, 1}),
          IndexSet::hyperbolic(4, 7, 0.5), IndexSet::from_degrees(gappy)};
}

TEST(Basis, FastPathsMatchTheProductOfFactors) {
  const Inputs inputs = mixed_inputs();
  for (const IndexSet& terms : shapes()) {
    for (const Index count : {1, 63, 64, 131}) {
      const Points x = inputs.sample(1001).topRows(count);
      const Basis basis(inputs, terms);
      const Matrix design = slow_design(inputs, terms, x);
      EXPECT_TRUE(close(basis.design(x), design));
      for (const Index columns : {1, 6}) {
        const Matrix coefficients = normals(terms.size(), columns);
        EXPECT_TRUE(close(basis.evaluate(coefficients, x), times(design, coefficients)));
      }
    }
  }
}

TEST(Basis, GradientMatchesFiniteDifferences) {
  const Inputs inputs = mixed_inputs();
  const Polynomial polynomial{Basis(inputs, IndexSet::total_degree(4, 4)), normals(70, 1)};
  const Points x = inputs.sample(3);
  const Points gradient = polynomial.gradient(x);
  for (Index row = 0; row < x.rows(); ++row) {
    const auto value = [&](const Vector& at) { return polynomial(at.transpose())[0]; };
    EXPECT_TRUE(
        close(gradient.row(row).transpose(), finite_differences(value, x.row(row), 1e-6), 1e-7));
  }
}

TEST(Basis, TheEarliestBadRowIsNamedOnAnyThreads) {
  const Inputs inputs = mixed_inputs();
  Points x = inputs.sample(3000);
  x(700, 2) = -1;
  x(2900, 0) = 50;
  try {
    Basis(inputs, IndexSet::total_degree(4, 1)).design(x, {4});
    FAIL();
  } catch (const RowError& error) {
    EXPECT_EQ(error.row(), 700);
  }
}

TEST(BasisWarp, ManyValuesAtOnceMatchOneAtATime) {
  for (const double power : {0.0, 1e-9, -0.02, 0.4, -1.0, 3.0}) {
    for (const double size : {2.5, -1e-30}) {
      const double reach = power == 0 ? 200 : 3 / std::max(std::abs(power), 0.1);
      const Warp warp{0, size, power, -reach, reach};
      ASSERT_TRUE(warp.valid());
      const Vector fitted =
          Vector::LinSpaced(1001, -1.1 * reach, 1.1 * reach).unaryExpr([&](double u) {
            return warp.fitted(size * std::exp(u));
          });
      Vector values = fitted;
      warp.to_physical(values);
      for (Index k = 0; k < values.size(); ++k)
        ASSERT_NEAR(values[k] / warp.physical(fitted[k]), 1, 1e-13) << power << " at " << k;
    }
  }
}

TEST(IndexSet, Sizes) {
  EXPECT_EQ(IndexSet::total_degree(10, 4).size(), 1001);
  EXPECT_EQ(IndexSet::tensor({2, 0, 3}).size(), 12);
  // Degrees 1 to 4 of each input, and (1, 1) of each pair, whose 0.5-norm is exactly 4.
  EXPECT_EQ(IndexSet::hyperbolic(3, 4, 0.5).size(), 1 + 12 + 3);
  EXPECT_THROW(IndexSet::total_degree(200, 3), std::invalid_argument);
}

TEST(IndexSet, RankedTermsAreTheLargestOfTheTensorSet) {
  for (Seed seed = 0; seed < 10; ++seed) {
    // Some variances are above 1, and none falls steadily with degree.
    const Matrix table = (2 * normals(3, 4, seed).array() - 1).exp();
    const std::vector<Vector> variances(table.colwise().begin(), table.colwise().end());
    const auto variances_of = [&](const IndexSet& terms) {
      Vector products = Vector::Ones(terms.size() - 1);
      for (Index j = 1; j < terms.size(); ++j) {
        for (const Factor factor : terms[j])
          products[j - 1] *= table(factor.degree - 1, factor.input);
      }
      return products;
    };
    Vector all = variances_of(IndexSet::tensor({3, 3, 3, 3}));
    std::sort(all.begin(), all.end(), std::greater<>());
    EXPECT_TRUE(close(variances_of(IndexSet::ranked(variances, 41)).array().log(),
                      all.head(40).array().log()));
    EXPECT_EQ(IndexSet::from_degrees(IndexSet::ranked(variances, 1000).degrees()).size(), 256);
  }
}

}  // namespace
}  // namespace bayeschaos::testing
