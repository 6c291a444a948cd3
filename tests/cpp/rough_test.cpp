// Inequalities, boundaries and two-sided warps, against closed forms and slow references.
#include "basis/coordinates.hpp"
#include "kernels/chaos.hpp"
#include "kernels/gated.hpp"
#include "rows.hpp"
#include "solve/censoring.hpp"
#include "support/normal.hpp"

namespace bayeschaos::testing {
namespace {

TEST(Inequalities, OneIsExact) {
  for (const double mean : {-30.0, -3.0, 0.0, 2.0}) {
    const Inequalities one(Matrix::Constant(1, 1, 2), Vector::Constant(1, 2 * mean), 0);
    const double ratio = std::exp(-mean * mean / 2) / std::sqrt(2 * pi) / normal_cdf(mean);
    EXPECT_NEAR(one.log_probability, std::log(normal_cdf(mean)), 1e-7);
    EXPECT_NEAR(one.mean[0], ratio, 1e-7);
    EXPECT_NEAR(one.covariance(0, 0), 1 - ratio * (ratio + mean), 1e-7);
  }
}

TEST(Inequalities, SeveralAgreeWithRejection) {
  const Matrix design = normals(5, 3);
  const Vector means = Vector::LinSpaced(5, -0.3, 1.5);
  const Matrix draws = normals(3, 100'000, 1);
  const Vector kept =
      ((times(design, draws).colwise() + means).colwise().minCoeff().array() > 0).cast<double>();
  const Inequalities all(design, means, 0);
  EXPECT_NEAR(all.log_probability, std::log(kept.mean()), 0.08);
  EXPECT_LT((all.mean - draws * kept / kept.sum()).norm(), 0.05);
}

TEST(Censoring, OneRowHasItsExactProbability) {
  const Matrix covariance = gram(normals(4, 6));
  const Vector values = normals(4, 1, 1);
  const StandIns stand_ins = stand_ins_for({{1}, {-1}}, covariance, values).value_or(StandIns());
  const auto energy = [](const Matrix& k, const Vector& y) {
    double determinant = 0;
    const double misfit = y.dot(inverse(k, &determinant) * y);
    return (misfit + determinant + static_cast<double>(y.size()) * std::log(2 * pi)) / 2;
  };
  const std::vector<Index> others{0, 2, 3};
  const Matrix precision = inverse(covariance);
  const double score = precision.row(1).dot(values) / std::sqrt(precision(1, 1));
  EXPECT_NEAR(
      energy(covariance + Matrix(stand_ins.variances.asDiagonal()), values + stand_ins.shifts) +
          stand_ins.energy,
      energy(covariance(others, others), values(others)) - std::log(normal_cdf(score)), 1e-8);
}

TEST(Boundaries, EveryDrawPartsTheRunsAlike) {
  const Matrix t = normals(40, 3);
  const Vector above = (t.col(0).array() + t.col(1).array().square() > 0.8).cast<double>();
  const Boundaries boundaries(t, 2 * above.array() - 1, {0, 1, 2}, 0);
  ASSERT_TRUE(std::isfinite(boundaries.charge()));
  EXPECT_EQ(boundaries.central().open(t), above);
  for (Index k = 0; k < 20; ++k) EXPECT_EQ(boundaries.draw(k, 20).open(t), above);
  EXPECT_TRUE(std::isinf(Boundaries(t, normals(40, 1, 5).array().sign(), {0, 1, 2}, 0).charge()));
}

TEST(Boundaries, AThresholdLiesEvenlyInItsGap) {
  const Matrix t = Vector::LinSpaced(20, -1.9, 1.9);
  const Boundaries boundaries(t, t.array().sign(), {0}, 0);
  for (const double place : {-0.05, 0.0, 0.05}) {
    double open = 0;
    for (Index k = 0; k < 300; ++k) open += boundaries.draw(k, 300).at(&place) > 0 ? 1 : 0;
    EXPECT_NEAR(open / 300, 0.5 + place / 0.2, 0.08);
  }
}

TEST(KernelGated, ItsFeaturesGiveItsCovariance) {
  Rows rows(mixed_inputs(), mixed_inputs().sample(12));
  for (Index k = 0; k < 12; ++k) rows.add_slope(k, k % 4);
  const GatedKernel kernel({{0.3, normals(4, 1), 0.2 * normals(4, 4, 1)}, {1, normals(4, 1, 2)}},
                           std::make_shared<ChaosKernel>(some_spectrum(), InputMap()));
  const Features features = kernel.features(rows, {1000, 0})[0];
  Matrix exact = kernel.covariance(rows)->among({1});
  dense::mirror_lower(exact);
  const Matrix design = rows.design(features.basis);
  EXPECT_TRUE(close(exact, gram(design * features.std.asDiagonal())));
  const Vector coefficients = normals(design.cols(), 1, 3);
  for (Index k = 0; k < 12; ++k)
    EXPECT_NEAR(features.basis.evaluate_at(coefficients, rows.x.row(k).data(), nullptr),
                design.row(k).dot(coefficients), 1e-9);
}

TEST(TwoSidedWarp, HasItsInverseAndItsDerivatives) {
  for (const Warp::Kind kind : {Warp::Kind::sinh, Warp::Kind::tanh}) {
    const Warp warp{3, 2, 0, -2, 2.5, kind};
    for (const double z : {-4.0, -1.0, 0.3, 2.0, 5.0}) {
      EXPECT_NEAR(warp.fitted(warp.physical(z)), z, 1e-12);
      for (int order = 1; order <= 4; ++order) {
        const auto lower = [&](const Vector& at) {
          return order == 1 ? warp.physical(at[0]) : warp.derivative(at[0], order - 1);
        };
        EXPECT_NEAR(warp.derivative(z, order), finite_differences(lower, Vector::Constant(1, z))[0],
                    1e-7);
      }
    }
  }
}

}  // namespace
}  // namespace bayeschaos::testing
