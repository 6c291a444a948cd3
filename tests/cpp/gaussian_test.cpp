#include "bayeschaos/gaussian.hpp"

#include <tuple>

#include "support.hpp"

namespace bayeschaos::testing {
namespace {

constexpr Index terms = 9;

Observations part(const Observations& all, Index first, Index count) {
  return {all.rows.middleRows(first, count), all.values.middleRows(first, count),
          all.noise_variance.segment(first, count)};
}

class GaussianForms : public ::testing::TestWithParam<std::tuple<Form, Index>> {
 protected:
  const Form form = std::get<0>(GetParam());
  const Index runs = std::get<1>(GetParam());
  const Vector prior_mean = normals(terms, 1, 1);
  const Matrix prior_covariance = gram(normals(terms, terms + 2, 2));
  const GaussianPrior prior = GaussianPrior::correlated(prior_mean, prior_covariance);
  const Observations data{normals(runs, terms, 3), normals(runs, 2, 4),
                          normals(runs, 1, 5).array().exp()};
  const GaussianPosterior posterior{prior, data, form};

  const Matrix cross = times(prior_covariance, data.rows.transpose());
  const Matrix kernel = times(data.rows, cross) + Matrix(data.noise_variance.asDiagonal());
  const Matrix gap = data.values - times(data.rows, prior_mean).replicate(1, 2);
  const Matrix covariance =
      prior_covariance - times(times(cross, inverse(kernel)), cross.transpose());
};
INSTANTIATE_TEST_SUITE_P(Gaussian, GaussianForms,
                         ::testing::Combine(::testing::Values(Form::kernel, Form::precision),
                                            ::testing::Values(4, 9, 20)));

TEST_P(GaussianForms, MatchTheTextbookFormulas) {
  EXPECT_EQ(posterior.form(), form);
  double log_determinant = 0;
  const Matrix weights = times(inverse(kernel, &log_determinant), gap);
  EXPECT_TRUE(close(posterior.mean(), times(cross, weights).colwise() + prior_mean));
  EXPECT_TRUE(close(posterior.covariance(), covariance, 1e-9));
  const Matrix rows = normals(5, terms, 6);
  EXPECT_TRUE(close(posterior.variance_of(rows),
                    times(times(rows, covariance), rows.transpose()).diagonal(), 1e-9));
  EXPECT_TRUE(close(posterior.dual().weights, weights));
  EXPECT_TRUE(close(posterior.dual().precision, inverse(kernel).diagonal()));
  const double constant = static_cast<double>(runs) * std::log(8 * std::atan(1.0));
  EXPECT_NEAR(posterior.log_evidence(),
              -constant - log_determinant - gap.cwiseProduct(weights).sum() / 2, 1e-9);
}

TEST_P(GaussianForms, DrawsHaveTheCovariance) {
  EXPECT_TRUE(close(gram(posterior.draw_errors(10'000, 0)) / 10'000, covariance, 0.05));
}

TEST_P(GaussianForms, UpdatesGiveTheWholeFit) {
  const GaussianPosterior updated = GaussianPosterior(prior, part(data, 0, 1), form)
                                        .updated(part(data, 1, 1))
                                        .updated(part(data, 2, runs - 2));
  EXPECT_EQ(updated.form(), form);
  EXPECT_TRUE(close(updated.mean(), posterior.mean()));
  EXPECT_TRUE(close(updated.covariance(), covariance, 1e-9));
  EXPECT_NEAR(updated.log_evidence(), posterior.log_evidence(), 1e-9);
}

TEST_P(GaussianForms, EvidenceGradientMatchesFiniteDifferences) {
  const auto condition = [&](const Vector& log_variances, const Vector& noise) {
    return GaussianPosterior(
        GaussianPrior::independent(prior_mean, (log_variances / 2).array().exp()),
        {data.rows, data.values, noise}, form);
  };
  const Vector log_variances = normals(terms, 1, 7);
  const EvidenceGradient gradient =
      condition(log_variances, data.noise_variance).evidence_gradient();
  const auto of_variances = [&](const Vector& at) {
    return condition(at, data.noise_variance).log_evidence();
  };
  const auto of_noise = [&](const Vector& at) {
    return condition(log_variances, at).log_evidence();
  };
  EXPECT_TRUE(
      close(gradient.by_log_variance, finite_differences(of_variances, log_variances), 1e-6));
  EXPECT_TRUE(
      close(gradient.by_noise_variance, finite_differences(of_noise, data.noise_variance), 1e-6));
}

// Both matrices are singular to working precision: five exact rows of rank three.
TEST(Gaussian, DependentExactRowsLeaveThePriorInTheRest) {
  const Matrix independent = normals(3, terms);
  const Matrix mixing = normals(2, 3, 1);
  Matrix rows(5, terms);
  rows << independent, times(mixing, independent);
  const Matrix values = times(rows, normals(terms, 1, 2));
  const GaussianPrior prior = GaussianPrior::independent(Vector::Zero(terms), Vector::Ones(terms));
  const GaussianPosterior all(prior, {rows, values, Vector::Zero(5)});
  const GaussianPosterior three(prior, {independent, values.topRows(3), Vector::Zero(3)});
  EXPECT_EQ(all.form(), Form::precision);
  EXPECT_TRUE(close(all.mean(), three.mean(), 1e-9));
  EXPECT_TRUE(close(all.covariance(), three.covariance(), 1e-9));
  const Observations dependent{rows.bottomRows(2), values.bottomRows(2), Vector::Zero(2)};
  EXPECT_TRUE(close(three.updated(dependent).mean(), three.mean(), 1e-9));
}

TEST(Gaussian, LeaveOneOutSurvivesFullLeverage) {
  const Observations data{normals(4, terms), normals(4, 1, 1), Vector::Zero(4)};
  const GaussianPrior prior = GaussianPrior::independent(Vector::Zero(terms), Vector::Ones(terms));
  const Dual precise = GaussianPosterior(prior, data, Form::precision).dual();
  const Dual kernel = GaussianPosterior(prior, data, Form::kernel).dual();
  EXPECT_TRUE(close(precise.precision, kernel.precision, 1e-4));
  EXPECT_TRUE(close(precise.weights, kernel.weights, 1e-4));
}

TEST(Gaussian, FormsAgreeOverSeveralBlocksOfRows) {
  const GaussianPrior prior =
      GaussianPrior::independent(normals(terms, 1, 1), normals(terms, 1, 2).cwiseAbs());
  const Observations data{normals(650, terms, 3), normals(650, 1, 4),
                          normals(650, 1, 5).array().exp()};
  const GaussianPosterior kernel(prior, data, Form::kernel);
  const GaussianPosterior precision(prior, data, Form::precision);
  EXPECT_TRUE(close(precision.mean(), kernel.mean(), 1e-8));
  EXPECT_NEAR(precision.log_evidence(), kernel.log_evidence(), 1e-7);
}

TEST(Gaussian, BadArguments) {
  const GaussianPrior prior = GaussianPrior::independent(Vector::Zero(2), Vector::Ones(2));
  EXPECT_THROW(GaussianPosterior(prior, {normals(3, 4), normals(3, 1), Vector::Ones(3)}),
               std::invalid_argument);
  EXPECT_THROW(GaussianPosterior(prior, {normals(3, 2), normals(3, 1), -Vector::Ones(3)}),
               std::invalid_argument);
  EXPECT_THROW(GaussianPrior::correlated(Vector::Zero(2), Matrix{{1, 2}, {2, 1}}),
               std::invalid_argument);
}

}  // namespace
}  // namespace bayeschaos::testing
