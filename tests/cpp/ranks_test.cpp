// Simulation-based calibration: with functions drawn from the prior, the truth is one more draw.
#include <cstdlib>
#include <iostream>

#include "bayeschaos/fit.hpp"
#include "bayeschaos/posterior.hpp"
#include "bayeschaos/quadrature.hpp"
#include "infer/chains.hpp"
#include "kernels/chaos_prior.hpp"
#include "kernels/terms.hpp"
#include "kernels/white.hpp"
#include "structures.hpp"
#include "support.hpp"
#include "support/parallel.hpp"

namespace bayeschaos::testing {
namespace {

constexpr Index runs = 14;

Index trial_count() {
  const char* setting = std::getenv("BAYESCHAOS_RANK_TRIALS");
  return setting != nullptr ? std::strtol(setting, nullptr, 10) : 40;
}

Inputs cube() {
  return Inputs(
      {{"a", Law::uniform(-1, 1)}, {"b", Law::uniform(-1, 1)}, {"c", Law::uniform(-1, 1)}});
}

// Each column of shares must pass Kolmogorov's test of uniformity, at the level 0.001.
void expect_uniform(Matrix ranks, const std::vector<const char*>& names) {
  const auto count = static_cast<double>(ranks.rows());
  const Eigen::ArrayXd even = Eigen::ArrayXd::LinSpaced(ranks.rows(), 0.5, count - 0.5) / count;
  for (Index k = 0; k < ranks.cols(); ++k) {
    std::sort(ranks.col(k).begin(), ranks.col(k).end());
    const double distance = std::sqrt(count) * (ranks.col(k).array() - even).abs().maxCoeff();
    const auto inside = static_cast<double>(((ranks.col(k).array() - 0.5).abs() < 0.475).count());
    std::cout << names[k] << ": distance " << distance << ", inside 95% " << inside / count << '\n';
    EXPECT_LT(distance, 1.95) << names[k];
  }
}

struct Truth {
  Truth(int degree, Random& random)
      : prior(std::vector<int>(3, degree), {}),
        z(random.normals(prior.size(), 1)),
        white_z(random.normal()),
        white(white_weight_prior.at(white_z)),
        basis(cube(), IndexSet::tensor(prior.layout().top_degrees())),
        coefficients(prior.decode(z)
                         .variances(basis.terms())
                         .cwiseSqrt()
                         .cwiseProduct(random.normals(basis.size(), 1))),
        x(cube().sample(runs, random.seed())) {
    coefficients[0] = std::sqrt(constant_variance) * random.normal();
    y = at(x, random);
  }

  Vector at(const Points& points, Random& random) const {
    return basis.evaluate(coefficients, points, {1}) +
           std::sqrt(white) * random.normals(points.rows(), 1);
  }

  SpectrumPrior prior;
  Vector z;
  double white_z;
  double white;
  Basis basis;
  Vector coefficients;
  Points x;
  Vector y;
};

// A power from its prior, of an output that spans a factor of about five.
struct Warped {
  Warped(const Truth& truth, Random& random)
      : z(random.normal()),
        warp{0, 1, 0.6 * z, -1.5, 1.5},
        centre(truth.y.mean()),
        stretch(0.4 / std::sqrt((truth.y.array() - centre).square().mean())) {}

  Vector of(const Vector& values) const {
    Vector y = stretch * (values.array() - centre);
    warp.to_physical(y);
    return y;
  }

