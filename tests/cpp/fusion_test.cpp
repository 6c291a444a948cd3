#include "bayeschaos/bayeschaos.hpp"
#include "functionals/atoms.hpp"
#include "fusion/joint_space.hpp"
#include "fusion/stationary.hpp"
#include "posterior/fused_output.hpp"
#include "support.hpp"

namespace bayeschaos::testing {
namespace {

std::vector<Functional> some_functionals() {
  const Points x = mixed_inputs().sample(21);
  std::vector<Functional> all;
  for (Index k = 0; k < x.rows(); ++k) {
    const Vector point = x.row(k);
    all.push_back(k % 3 == 0   ? Functional::value(point)
                  : k % 3 == 1 ? Functional::derivative(point, {k % 4})
                               : Functional::derivative(point, {0, 0}) +
                                     -2 * Functional::derivative(point, {1, 2}));
  }
  return all;
}

TEST(Design, DifferentiatesThroughLogarithmsAndCombinations) {
  const Inputs inputs = mixed_inputs();
  const Vector weights{{0.5, -0.3, 0.2, 0.1}};
  const Basis basis(inputs, IndexSet::total_degree(6, 3),
                    {along(weights), {Law::normal(1, 2), weights, false}});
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
  EXPECT_TRUE(close(gradient,
                    finite_differences([&](const Vector& at) { return apply(at, {}); }, x), 1e-8));
  const Vector second = finite_differences([&](const Vector& at) { return apply(at, {0}); }, x);
  for (Index i = 0; i < 4; ++i) {
    EXPECT_NEAR(apply(x, {i}), gradient[i], 1e-11);
    EXPECT_NEAR(apply(x, {0, i}), second[i], 1e-7);
  }
}

TEST(SourceCovariance, IsTheSumOverEveryTerm) {
  const std::vector<int> tops{3, 2, 1, 2};
  const Hyperprior hyperprior(FactorLayout(tops), {});
  const Spectrum spectrum = hyperprior.decode(normals(hyperprior.size(), 1)).spectrum;
  std::vector<Functional> rows = some_functionals();
  rows.push_back(Functional::mean(4));
  rows.push_back(Functional::integral(Vector{{0, 2, 1, 1}}, Vector{{1, 2, 3, 1}}));
  const Basis basis(mixed_inputs(), IndexSet::tensor(tops));
  Vector std = spectrum.variances(basis.terms()).cwiseSqrt();
  std[0] = 0;
  const Source source{mixed_inputs(), {}, {}, {}};
  EXPECT_TRUE(close(
      source.covariance(rows.data(), static_cast<Index>(rows.size()), {})->evaluate(spectrum, {}),
      gram(design_of(basis, rows, {}) * std.asDiagonal())));
}

TEST(Stationary, ProjectsItsCorrelation) {
  const Law law = Law::uniform(0, 1);
  const Vector t{{law.standardise(0.2), law.standardise(0.55)}};
  const Matrix table = law.recurrence(40).table(t);
  const auto between = [&](Smoothness::Kind kind, double period) {
    return times(times(table, Stationary(law, 40, kind).project(1.5, period)), table.transpose())(
        0, 1);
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

TEST(JointPosterior, LeavesARunOutWithItsGradient) {
  const Inputs inputs = mixed_inputs();
  const Points x = inputs.sample(9);
  const Matrix y = normals(9, 1);
  const Matrix slopes = normals(9, 4, 1);
  const auto facts_from = [&](Index first) {
    const Index count = 9 - first;
    const Sites sites{x.bottomRows(count),     y.bottomRows(count), Vector::Zero(count),
                      Vector::Ones(count),     Matrix(count, 0),    {},
                      slopes.bottomRows(count)};
    Facts facts(inputs, sites, {}, std::vector<bool>(4), nullptr, 1, {});
    facts.slope_size = 1;
    facts.input_sizes.setZero();
    return facts;
  };
  // In the precision form, and in the kernel form.
  for (const int degree : {2, 4}) {
    const Source source{inputs, {}, {}, IndexSet::total_degree(4, degree)};
    const Hyperprior hyperprior(FactorLayout(std::vector<int>(4, degree)), {});
    Hyperparameters hyper = hyperprior.decode(Vector::Zero(hyperprior.size()));
    hyper.fused.emplace().slopes = {0.1, 0.01, 0.02};
    const Facts all = facts_from(0);
    const Facts rest = facts_from(1);
    const Dual dual = JointPosterior(&source, {{&all, nullptr, 1}}, {hyper}, false, {}).dual(0);
    const JointPosterior without(&source, {{&rest, nullptr, 1}}, {hyper}, false, {});
    RowCache cache;
    const Matrix row = without.rows(0, x.topRows(1), cache);
    EXPECT_NEAR(dual.weights(0, 0) / dual.precision[0],
                y(0, 0) - times(row, without.weights().mean())(0, 0), 1e-7);
    EXPECT_NEAR(1 / dual.precision[0], without.weights().variance_of(row)[0] + hyper.remainder,
                1e-9);
  }
}

Study everything(int kind) {
  const Inputs inputs = mixed_inputs();
  const Points x = inputs.sample(5, 3);
  FitOptions cheap;
  cheap.terms = IndexSet::total_degree(4, 1);
  cheap.prior = GaussianPrior::independent(Vector::Zero(5), Vector::Ones(5));
  cheap.noise = Noise::known(0.5);
  FitOptions options;
  options.cheaper = Cheaper{fit(inputs, x, normals(5, 2, 1), cheap)};
  options.coregional = true;
  options.noise = Noise::learned();
  options.gradients = normals(5, 8, 2);
  for (const Functional& functional : some_functionals())
    options.observations.push_back(
        {functional, 0.3, 0.2, static_cast<Index>(options.observations.size() % 2)});
  if (kind == 1) options.terms = IndexSet::total_degree(4, 2);
  if (kind == 2)
    options.smoothness = {Smoothness::Kind::matern_3_2, Vector{{std::nan(""), 0, 0, 0}}};
  if (kind == 3) options.smoothness = {Smoothness::Kind::matern_5_2};
  if (kind >= 3) options.ridge = Ridge{{}, 2};
  return {inputs, x, normals(5, 2, 4), options};
}

class JointCases : public ::testing::TestWithParam<int> {};
INSTANTIATE_TEST_SUITE_P(Joint, JointCases, ::testing::Range(0, 5));

TEST_P(JointCases, GradientMatchesFiniteDifferences) {
  const Study study = everything(GetParam());
  const Source source{study.inputs, study.options.smoothness, study.options.ridge,
                      study.options.terms};
  std::vector<Facts> facts;
  std::vector<OutputPlan> plans;
  for (Index q = 0; q < 2; ++q) {
    const FusedOutput output(study, q, {});
    facts.push_back(output.facts(output.first_state(), std::nullopt, {}));
    plans.push_back(output.plan(output.first_state(), &source));
    plans[q].earlier = q;
    if (source.ridge) plans[q].first_directions = normals(4, 2);
  }
  const JointProblem problem(&source, facts);
  const std::vector<Levels> levels(2, Levels(study.inputs, Points(0, 4)));
  const JointSpace space(problem, plans, levels);
  const Objective energy = space.energy({1});
  const Vector z = 0.5 * normals(space.size(), 1, 7);
  Vector gradient;
  Vector unused;
  ASSERT_TRUE(std::isfinite(energy(z, gradient)));
  const Matrix directions = normals(z.size(), 6, 8);
  const auto along_them = [&](const Vector& steps) {
    return energy(z + times(directions, steps), unused);
  };
  EXPECT_TRUE(close(times(directions.transpose(), gradient),
                    finite_differences(along_them, Vector::Zero(6)), 1e-6));
}

}  // namespace
}  // namespace bayeschaos::testing
