// The energy's gradient, for every part beside every other.
#include "infer/evidence.hpp"

#include <tuple>

#include "bayeschaos/bayeschaos.hpp"
#include "kernels/chaos_prior.hpp"
#include "kernels/gated.hpp"
#include "kernels/kinds.hpp"
#include "kernels/stationary.hpp"
#include "rows.hpp"
#include "structures.hpp"

namespace bayeschaos::testing {
namespace {

enum Knowledge : std::uint8_t { runs, field, known_noise, repeats, gradients, cheaper, everything };

Problem problem_with(int knowledge, FitOptions options, double lowest = 0) {
  const Inputs inputs = mixed_inputs();
  Points x = inputs.sample(19, 3);
  const Index outputs = knowledge == field || knowledge == everything ? 2 : 1;
  const bool all = knowledge == everything;
  options.coregional = all;
  if (knowledge == known_noise) options.noise = Noise::known(0.05 * normals(19, 1).cwiseAbs());
  if (knowledge == repeats || all) x.bottomRows(3) = x.topRows(3).eval();
  if (knowledge == gradients || all) options.gradients = normals(19, 4 * outputs, 2);
  if (knowledge == cheaper || all) {
    FitOptions cheap;
    cheap.terms = IndexSet::total_degree(4, 1);
    cheap.prior = GaussianPrior::independent(Vector::Zero(5), Vector::Ones(5));
    cheap.noise = Noise::known(0.5);
    options.cheaper = Cheaper{fit(inputs, x, normals(19, outputs, 1), cheap)};
  }
  if (all)
    options.observations.push_back({Functional::value(inputs.sample(1, 9).row(0)), 0.8, 0.2, 1});
  return {inputs, x, (0.6 * normals(19, outputs, 4)).array().exp().max(lowest), options};
}

void expect_right_gradient(const Structure& structure, double tolerance = 1e-6) {
  const Objective energy = energy_of(structure, {1});
  const Vector start = structure.start(Start::rough);
  const Vector z = start + 0.3 * normals(start.size(), 1, 7);
  Vector gradient;
  Vector unused;
  ASSERT_TRUE(std::isfinite(energy(z, gradient)));
  const Matrix directions = normals(z.size(), 6, 8);
  const auto along_them = [&](const Vector& steps) {
    return energy(z + times(directions, steps), unused);
  };
  EXPECT_TRUE(close(times(directions.transpose(), gradient),
                    finite_differences(along_them, Vector::Zero(6)), tolerance));
}

// Bends, a ridge with bends of its own, the local kernel and a warp.
void add_every_part(GroupStructure& group, std::size_t family) {
  const Inputs& inputs = group.data->rows.inputs;
  group.set({"chaos",
             Role::shared,
             std::make_shared<ChaosPrior>(inputs, SpectrumPrior({2, 3, 1, 2}, {}),
                                          MapPrior{{{}, 1, Vector::Zero(4)}, false, {1, 3}}),
             {-1, 1}});
  group.set({"ridge", Role::shared,
             std::make_shared<ChaosPrior>(
                 inputs, SpectrumPrior({4, 3}, {}),
                 MapPrior{{normals(4, 2), 1.8, Vector::Zero(2)}, true, {0, 1}})});
  for (const KernelKind& kind : kernel_kinds()) {
    if (const auto offer = kind.offer != nullptr ? kind.offer(group.data->rows, 19) : std::nullopt)
      group.set({kind.tag, Role::shared, offer->prior, offer->weight});
  }
  group = group.on(group.training, group.families().at(family));
}

class EvidenceCases : public ::testing::TestWithParam<int> {};
INSTANTIATE_TEST_SUITE_P(Evidence, EvidenceCases, ::testing::Range(0, everything + 1));

TEST_P(EvidenceCases, OfTheDefaultAndOfEveryPart) {
  const Beginning beginning(problem_with(GetParam(), {}));
  expect_right_gradient(beginning.structure);
  for (const std::size_t family : {0, 1}) {
    Structure structure = beginning.structure;
    for (GroupStructure& group : structure.groups) add_every_part(group, family);
    expect_right_gradient(structure);
  }
}

// The stand-ins of censored runs are iterated only to a tolerance.
TEST_P(EvidenceCases, OfCensoredRunsAndARegime) {
  // Undeclared, repeats that disagree would be of a random simulator, which censors nothing.
  FitOptions options;
  if (GetParam() == repeats || GetParam() == everything) options.noise = Noise::learned();
  const Beginning beginning(problem_with(GetParam(), options, 0.8));
  Structure structure = beginning.structure;
  for (GroupStructure& group : structure.groups) {
    const Matrix& t = group.data->rows.t;
    const Regime regime{
        {{std::make_shared<Boundaries>(t, t.col(0).array().sign(), natural_order(4), 0), true}}};
    group.set({"regime",
               Role::remainder,
               std::make_shared<GatedPrior>(regime, group.find("chaos")->prior),
               {0, 1}});
    group = group.on(group.training, WarpFamily{WarpFamily::Kind::power, 0, 0.6, true});
    EXPECT_EQ(group.data->censored.rows.empty(), GetParam() == field);
  }
  expect_right_gradient(structure, 1e-3);
}

TEST(Evidence, OfTwoSidedWarps) {
  const Matrix z = 3 * normals(30, 1, 4);
  for (const auto& [y, kind] : {std::pair(Matrix(z.array().sinh()), WarpFamily::Kind::decades),
                                std::pair(Matrix(z.array().tanh()), WarpFamily::Kind::levelling)}) {
    Beginning beginning({mixed_inputs(), mixed_inputs().sample(30), y, {}});
    GroupStructure& group = beginning.structure.groups[0];
    const WarpFamily family = group.families().back();
    ASSERT_EQ(family.kind, kind);
    group = group.on(group.training, family);
    expect_right_gradient(beginning.structure, 1e-5);
  }
}

TEST_P(EvidenceCases, OfAFixedBasisInBothForms) {
  for (const int degree : {1, 3}) {
    FitOptions options;
    options.terms = IndexSet::total_degree(4, degree);
    expect_right_gradient(Beginning(problem_with(GetParam(), options)).structure);
  }
}

TEST_P(EvidenceCases, OfAChosenCovariance) {
  FitOptions options;
  options.smoothness = {Smoothness::Kind::matern_3_2, Vector{{std::nan(""), 0, 0, 0}}};
  Beginning beginning(problem_with(GetParam(), options));
  expect_right_gradient(beginning.structure);
  const auto along =
      std::make_shared<StationaryPrior>(mixed_inputs(), Smoothness{Smoothness::Kind::matern_5_2},
                                        MapPrior{{normals(4, 2)}, true}, std::nullopt);
  beginning.structure.groups[0].set({"stationary", Role::shared, along});
  expect_right_gradient(beginning.structure);
}

TEST(Evidence, OfHigherDerivativesAndAverages) {
  FitOptions options;
  for (const Functional& functional : some_rows(2).others)
    options.observations.push_back({functional, 0.3, 0.2});
  options.observations.push_back({Functional::mean(4), 0.1, 0.2});
  expect_right_gradient(
      Beginning({mixed_inputs(), mixed_inputs().sample(3), normals(3, 1), options}).structure);
}

}  // namespace
}  // namespace bayeschaos::testing
