// Each fast covariance, against the sum over its features or against differences.

#include "basis/bumps.hpp"
#include "bayeschaos/quadrature.hpp"
#include "kernels/chaos.hpp"
#include "kernels/kinds.hpp"
#include "kernels/product_kernel.hpp"
#include "kernels/projected_correlation.hpp"
#include "kernels/radial.hpp"
#include "kernels/row_table.hpp"
#include "kernels/slope_kernel.hpp"
#include "quadrature/expansion.hpp"
#include "rows.hpp"
#include "rows/summands.hpp"

namespace bayeschaos::testing {
namespace {
TEST(ProductKernel, IsTheSumOverEveryTerm) {
  const Inputs inputs = mixed_inputs();
  const Spectrum spectrum = some_spectrum();
  const Basis basis(inputs, IndexSet::tensor({3, 2, 1, 2}));
  const Vector variances = spectrum.variances(basis.terms());
  EXPECT_NEAR(variances.sum(), 1, 1e-12);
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

Matrix whole(Matrix lower) {
  dense::mirror_lower(lower);
  return lower;
}

TEST(KernelChaos, IsTheSumOverItsTermsUnderEveryMap) {
  const Matrix directions = normals(4, 2, 2).colwise().normalized();
  const std::vector<InputMap> maps{{},
                                   {{}, 1, Vector{{0, 0.7, 0, 0.3}}},
                                   {{}, 1, {}, {{}, {1.5, 2.4}, {}, {}}},
                                   {directions, 1.8, Vector{{0.5, 0}}, {{}, {-0.7, HUGE_VAL}}}};
  const Rows points(mixed_inputs(), mixed_inputs().sample(5, 1));
  for (const InputMap& map : maps) {
    const ChaosKernel kernel(map.mixes() ? some_spectrum({4, 3}) : some_spectrum(), map);
    for (const int depth : {0, 1, 2}) {
      const Rows rows = some_rows(depth);
      const Features all = kernel.features(rows, {1000, 0})[0];
      const Matrix design = rows.design(all.basis) * all.std.asDiagonal();
      const Matrix at = points.design(all.basis) * all.std.asDiagonal();
      const auto exact = kernel.covariance(rows);
      EXPECT_NEAR(all.rest, 0, 1e-12);
      EXPECT_TRUE(close(whole(exact->among({})), gram(design), 1e-9));
      EXPECT_TRUE(close(exact->with(points).cross, times(at, design.transpose()), 1e-9));
      EXPECT_TRUE(close(exact->with(points).variances, gram(at).diagonal(), 1e-9));
    }
  }
}

TEST(KernelSlopes, IsTheSumOverEveryTerm) {
  const Inputs kinds = mixed_inputs();
  std::vector<std::pair<std::string, Law>> laws;
  laws.reserve(11);
  for (Index i = 0; i < 11; ++i) laws.emplace_back("x" + std::to_string(i), kinds.law(i % 4));
  const Inputs inputs(laws);
  std::vector<int> tops(11, 1);
  tops[1] = 3;
  const Spectrum spectrum = some_spectrum(tops);
  const IndexSet terms = IndexSet::tensor(tops);
  const Vector variances = spectrum.variances(terms);
  for (const InputMap& map : {InputMap{}, InputMap{{}, 1, 0.7 * Vector::Unit(11, 1)}}) {
    Rows rows(inputs, inputs.sample(4));
    for (Index k = 0; k < 44; ++k) {
      if (k % 17 != 5) rows.add_slope(k / 11, k % 11);
    }
    const Matrix table = RowTable(rows, map, spectrum.layout).of_points();
    ASSERT_GT(table.size(), 0);
    const Matrix design = rows.design(map.basis(inputs, terms));
    Matrix lower;
    slope_covariance(spectrum, rows, table, lower);
    EXPECT_TRUE(close(whole(lower), gram(design * variances.cwiseSqrt().asDiagonal()), 1e-9));

    Matrix adjoint = normals(rows.size(), rows.size(), 4);
    dense::clear_upper(adjoint);
    const Vector by_term = times(adjoint, design).cwiseProduct(design).colwise().sum();
    EXPECT_TRUE(close(slope_covariance_gradient(spectrum, rows, table, adjoint),
                      spectrum_gradient(spectrum.layout, terms, by_term.cwiseProduct(variances)),
                      1e-9));
  }
}

Radial some_shape() { return {{0, 1, 2, 3}, Vector{{1.5, 0.8, 3, 2}}, {0.5, 0.3, 0.2}}; }

TEST(KernelRadial, IsItsFormulaAndTheDifferencesOfThat) {
  constexpr double step = 1e-4;
  const Rows rows = some_rows(1);
  const Radial shape = some_shape();
  const auto formula = [&](const Vector& a, const Vector& b) {
    const double e = std::exp(-(a - b).cwiseQuotient(shape.lengths).squaredNorm() / 2);
    return 2 * (0.5 * e + 0.3 * std::pow(e, 4) + 0.2 * std::pow(e, 16));
  };
  const auto apply = [&](Index row, const std::function<double(const Vector&)>& f) {
    const Vector t = rows.t.row(rows.place[row]);
    return rows.input[row] < 0 ? f(t) : finite_differences(f, t, step)[rows.input[row]];
  };
  const Matrix expected = Matrix::NullaryExpr(rows.size(), rows.size(), [&](Index i, Index j) {
    return apply(i, [&](const Vector& a) {
      return apply(j, [&](const Vector& b) { return formula(a, b); });
    });
  });
  Matrix lower;
  RadialCovariance(rows).evaluate(shape, 2, lower);
  EXPECT_TRUE(close(whole(lower), expected, 1e-6));
  EXPECT_TRUE(close(radial_cross_covariance(shape, 2, rows.t, rows),
                    expected.topRows(rows.x.rows()), 1e-6));
}

TEST(KernelLocal, HasFeaturesThatHoldAllOfItAtTheRows) {
  const auto kind =
      std::find_if(kernel_kinds().begin(), kernel_kinds().end(),
                   [](const KernelKind& each) { return each.tag == std::string("local"); });
  const std::optional<Offer> offer = kind->offer(some_rows(0), 7);
  if (!offer) FAIL();
  Parts parts;
  offer->prior->decode(0.5 * normals(5, 1), 2, nullptr, parts);
  for (const int depth : {0, 1}) {
    const Rows rows = some_rows(depth);
    const Features features = parts.kernels[0]->features(rows, {0, 0})[0];
    const Matrix design =
        features.of_weights(rows.design(features.basis)) * features.std.asDiagonal();
    EXPECT_TRUE(close(gram(design), whole(parts.kernels[0]->covariance(rows)->among({})),
                      depth == 0 ? 1e-9 : 2e-3));
  }
}

Bumps some_bumps() { return some_shape().about(normals(70, 4, 5)); }

TEST(BasisWithBumps, IsDifferentiatedThroughLogarithmsBendsAndCombinations) {
  const Inputs inputs = mixed_inputs();
  const Vector weights{{0.5, -0.3, 0.2, 0.1}};
  Bumps bumps = some_bumps();
  bumps.coordinates = {0, 2, 3, 5};
  const Basis basis(
      inputs, IndexSet::total_degree(6, 3),
      {{Law::normal(0, 1), weights, true, {}, 0.6}, {Law::normal(1, 2), weights, false}}, {bumps});
  const Polynomial polynomial{basis, normals(basis.size(), 1)};
  const Vector x{{0.3, 2.2, 1.7, 1.1}};
  const auto apply = [&](const Vector& at, const std::vector<Index>& in) {
    return design_of(basis, {Functional::derivative(at, in)}, {})
        .row(0)
        .dot(polynomial.coefficients);
  };
  Vector gradient(4);
  EXPECT_NEAR(polynomial.at(x.data(), gradient.data()), apply(x, {}), 1e-12);
  EXPECT_NEAR(polynomial(x.transpose())[0], apply(x, {}), 1e-12);
  EXPECT_NEAR(basis.design(x.transpose()).row(0).dot(polynomial.coefficients), apply(x, {}), 1e-12);
  EXPECT_TRUE(close(gradient,
                    finite_differences([&](const Vector& at) { return apply(at, {}); }, x), 1e-8));
  const Vector second = finite_differences([&](const Vector& at) { return apply(at, {0}); }, x);
  const Vector third = finite_differences([&](const Vector& at) { return apply(at, {0, 0}); }, x);
  for (Index i = 0; i < 4; ++i) {
    EXPECT_NEAR(apply(x, {i}), gradient[i], 1e-11);
    EXPECT_NEAR(apply(x, {0, i}), second[i], 1e-7);
    EXPECT_NEAR(apply(x, {0, 0, i}), third[i], 1e-6);
  }
}

TEST(BasisWithBumps, IsProjectedAsAGridWouldDoIt) {
  const Inputs inputs({{"a", Law::uniform(-1, 3)}, {"b", Law::normal(2, 0.5)}});
  const Bumps bumps{{0, 1}, normals(9, 2), Vector{{1.5, 3}}, {0.5, 0.3, 0.2}};
  const Basis basis(inputs, IndexSet::total_degree(2, 2), {}, {bumps});
  const Vector coefficients = normals(basis.size(), 1, 1);
  const Expansion expansion(basis);
  const quadrature::Grid grid = quadrature::Grid::tensor(inputs, {60, 80});
  const Vector weighted = grid.weights().cwiseProduct(basis.evaluate(coefficients, grid.nodes()));
  EXPECT_TRUE(close(expansion(coefficients),
                    times(expansion.basis().design(grid.nodes()).transpose(), weighted), 1e-6));
  EXPECT_NEAR(design_of(basis, {Functional::mean(2)}, {}).row(0).dot(coefficients), weighted.sum(),
              1e-9);
}

TEST(BasisWithBumps, KeepsItsValuesAtTheCentresWhenTheyAreMerged) {
  const Rows rows = some_rows(0, 20);
  const Bumps wide = some_shape().about(rows.t);
  Bumps narrow = wide;
  narrow.lengths /= 1.5;
  const Basis both(rows.inputs, IndexSet(4), {}, {wide, narrow});
  const Matrix coefficients = normals(both.size(), 2);
  const Polynomials merged = with_bumps_merged({both, coefficients}, 0);
  EXPECT_EQ(merged.basis.size(), 21);
  EXPECT_TRUE(close(rows.of(merged.basis, merged.coefficients), rows.of(both, coefficients), 1e-9));
}

TEST(KernelStationary, ProjectsItsCorrelation) {
  const Law law = Law::uniform(0, 1);
  const Vector t{{law.standardise(0.2), law.standardise(0.55)}};
  const Matrix table = law.recurrence(40).table(t);
  const auto between = [&](Smoothness::Kind kind, double period) {
    return times(times(table, ProjectedCorrelation(law, 40, kind).project(1.5, period)),
                 table.transpose())(0, 1);
  };
  const double r = (t[1] - t[0]) / 1.5;
  EXPECT_NEAR(between(Smoothness::Kind::squared_exponential, 0), std::exp(-r * r / 2), 1e-7);
  EXPECT_NEAR(between(Smoothness::Kind::squared_exponential, 0.35), 1, 1e-4);
  EXPECT_NEAR(between(Smoothness::Kind::matern_1_2, 0), std::exp(-r), 3e-3);
  const double s = std::sqrt(3) * r;
  EXPECT_NEAR(between(Smoothness::Kind::matern_3_2, 0), (1 + s) * std::exp(-s), 1e-5);
  const double u = std::sqrt(5) * r;
  EXPECT_NEAR(between(Smoothness::Kind::matern_5_2, 0), (1 + u + u * u / 3) * std::exp(-u), 1e-6);
}

}  // namespace
}  // namespace bayeschaos::testing
