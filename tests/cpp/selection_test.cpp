#include "support/selection.hpp"

#include <algorithm>

#include "support.hpp"

namespace bayeschaos::testing {
namespace {

TEST(Selection, AgreesWithTheStandardSort) {
  for (const Index size : {1, 12, 13, 100, 5000}) {
    const Vector random = normals(size, 1, size);
    const Vector ties = random.array().round();
    const Vector rising = Vector::LinSpaced(size, 0, 1);
    const Vector hill = -(rising.array() - 0.5).abs();
    for (const Vector& values : {random, ties, rising, hill, Vector(Vector::Ones(size))}) {
      Vector expected = values;
      std::sort(expected.begin(), expected.end());
      EXPECT_EQ(sorted(values), expected);
      const std::vector<Index> ranks{size - 1, 0, size / 3, size / 3, size / 2};
      EXPECT_EQ(at_ranks(values, ranks), Vector(expected(ranks)));
    }
  }
}

}  // namespace
}  // namespace bayeschaos::testing
