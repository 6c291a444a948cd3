#include "bayeschaos/bayeschaos.hpp"
#include "decisions/planner.hpp"
#include "support.hpp"

namespace bayeschaos::testing {
namespace {

Posterior two_outputs() {
  const Inputs inputs = mixed_inputs();
  FitOptions options;
  options.terms = IndexSet::total_degree(4, 2);
  options.prior = GaussianPrior::independent(Vector::Zero(15), Vector::Ones(15));
  options.noise = Noise::known(0.3);
  return fit(inputs, inputs.sample(8), normals(8, 2), options);
}

class Goals : public ::testing::TestWithParam<int> {};
INSTANTIATE_TEST_SUITE_P(Each, Goals, ::testing::Range(0, 10));

TEST_P(Goals, GradientMatchesFiniteDifferences) {
  SuggestOptions options;
  Goal& goal = options.goal;
  goal.kind = static_cast<Goal::Kind>(GetParam());
  if (goal.kind != Goal::Kind::pareto && goal.kind != Goal::Kind::surrogate) goal.output = 1;
  if (goal.kind == Goal::Kind::region) goal.points = mixed_inputs().sample(9, 4);
  const Region region(mixed_inputs());
  Planner planner(two_outputs(), options, region, 1, {1});
  const Points x = mixed_inputs().sample(3, 5);
  std::vector<Moments> others = planner.moments(x);
  planner.plan(x.row(2), 1, others);
  Vector gradient;
  Vector unused;
  const Vector together = planner.log_gain(others);
  for (Index row = 0; row < 2; ++row) {
    EXPECT_NEAR(planner.log_gain(x.row(row), gradient), together[row], 1e-8);
    EXPECT_TRUE(
        close(gradient,
              finite_differences([&](const Vector& at) { return planner.log_gain(at, unused); },
                                 x.row(row)),
              1e-5));
  }
}

TEST(Region, GoesThereAndBack) {
  Matrix correlation = Matrix::Identity(4, 4);
  correlation(1, 3) = correlation(3, 1) = 0.6;
  const Inputs plain = mixed_inputs();
  const Region region(
      Inputs({{"a", plain.law(0)}, {"b", plain.law(1)}, {"c", plain.law(2)}, {"d", plain.law(3)}},
             correlation));
  const Points box = 0.6 * normals(20, 4).array().tanh();
  EXPECT_TRUE(close(region.box(region.place(box)), box, 1e-9));
}

TEST(Suggest, WorksFromCppAlone) {
  SuggestOptions options;
  options.goal.kind = Goal::Kind::information;
  const Posterior posterior = two_outputs();
  const Points x = suggest(posterior, 2, options).x;
  const double typical = posterior.predict(mixed_inputs().sample(50)).std().mean();
  EXPECT_GT(posterior.predict(x).std().minCoeff(), 2 * typical);
}

}  // namespace
}  // namespace bayeschaos::testing
