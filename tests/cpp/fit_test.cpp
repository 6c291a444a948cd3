#include <limits>

#include "bayeschaos/bayeschaos.hpp"
#include "support.hpp"

namespace bayeschaos::testing {
namespace {

// With a and b uniform on (-1, 1), a + 2 a b has variance 1/3 + 4/9.
class Fit : public ::testing::Test {
 protected:
  const Inputs inputs{{{"a", Law::uniform(-1, 1)}, {"b", Law::uniform(-1, 1)}}};
  const Points x = inputs.sample(16);
  const Vector y = 5 + x.col(0).array() * (1 + 2 * x.col(1).array());
};

TEST_F(Fit, DefaultPriorFindsAPolynomial) {
  const Posterior posterior = fit(inputs, x, y);
  EXPECT_NEAR(posterior.mean().value()[0], 5, 1e-5);
  EXPECT_NEAR(posterior.variance().value()[0], 7.0 / 9, 1e-4);
  const Indices indices = posterior.sobol().each();
  EXPECT_TRUE(close(indices.first.value(), Vector{{3.0 / 7, 0}}, 1e-4));
  EXPECT_TRUE(close(indices.total.value(), Vector{{1, 4.0 / 7}}, 1e-4));
  EXPECT_NEAR(posterior.sobol().pairs().value()[0], 4.0 / 7, 1e-4);
  EXPECT_NEAR(posterior.sobol().group({0, 1}).first.value()[0], 1, 1e-12);
  EXPECT_TRUE(close(posterior.predict(x).value(), y, 1e-6));
  EXPECT_TRUE(close(posterior.draw(2)[1](x), y, 1e-4));
  EXPECT_LT(posterior.leave_one_out().residuals.norm(), 1e-3);
}

TEST_F(Fit, EveryKindOfNoiseAndBasisCanBeUpdated) {
  FitOptions options;
  options.terms = IndexSet::total_degree(2, 2);
  const Vector noisy = y + 0.01 * normals(16, 1);
  for (const Noise& noise : {Noise::known(0.01), Noise::learned()}) {
    options.noise = noise;
    options.prior =
        noise.kind == Noise::Kind::known
            ? std::nullopt
            : std::optional(GaussianPrior::independent(Vector::Zero(6), Vector::Constant(6, 5)));
    const Posterior first = fit(inputs, x.topRows(13), noisy.head(13), options);
    EXPECT_NEAR(first.update(x.bottomRows(3), noisy.tail(3), {}, Refit::none).mean().value()[0], 5,
                0.02);
  }
}

TEST_F(Fit, ACancelledMonitorStopsIt) {
  Monitor monitor;
  monitor.cancelled = true;
  EXPECT_THROW(fit(inputs, x, y, {}, {2, &monitor}), Cancelled);
}

TEST_F(Fit, BadArguments) {
  EXPECT_THROW(fit(inputs, x, y.head(5)), std::invalid_argument);
  EXPECT_THROW(fit(inputs, x.topRows(2), y.head(2)), std::invalid_argument);
  EXPECT_THROW(fit(inputs, x, y * std::numeric_limits<double>::infinity()), RowError);
}

}  // namespace
}  // namespace bayeschaos::testing