  double z;
  Warp warp;
  double centre;
  double stretch;
};

double rank(const Vector& draws, double truth, Random& random) {
  return (static_cast<double>((draws.array() < truth).count()) + random.uniform()) /
         static_cast<double>(draws.size() + 1);
}

// The whole fit, which also standardises the output and chooses the degrees.
TEST(Ranks, OfTheStatisticsAreUniform) {
  Matrix ranks(trial_count(), 4);
  parallel_for(ranks.rows(), {}, [&](Index trial) {
    Random random(1, Stream::design, trial);
    const Truth truth(8, random);
    FitOptions options;
    options.seed = trial;
    options.transform = false;
    const Posterior posterior = fit(cube(), truth.x, truth.y, options, {1});
    const Eigen::ArrayXd squares = truth.coefficients.array().square();
    const double variance = squares.sum() - squares[0] + truth.white;
    const Eigen::ArrayXi degrees = truth.basis.terms().degrees().col(0);
    const Eigen::ArrayXi all = truth.basis.terms().degrees().rowwise().sum();
    const Indices indices = posterior.sobol().each({1});
    ranks.row(trial) << rank(posterior.mean({1}).draws(), truth.coefficients[0], random),
        rank(posterior.variance({1}).draws(), variance, random),
        rank(indices.first.draws().col(0),
             (degrees > 0 && degrees == all).select(squares, 0).sum() / variance, random),
        rank(indices.total.draws().col(0), (degrees > 0).select(squares, 0).sum() / variance,
             random);
  });
  expect_uniform(ranks, {"mean", "variance", "first index", "total index"});
}

// The same where the output is a power of such a function, and the fit has to find that out.
TEST(Ranks, OfTheStatisticsAreUniformWithWarps) {
  const quadrature::Grid grid = quadrature::Grid::tensor(cube(), {14, 14, 14});
  Matrix ranks(trial_count(), 3);
  parallel_for(ranks.rows(), {}, [&](Index trial) {
    Random random(3, Stream::design, trial);
    const Truth truth(8, random);
    const Warped warped(truth, random);
    FitOptions options;
    options.seed = trial;
    const Posterior posterior = fit(cube(), truth.x, warped.of(truth.y), options, {1});
    const Vector values = warped.of(truth.at(grid.nodes(), random));
    const double mean = grid.weights().dot(values);
    const Points point = cube().sample(1, random.seed());
    Vector drawn(200);
    Index next = 0;
    for (const Function& draw : posterior.draw(drawn.size(), 0, {1}))
      drawn[next++] = draw(point, {1})(0, 0);
    ranks.row(trial) << rank(posterior.mean({1}).draws(), mean, random),
        rank(posterior.variance({1}).draws(),
             grid.weights().dot((values.array() - mean).square().matrix()), random),
        rank(drawn, warped.of(truth.at(point, random))[0], random);
  });
  expect_uniform(ranks, {"mean", "variance", "a value"});
}

// The sampler alone, on the very parts that made the runs.
TEST(Ranks, OfTheHyperparametersAreUniform) {
  Matrix ranks(trial_count(), 6);
  parallel_for(ranks.rows(), {}, [&](Index trial) {
    Random random(2, Stream::design, trial);
    const Truth truth(4, random);
    const Warped warped(truth, random);
    Beginning beginning({cube(), truth.x, warped.of(truth.y), {}});
    GroupStructure& group = beginning.structure.groups[0];
    group.set({"chaos", Role::shared, std::make_shared<ChaosPrior>(cube(), truth.prior)});
    // An output that levels off is given no warp, and then has no rank for it.
    const WarpFamily powers{WarpFamily::Kind::power, 0, 0.6};
    const bool suits = powers.suits(Extent(beginning.problem.y.col(0)));
    group = group.on(group.training, powers);
    const Structure& structure = beginning.structure;
    const Learner learner{default_minimiser(), static_cast<Seed>(trial), {1}, [](double) {}};
    const Matrix points =
        sample_from(
            {structure, {structure.start(Start::smooth), structure.start(Start::rough)}, learner},
            learner)
            .points;
    const auto of_spectrum = [&](Index k) {
      return rank(points.row(structure.place(0, "chaos").first + k), truth.z[k], random);
    };
    ranks.row(trial) << of_spectrum(0), of_spectrum(1), of_spectrum(SpectrumPrior::shared_size),
        of_spectrum(SpectrumPrior::shared_size + 3),
        rank(points.row(structure.place(0, "white").weight), truth.white_z, random),
        suits ? rank(points.row(structure.place(0, "warp").first), warped.z, random)
              : random.uniform();
  });
  expect_uniform(ranks, {"level", "rate", "amplitude", "parity", "remainder", "power"});
}

}  // namespace
}  // namespace bayeschaos::testing
