// Splines, timings, components and filled gaps, against closed forms and finite differences.
#include "mixing/field.hpp"

#include "fields/completion.hpp"
#include "fields/components.hpp"
#include "support.hpp"
#include "support/random.hpp"

namespace bayeschaos::testing {
namespace {

TEST(Spline, IsExactForAParabolaOnUnevenNodes) {
  const Spline spline(Vector{{0, 0.1, 0.3, 0.4, 0.7, 0.8, 1}});
  const Vector y = (spline.nodes().array() + 0.5).square();
  const Vector at = Vector::LinSpaced(30, 0.99, 0.01);
  Vector slopes;
  EXPECT_LT((spline(y.data(), at, &slopes).array() - (at.array() + 0.5).square()).abs().maxCoeff(),
            1e-14);
  EXPECT_LT((slopes.array() - 2 * (at.array() + 0.5)).abs().maxCoeff(), 1e-13);
}

TEST(Spline, RisesWhereverItsValuesDo) {
  Random random(0, Stream::design);
  const Spline spline(Vector::LinSpaced(12, 0, 1));
  for (int trial = 0; trial < 20; ++trial) {
    Vector y = Vector::Zero(12);
    y.tail(1 + random.below(10)).setConstant(random.uniform());
    const Vector values = spline(y.data(), Vector::LinSpaced(400, -0.1, 1.1));
    EXPECT_GE((values.tail(399) - values.head(399)).minCoeff(), -1e-15);
  }
}

Alignment some_alignment() {
  const Vector nodes = Vector::LinSpaced(200, -2, 3);
  return {Vector{{0.1, 0.3, 0.4, 0.7, 0.9}}, normals(4, 2), Spline(nodes), nodes};
}

TEST(Timing, HasItsInverseAndItsSlopes) {
  const Alignment alignment = some_alignment();
  const Vector numbers{{0.5, 0.2, -0.3}};
  const Timing timing(alignment, numbers);
  const Vector t = Vector::LinSpaced(23, -0.2, 1.2);
  EXPECT_LT((timing.positions(timing.places(t)) - t).norm(), 1e-13);
  for (Index k = 0; k < 3; ++k) {
    const Vector step = 1e-7 * Vector::Unit(3, k);
    const Vector change = Timing(alignment, numbers + step).places(t) - timing.places(t);
    EXPECT_LT((change / 1e-7 - timing.slopes(t).col(k)).lpNorm<Eigen::Infinity>(), 1e-5) << k;
  }
}

TEST(Field, ItsSpreadIsThatOfSmallErrorsInItsLatentFunctions) {
  Field field;
  field.outputs.resize(9);
  const Alignment alignment = some_alignment();
  field.alignment = alignment;
  field.shapes.resize(200, 2);
  field.shapes << alignment.typical.array().sin(), alignment.typical.array().square();
  field.positions = Vector::LinSpaced(9, 0.02, 0.98);
  field.rest.setZero(9);
  field.blur.setZero(200);
  field.lowest.setConstant(9, -HUGE_VAL);
  field.highest.setConstant(9, HUGE_VAL);
  const Eigen::RowVector4d latent(0.51, 0.2, -0.3, 0.4);
  const Eigen::RowVector4d std(1e-5, 3e-5, 2e-5, 4e-5);
  const Matrix moved = Matrix(std.asDiagonal()).rowwise() + latent;
  const Matrix expected = (field(moved).rowwise() - field(latent).row(0)).colwise().norm();
  EXPECT_LT((field.spread(latent, std).above - expected).norm(), 1e-3 * expected.norm());
}

TEST(Components, AreTheSameFromEitherGramMatrix) {
  const Matrix values = normals(12, 5);
  Matrix wide(12, 20);
  wide << values, values, values, values;
  const Components tall(values, Vector::Ones(5), 5);
  const Components flat(wide, Vector::Constant(20, 0.5), 12);
  ASSERT_EQ(flat.variances.size(), 5);
  EXPECT_LT((tall.scores - flat.scores).norm(), 1e-9);
  EXPECT_NEAR(tall.variances.sum(), values.squaredNorm() / 12, 1e-12);
}

TEST(Completion, RecoversATableOfLowRank) {
  const Matrix truth = normals(30, 2) * normals(2, 25, 1);
  const Mask known = normals(30, 25, 2).array() < 1.3;
  for (const bool ordered : {false, true}) {
    Matrix values = known.select(truth, 0);
    complete(values, known, normals(30, 1, 3), Vector::Ones(25), ordered);
    EXPECT_LT((values - truth).norm(), 0.01 * truth.norm()) << ordered;
  }
}

}  // namespace
}  // namespace bayeschaos::testing
