// The kernels of a categorical input, against their features and against differences.
#include "bayeschaos/bayeschaos.hpp"
#include "infer/evidence.hpp"
#include "kernels/kinds.hpp"
#include "structures.hpp"
#include "support.hpp"

namespace bayeschaos::testing {
namespace {

Inputs with_categories() {
  return Inputs(
      {{"a", Law::uniform(0, 1)},
       {"kind", Law::categorical({"p", "q", "r", "s", "t"}, Vector{{0.1, 0.2, 0.3, 0.2, 0.2}})},
       {"n", Law::integer(1, 3)}});
}

Structure with_categorical_kernel(const Beginning& beginning) {
  Structure structure = beginning.structure;
  GroupStructure& group = structure.groups[0];
  if (const auto offer = kind_named("categorical")->offer(group.data->rows, 20))
    group.set({"categorical", Role::shared, offer->prior, offer->weight});
  return structure;
}

Problem problem_with_slopes() {
  FitOptions options;
  options.gradients = normals(20, 3, 1);
  return {with_categories(), with_categories().sample(20), normals(20, 1), options};
}

TEST(Categorical, TheEvidenceHasItsGradient) {
  const Beginning beginning(problem_with_slopes());
  const Structure structure = with_categorical_kernel(beginning);
  const Objective energy = energy_of(structure, {1});
  const Vector z = structure.start(Start::rough) + 0.3 * normals(structure.layout().size, 1, 7);
  Vector gradient;
  Vector unused;
  energy(z, gradient);
  EXPECT_TRUE(close(
      gradient, finite_differences([&](const Vector& at) { return energy(at, unused); }, z), 1e-6));
}

TEST(Categorical, TheCovarianceIsTheSumOverTheFeatures) {
  const Beginning beginning(problem_with_slopes());
  const Structure structure = with_categorical_kernel(beginning);
  const auto kernel = structure.decode(0.5 * normals(structure.layout().size, 1, 3))[0].kernels[0];
  ASSERT_EQ(kernel->tag(), "categorical");
  const Rows& rows = structure.groups[0].data->rows;
  const Features features = kernel->features(rows, {1000, 0})[0];
  const auto design = [&](const Rows& at) -> Matrix {
    return features.of_weights(at.design(features.basis)) * features.std.asDiagonal();
  };
  Matrix among = kernel->covariance(rows)->among({1});
  dense::mirror_lower(among);
  EXPECT_TRUE(close(among, gram(design(rows))));
  const Rows points(with_categories(), with_categories().sample(7, 1));
  const Covariance::Prediction found = kernel->covariance(rows)->with(points);
  EXPECT_TRUE(close(found.cross, times(design(points), design(rows).transpose())));
  EXPECT_TRUE(close(found.variances, dense::row_squares(design(points))));
}

TEST(Categorical, AllOfTheMostCategoriesHaveTheirContrasts) {
  EXPECT_EQ(Law::categorical(Vector(Vector::LinSpaced(40, 1, 40))).max_degree(), 39);
}

}  // namespace
}  // namespace bayeschaos::testing
