#include "infer/tempering.hpp"

#include <algorithm>
#include <cmath>
#include <utility>
#include <vector>

#include "support/dense.hpp"

namespace bayeschaos {
namespace {

Eigen::ArrayXd weights_for(const Vector& log_likelihoods, double step) {
  return (step * (log_likelihoods.array() - log_likelihoods.maxCoeff())).exp();
}

// The largest that leaves half the particles effective, by bisection on its logarithm.
double next_step(const Vector& log_likelihoods, double most) {
  const auto bearable = [&](double step) {
    const Eigen::ArrayXd weights = weights_for(log_likelihoods, step);
    return 2 * std::pow(weights.sum(), 2) >=
           weights.square().sum() * static_cast<double>(weights.size());
  };
  if (bearable(most)) return most;
  double low = 1e-40;
  for (int round = 0; round < 30; ++round) {
    const double middle = std::sqrt(low * most);
    (bearable(middle) ? low : most) = middle;
  }
  return most;
}

void resample(Population& population, const Eigen::ArrayXd& weights, Random& random) {
  const Index count = weights.size();
  const double spacing = weights.sum() / static_cast<double>(count);
  std::vector<Index> chosen(count);
  double ahead = weights[0] - spacing * random.uniform();
  Index source = 0;
  for (const Index place : random.permutation(count)) {
    while (ahead < 0 && source + 1 < count) ahead += weights[++source];
    chosen[place] = source;
    ahead -= spacing;
  }
  population.points = Matrix(population.points(chosen, Eigen::indexing::all));
  population.log_likelihoods = Vector(population.log_likelihoods(chosen));
  population.log_ratios = Vector(population.log_ratios(chosen));
}

// A whole difference carries a particle from one mode to another. Returns the share that moved.
double move(Population& population, const LogLikelihood& log_likelihood, const StartLaw& start,
            double power, double reach, Random& random) {
  Matrix& points = population.points;
  const Index count = points.rows();
  Matrix proposals = points;
  for (Index k = 0; k < count; ++k) {
    const double length = random.uniform() < 0.1 ? 1 : reach * std::exp(0.7 * random.normal());
    const Index from = random.below(count);
    const Index to = random.below(count);
    for (Index i = 0; i < points.cols(); ++i) {
      const double step = length * (points(to, i) - points(from, i));
      // The blur lets a population that has collapsed onto a few points leave their plane.
      proposals(k, i) += step + (0.02 * std::abs(step) + 1e-12) * random.normal();
    }
  }
  const Vector ratios = start.log_ratio(proposals);
  const Vector values = log_likelihood(proposals) - ratios;
  const Vector odds = power * (values - population.log_likelihoods) + ratios -
                      population.log_ratios +
                      (dense::row_squares(points) - dense::row_squares(proposals)) / 2;
  double moved = 0;
  for (Index k = 0; k < count; ++k) {
    if (!(std::log(random.uniform()) < odds[k])) continue;
    points.row(k) = proposals.row(k);
    population.log_likelihoods[k] = values[k];
    population.log_ratios[k] = ratios[k];
    ++moved;
  }
  return moved / static_cast<double>(count);
}

// The greatest correlation of a coordinate with its earlier self.
double memory(const Matrix& before, const Matrix& now) {
  const Eigen::ArrayXXd a = before.rowwise() - before.colwise().mean();
  const Eigen::ArrayXXd b = now.rowwise() - now.colwise().mean();
  return ((a * b).colwise().sum() /
          (a.square().colwise().sum() * b.square().colwise().sum() + 1e-300).sqrt())
      .maxCoeff();
}

}  // namespace

Population temper(const LogLikelihood& log_likelihood, const StartLaw& start, Index particles,
                  int stages, Random random, const Execution& execution,
                  const std::function<void(double)>& progress) {
  Population population{start.draw(particles, random), {}, {}};
  population.log_ratios = start.log_ratio(population.points);
  population.log_likelihoods = log_likelihood(population.points) - population.log_ratios;
  const Index dimension = population.points.cols();
  const StartLaw prior(dimension);
  double reach = 1.7 / std::sqrt(dimension);
  double& power = population.power;
  double least = 1;
  for (int stage = 0; power < 1 && stage < stages; ++stage) {
    const double step = next_step(population.log_likelihoods, 1 - power);
    power = step == 1 - power ? 1 : power + step;
    least = std::min(least, power / 4);
    if (progress) progress(1 - std::log(power / 4) / std::log(least / 4));
    const Eigen::ArrayXd weights = weights_for(population.log_likelihoods, step);
    population.log_evidence +=
        std::log(weights.mean()) + step * population.log_likelihoods.maxCoeff();
    resample(population, weights, random);
    // At the full power the start law cancels.
    if (power == 1)
      population.log_likelihoods += std::exchange(population.log_ratios, Vector::Zero(particles));
    const double wanted = (power < 1 ? 1 : 3) * (1 + static_cast<double>(dimension) / 3);
    double moves = 0;
    const Matrix before = population.points;
    for (int round = 0;
         round < 10 * wanted && (moves < wanted || memory(before, population.points) > 0.4);
         ++round) {
      execution.check();
      const double moved =
          move(population, log_likelihood, power < 1 ? start : prior, power, reach, random);
      reach = std::min(reach * std::exp(2 * (moved - 0.3)), 1.5);
      moves += moved;
    }
  }
  return population;
}

}  // namespace bayeschaos
