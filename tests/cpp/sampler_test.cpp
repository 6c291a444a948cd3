#include "bayeschaos/sampler.hpp"

#include "support.hpp"
#include "support/dense.hpp"
#include "support/order.hpp"

namespace bayeschaos::testing {
namespace {

TEST(Sampler, DrawsAStiffGaussian) {
  const Matrix stiff = 8 * normals(12, 2);
  const Matrix precision = Matrix::Identity(12, 12) + gram(stiff);
  const Objective energy = [&](const Vector& z, Vector& gradient) {
    gradient = times(precision, z);
    return z.dot(gradient) / 2;
  };
  SamplerOptions options;
  options.warmup = 90;
  options.length = 1500;
  options.monitored = natural_order(12);
  const Samples samples = sample({2, {energy, Vector::Zero(12)}}, options, 0);
  EXPECT_LT(samples.convergence.r_hat, 1.02);
  EXPECT_GT(samples.convergence.effective_size, 500);
  // Whitened by the precision, so that the narrow directions count as much as the wide ones.
  const Matrix whitened = times(dense::cholesky_of(precision).transpose(), samples.points);
  EXPECT_TRUE(close(gram(whitened) / 3000, Matrix::Identity(12, 12), 0.2));
  EXPECT_NEAR(whitened.squaredNorm() / 3000, 12, 0.5);
}

TEST(Sampler, ReportsChainsInDifferentModes) {
  const Objective energy = [](const Vector& z, Vector& gradient) {
    gradient = z.array() - std::copysign(30, z[0]);
    return gradient.squaredNorm() / 2;
  };
  const Samples samples =
      sample({{energy, Vector::Constant(1, -30)}, {energy, Vector::Constant(1, 30)}}, {}, 0);
  EXPECT_FALSE(samples.convergence.converged());
}

TEST(Sampler, EffectiveSizeOfAnAutoregression) {
  Matrix trace = normals(4000, 4);
  for (Index k = 1; k < trace.rows(); ++k) trace.row(k) += 0.8 * trace.row(k - 1);
  EXPECT_NEAR(effective_size(trace) / 16'000, (1 - 0.8) / (1 + 0.8), 0.02);
  EXPECT_NEAR(split_r_hat(trace), 1, 0.01);
}

TEST(Random, ChiSquaredMoments) {
  Random random(0, Stream::statistics);
  Eigen::ArrayXd draws(40'000);
  for (double& draw : draws) draw = random.chi_squared(3);
  EXPECT_NEAR(draws.mean(), 3, 0.05);
  EXPECT_NEAR((draws - 3).square().mean(), 6, 0.3);
}

TEST(Minimiser, FindsAMinimumAndPassesOnErrors) {
  Vector last;
  const auto bowl = [&](const Vector& point, Vector& gradient) {
    last = point;
    gradient = point.array() - 2;
    return gradient.squaredNorm() / 2;
  };
  default_minimiser()(bowl, Vector::Zero(3), {50, 1e-12});
  EXPECT_TRUE(close(last, Vector::Constant(3, 2), 1e-6));
  const auto throwing = [](const Vector&, Vector&) -> double { throw Cancelled(); };
  EXPECT_THROW(default_minimiser()(throwing, Vector::Zero(3), {50, 1e-12}), Cancelled);
}

}  // namespace
}  // namespace bayeschaos::testing
