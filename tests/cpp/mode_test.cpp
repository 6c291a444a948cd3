#include "infer/mode.hpp"

#include "support.hpp"
#include "support/order.hpp"

namespace bayeschaos::testing {
namespace {

TEST(Mode, PrincipalCurvaturesGiveTheLogDeterminant) {
  for (const auto& [size, tolerance] : {std::pair<Index, double>{30, 1e-8}, {200, 0.02}}) {
    const Matrix hessian = gram(normals(size, 2 * size));
    const Objective energy = [&](const Vector& point, Vector& gradient) {
      gradient = times(hessian, point);
      return gradient.dot(point) / 2;
    };
    const Curvatures found = principal_curvatures(energy, Vector::Zero(size), natural_order(size));
    double expected = 0;
    inverse(hessian, &expected);
    EXPECT_NEAR((found.counts * found.values.log()).sum(), expected, tolerance * expected);
  }
}

}  // namespace
}  // namespace bayeschaos::testing
