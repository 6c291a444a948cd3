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
INSTANTIATE_TEST_SUITE_P(Each, Goals, ::testing::Range(0, 12));

TEST_P(Goals, GradientMatchesFiniteDifferences) {
  SuggestOptions options;
  Goal& goal = options.goal;
  goal.kind = static_cast<Goal::Kind>(GetParam() % 10);
  if (GetParam() == 10) {
    goal.kind = Goal::Kind::exceedance;
    goal.limits = {{0, {-6, 5}}, {1, {-HUGE_VAL, 4}}};
  } else if (GetParam() == 11) {
    goal.kind = Goal::Kind::improvement;
    goal.target.limits = {{0, {-0.5, 2}}};
  }
  if (goal.kind != Goal::Kind::pareto && goal.kind != Goal::Kind::surrogate) goal.output = 1;
  if (goal.kind == Goal::Kind::region) goal.points = mixed_inputs().sample(9, 4);
  Planner planner(two_outputs(), options, 1, {1});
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

TEST(Failure, OfAPlaneIsThatOfItsDistance) {
  const Inputs inputs({{"a", Law::normal(0, 1)}, {"b", Law::normal(0, 1)}});
  const Points x = inputs.sample(12);
  const Failure found =
      failure(fit(inputs, x, Matrix(x * Vector{{0.6, 0.8}})), {{0, {-HUGE_VAL, 6}}});
  EXPECT_NEAR(found.beta.value()[0], 6, 0.01);
  EXPECT_NEAR(found.design_points(0, 1), 4.8, 0.02);
  EXPECT_NEAR(found.importance.value()[0], 0.36, 0.02);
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
