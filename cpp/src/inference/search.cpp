#include "inference/search.hpp"

#include <limits>

#include "support/message.hpp"

namespace bayeschaos {
namespace {

// Beside other inputs, a degree near the number of runs would fit any one of them, even an outlier.
int next_degree(int degree, Index room) {
  return degree < room ? std::min(degree * 3 / 2 + 2, highest_degree) : degree;
}

}  // namespace

double next_variance(const Spectrum& spectrum, Index runs) {
  Vector variances = spectrum.variances(spectrum.leading_terms(runs, 0));
  std::sort(variances.begin(), variances.end(), std::greater<>());
  return runs < variances.size() ? variances[runs] : 0;
}

std::vector<int> felt_degrees(const Spectrum& spectrum, double unexplained, Index runs) {
  const Vector masses = spectrum.masses();
  const Vector shares = spectrum.main.cwiseProduct(masses) +
                        spectrum.interaction * interaction_mass_with_each(masses);
  const double felt =
      std::max({next_variance(spectrum, runs), unexplained / static_cast<double>(runs), 1e-15});
  std::vector<int> tops = spectrum.layout.top_degrees();
  for (Index i = 0; i < masses.size(); ++i) {
    if (tops[i] < 2) continue;
    const double highest = spectrum.factor.segment(spectrum.layout.first(i + 1) - 2, 2).maxCoeff();
    if (highest / masses[i] * shares[i] > 0.1 * felt)
      tops[i] = next_degree(tops[i], masses.size() > 1 ? runs / 3 : runs);
  }
  return tops;
}

Mode find_mode(const Objective& energy, const Vector& start, StopRule stop,
               const Minimiser& minimiser) {
  require(static_cast<bool>(minimiser), "this build has no NLopt; set FitOptions::minimiser");
  Mode best{start, std::numeric_limits<double>::infinity()};
  minimiser(
      [&](const Vector& point, Vector& gradient) {
        const double value = energy(point, gradient);
        if (value < best.energy) best = {point, value};
        // A line search backs away from a high wall, but not from infinity.
        return std::isfinite(value) ? value : 1e10;
      },
      start, stop);
  return best;
}

SamplerOptions sampler_budget(double cost) {
  SamplerOptions options;
  // Small problems are cheap and their posteriors broad, so they get more.
  const double effort = std::clamp(std::pow(1e6 / cost, 0.5),
                                   cost < 5e7   ? 0.8
                                   : cost < 3e8 ? 0.5
                                                : 0.3,
                                   2.5);
  options.warmup = static_cast<int>(options.warmup * effort);
  options.length = static_cast<int>(options.length * effort);
  if (cost > 5e7) options.retries = 1;
  return options;
}

std::vector<Index> thin(Index size, Index count) {
  std::vector<Index> kept(std::min(count, size));
  const auto parts = static_cast<Index>(kept.size());
  for (Index k = 0; k < parts; ++k) kept[k] = (k + 1) * size / parts - 1;
  return kept;
}

}  // namespace bayeschaos
