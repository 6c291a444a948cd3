#include "support/dense.hpp"

#include "support.hpp"

namespace bayeschaos::testing {
namespace {

// Around the edges of vectors, tiles, strips and tasks.
class DenseSizes : public ::testing::TestWithParam<Index> {
 protected:
  const Index n = GetParam();
  const Matrix positive = gram(normals(n, n + 3)) + Matrix::Identity(n, n);
};
INSTANTIATE_TEST_SUITE_P(Dense, DenseSizes,
                         ::testing::Values(1, 2, 7, 8, 9, 17, 24, 25, 49, 100, 197));

TEST_P(DenseSizes, ProductOfAnyLayout) {
  const Matrix a = normals(n, 163, 1);
  const Matrix b = normals(163, n + 2, 2);
  EXPECT_TRUE(close(dense::product(a, b), times(a, b)));
  EXPECT_TRUE(close(dense::product(b.transpose(), a.transpose()), times(a, b).transpose()));
  EXPECT_TRUE(close(dense::product(a.rightCols(5), b.bottomRows(5)),
                    times(a.rightCols(5), b.bottomRows(5))));
}

TEST_P(DenseSizes, GramOnThreads) {
  const Matrix a = normals(n, 11);
  Matrix sum = positive;
  dense::add_gram(sum, -2, a, {3});
  Matrix expected = positive - 2 * gram(a);
  dense::clear_upper(sum);
  dense::clear_upper(expected);
  EXPECT_TRUE(close(sum, expected));
}

TEST_P(DenseSizes, CholeskySolvesAndInverts) {
  Matrix l = positive;
  ASSERT_TRUE(dense::cholesky(l));
  EXPECT_TRUE(close(gram(l), positive));
  for (const Index count : {1, 13}) {
    const Matrix rows = normals(count, n, 3);
    Matrix solved = rows;
    dense::forward_solve_rows(solved, l);
    EXPECT_TRUE(close(times(solved, l.transpose()), rows));
    dense::back_solve_rows(solved, l);
    EXPECT_TRUE(close(times(solved, positive), rows));
  }
  Matrix root;
  Matrix lower;
  dense::inverse_root(l, root);
  dense::upper_gram(root, lower);
  EXPECT_TRUE(close(times(Matrix(lower.selfadjointView<Eigen::Lower>()), positive),
                    Matrix::Identity(n, n)));
}

TEST_P(DenseSizes, CholeskyRefusesAnIndefiniteMatrix) {
  Matrix a = positive;
  a(n - 1, n - 1) = -1;
  EXPECT_FALSE(dense::cholesky(a));
}

TEST(Dense, ProductWiderThanAPanel) {
  const Matrix a = normals(5, 3);
  const Matrix b = normals(3, 801, 1);
  EXPECT_TRUE(close(dense::product(a, b), times(a, b)));
}

TEST(Dense, RootOfASingularMatrix) {
  Matrix singular = gram(normals(6, 2));
  singular.row(3).setZero();
  singular.col(3).setZero();
  EXPECT_TRUE(close(gram(dense::semidefinite_root(singular).value_or(Matrix())), singular));
  singular(0, 0) *= -1;
  EXPECT_FALSE(dense::semidefinite_root(singular));
}

}  // namespace
}  // namespace bayeschaos::testing
