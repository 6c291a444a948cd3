#include "support/cubic_table.hpp"

#include "support.hpp"

namespace bayeschaos::testing {
namespace {

TEST(CubicTable, IsExactForACubicUpToBothEnds) {
  const auto cubic = [](double x) { return std::pair(x * x * x - 2 * x, 3 * x * x - 2); };
  const CubicTable table({-1, 2}, 7, cubic);
  for (const double x : Vector::LinSpaced(50, -1, 2)) EXPECT_NEAR(table(x), cubic(x).first, 1e-13);
  EXPECT_FALSE(table.holds(2.001));
}

// Hermite's bound: h^4 / 384 times the greatest fourth derivative.
TEST(CubicTable, KeepsWithinTheBoundOnItsError) {
  const CubicTable table({0, 4}, 40, [](double x) { return std::pair(std::sin(x), std::cos(x)); });
  for (const double x : Vector::LinSpaced(999, 0, 4))
    EXPECT_NEAR(table(x), std::sin(x), 1e-4 / 384);
}

}  // namespace
}  // namespace bayeschaos::testing
