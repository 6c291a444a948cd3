// Times the core on one thread, and prints "name seconds" lines for speed.py.
#include <algorithm>
#include <chrono>
#include <cmath>
#include <exception>
#include <iostream>
#include <string>
#include <vector>

#include "bayeschaos/bayeschaos.hpp"

namespace {

using namespace bayeschaos;

const Execution one_thread{1};

template <class Work>
void report(const char* name, const Work& work) {
  std::vector<double> seconds;
  for (Seed repeat = 0; repeat < 9; ++repeat) {
    const auto start = std::chrono::steady_clock::now();
    work(repeat);
    seconds.push_back(
        std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count());
  }
  std::sort(seconds.begin(), seconds.end());
  std::cout << name << ' ' << seconds[seconds.size() / 2] << '\n';
}

Inputs uniform_inputs(const std::vector<std::pair<double, double>>& bounds) {
  std::vector<std::pair<std::string, Law>> laws;
  laws.reserve(bounds.size());
  for (const auto& [lower, upper] : bounds)
    laws.emplace_back("x" + std::to_string(laws.size()), Law::uniform(lower, upper));
  return Inputs(laws);
}

void time_mean() {
  const Inputs inputs = uniform_inputs({10, {-1, 1}});
  const Points x = inputs.sample(1500);
  FitOptions options;
  options.terms = IndexSet::total_degree(10, 4);
  options.prior = GaussianPrior::independent(Vector::Zero(1001), Vector::Ones(1001));
  options.noise = Noise::known(0.01);
  const Posterior posterior = fit(inputs, x, x.rowwise().sum().array().sin(), options);
  const Points points = inputs.sample(100'000, 1);
  report("mean", [&](Seed) { posterior(points, one_thread); });
}

void time_fit() {
  const Inputs inputs = uniform_inputs({{0.05, 0.15},
                                        {100, 5e4},
                                        {63070, 115600},
                                        {990, 1110},
                                        {63.1, 116},
                                        {700, 820},
                                        {1120, 1680},
                                        {9855, 12045}});
  const Points x = inputs.sample(100);
  Vector flow(x.rows());
  for (Index k = 0; k < x.rows(); ++k) {
    const auto v = x.row(k);
    const double log = std::log(v[1] / v[0]);
    flow[k] = 2 * std::acos(-1.0) * v[2] * (v[3] - v[5]) /
              (log * (1 + 2 * v[6] * v[2] / (log * v[0] * v[0] * v[7]) + v[2] / v[4]));
  }
  report("fit", [&](Seed seed) {
    FitOptions options;
    options.seed = seed;
    fit(inputs, x, flow, options, one_thread);
  });
}

}  // namespace

int main() try {
  time_mean();
  time_fit();
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
