// The solver's forms, against each other and against dense formulas.

#include "kernels/chaos.hpp"
#include "kernels/terms.hpp"
#include "kernels/white.hpp"
#include "noise/gradient_error.hpp"
#include "rows.hpp"
#include "solve/component.hpp"
#include "solve/marginal.hpp"
#include "support/order.hpp"

namespace bayeschaos::testing {
namespace {

Given given(const std::vector<std::shared_ptr<const Kernel>>& kernels, Index runs, bool sloped,
            Index first = 0) {
  const Index count = runs - first;
  Sites sites{mixed_inputs().sample(runs).bottomRows(count),
              normals(runs, 1, 1).bottomRows(count),
              Vector::Constant(count, 0.01),
              Vector::Ones(count),
              Matrix(count, 0),
              {Matrix(0, 1), Matrix(0, 1), {}, {}}};
  if (sloped) sites.slopes = normals(runs, 4, 2).bottomRows(count);
  const auto data = std::make_shared<const Data>(mixed_inputs(), sites, std::vector<Observation>());
  Given out({kernels, {}, {}, {}}, data, data->seen);
  data->of_slopes(out.errors.variance).setConstant(0.02);
  return out;
}

std::shared_ptr<const Kernel> listed() {
  const IndexSet terms = IndexSet::tensor({3, 2, 1, 2});
  return terms_kernel({mixed_inputs(), terms}, some_spectrum().variances(terms));
}

Component solved(Given output) { return {solve({std::move(output)}, false, {}), 0}; }

TEST(Solver, GivesTheSameByRowsAndByFeatures) {
  const auto constant = constant_kernel(mixed_inputs());
  const Rows points(mixed_inputs(), mixed_inputs().sample(7, 1));
  for (const bool sloped : {false, true}) {
    const Component by_rows = solved(given(
        {constant, std::make_shared<ChaosKernel>(some_spectrum(), InputMap()), white_kernel(1e-3)},
        15, sloped));
    const Component by_features =
        solved(given({constant, listed(), white_kernel(1e-3)}, 15, sloped));
    FeatureCache cache;
    const PointMoments expected = by_features.predict(points, cache);
    EXPECT_TRUE(close(by_rows.predict(points, cache).mean, expected.mean, 1e-8));
    EXPECT_TRUE(close(by_rows.predict(points, cache).variance, expected.variance, 1e-8));
    // The series leaves out terms that are small beside the error bar.
    const Vector left_out = points.of(by_rows.basis(), by_rows.mean()) - expected.mean;
    EXPECT_LT(left_out.squaredNorm(), 0.01 * expected.variance.sum());
    Random random(0, Stream::functions);
    const Matrix errors = points.of(by_rows.basis(), by_rows.draw_errors(4000, random));
    EXPECT_TRUE(close(errors.rowwise().squaredNorm().array() / 4000 + by_rows.rest(),
                      expected.variance, 0.08));
  }
}

TEST(Solver, GivesTheSameInBlocks) {
  const auto system = [] {
    const Basis basis(mixed_inputs(), IndexSet::total_degree(4, 2));
    return std::make_unique<System>(std::vector{
        given({terms_kernel(basis, Vector::LinSpaced(basis.size(), 1, 0.01)), white_kernel(0.1)},
              1100, false)});
  };
  const auto blocks = solve_in_blocks(system(), 1e-15, {2});
  const auto kept = solve_by_features(system(), 1e-15, {});
  const Rows points = some_rows(0);
  FeatureCache cache;
  EXPECT_TRUE(close(blocks->weights(), kept->weights(), 1e-9));
  EXPECT_TRUE(close(blocks->misfit(), kept->misfit(), 1e-9));
  EXPECT_TRUE(close(blocks->dual().weights, kept->dual().weights, 1e-9));
  EXPECT_TRUE(close(blocks->dual().precision, kept->dual().precision, 1e-9));
  EXPECT_TRUE(close(blocks->predict(Vector::Ones(1), points, cache).variance,
                    kept->predict(Vector::Ones(1), points, cache).variance, 1e-9));
}

TEST(Solver, LeavesARunOutWithItsGradient) {
  const std::shared_ptr<const Kernel> exact =
      std::make_shared<ChaosKernel>(some_spectrum(), InputMap());
  for (const auto& kernel : {exact, listed()}) {
    for (const Index runs : {9, 20}) {
      const Given all = given({constant_kernel(mixed_inputs()), kernel}, runs, true);
      const Dual dual = solved(all).dual(natural_order(runs));
      FeatureCache cache;
      const PointMoments left = solved(given(all.parts.kernels, runs, true, 1))
                                    .predict({mixed_inputs(), all.rows->x.topRows(1)}, cache);
      EXPECT_NEAR(dual.weights(0, 0) / dual.precision[0], all.values(0, 0) - left.mean(0, 0), 1e-7);
      EXPECT_NEAR(1 / dual.precision[0], left.variance[0] + 0.01, 1e-9);
    }
  }
}

TEST(Solver, LeavesAClusterOutTogether) {
  const Given all = given({constant_kernel(mixed_inputs()), listed()}, 12, false);
  std::vector<Index> clusters = natural_order(12);
  clusters[1] = clusters[2] = 0;
  const Dual dual = solved(all).dual(clusters);
  FeatureCache cache;
  const PointMoments left = solved(given(all.parts.kernels, 12, false, 3))
                                .predict({mixed_inputs(), all.rows->x.topRows(3)}, cache);
  EXPECT_TRUE(close(dual.weights.col(0).cwiseQuotient(dual.precision).head(3),
                    all.values.topRows(3) - left.mean, 1e-7));
  EXPECT_TRUE(close(dual.precision.head(3).cwiseInverse(), left.variance.array() + 0.01, 1e-7));
}

TEST(Marginal, IsTheDenseFormulaInEveryForm) {
  const Matrix design = normals(12, 5);
  const Matrix residuals = normals(12, 2, 1);
  const FeatureBlock block{&design, Vector::LinSpaced(5, 0.2, 2)};
  Matrix covariance = gram(design * block.variances.cwiseSqrt().asDiagonal());
  covariance.diagonal().array() += 0.3;
  double log_determinant = 0;
  const Matrix precision = inverse(covariance, &log_determinant);
  const Matrix solved = times(precision, residuals);
  const Matrix by_covariance = (precision - 0.7 / 2 * gram(solved)) / 2;
  for (const int form : {0, 1, 2}) {
    Sum sum;
    sum.reset(Vector::Constant(12, 0.3));
    sum.blocks = {block};
    if (form == 0) sum.densify();
    Marginal marginal({0, form == 2});
    ASSERT_TRUE(marginal.factor(sum, residuals));
    Adjoint adjoint;
    marginal.differentiate(0.7, adjoint);
    EXPECT_NEAR(marginal.log_determinant(), log_determinant, 1e-10);
    EXPECT_NEAR(marginal.misfit(), solved.cwiseProduct(residuals).sum() / 2, 1e-10);
    EXPECT_NEAR(adjoint.diagonal.sum(), by_covariance.trace(), 1e-10);
    EXPECT_TRUE(close(adjoint.of(block),
                      times(design.transpose(), times(by_covariance, design))
                          .diagonal()
                          .cwiseProduct(block.variances),
                      1e-9));
  }
}

}  // namespace
}  // namespace bayeschaos::testing
