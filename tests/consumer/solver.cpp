// A small solver that uses the installed library.
//
//   solver MODEL POINTS   fits a reaction rate and integrates with it; then prints, for each row of
//                         POINTS, the saved model's value, gradient and standard deviation
#include <bayeschaos/bayeschaos.hpp>
#include <cmath>
#include <cstdlib>
#include <fstream>
#include <future>
#include <iostream>
#include <stdexcept>
#include <vector>

namespace {

thread_local long allocations = 0;

}  // namespace

#ifdef __GLIBC__
// Eigen allocates with malloc, and so does operator new, so this sees both.
extern "C" void* __libc_malloc(std::size_t size);  // NOLINT(bugprone-reserved-identifier)
extern "C" void* malloc(std::size_t size) noexcept {
  ++allocations;
  return __libc_malloc(size);
}
#endif

namespace {

using namespace bayeschaos;

void expect(bool holds, const char* what) {
  if (!holds) throw std::runtime_error(what);
}

// The rate a u^2 stands for an expensive sub-model. It is fitted from a sparse grid.
Polynomial fit_rate() {
  const Inputs inputs({{"u", Law::uniform(0, 1)}, {"a", Law::normal(2, 0.1).truncated(1, 3)}});
  const quadrature::Grid grid = quadrature::Grid::sparse(inputs, 3);
  const Vector rates = grid.nodes().col(1).array() * grid.nodes().col(0).array().square();
  const Posterior posterior = fit(inputs, grid.nodes(), rates);
  const double variance = 4.01 / 5 - 4.0 / 9;
  expect(std::abs(grid.project(rates).variance() - variance) < 1e-12, "the projection's variance");
  expect(std::abs(posterior.mean().value()[0] - 2.0 / 3) < 1e-4, "the mean");
  expect(std::abs(posterior.variance().value()[0] - variance) < 1e-3, "the variance");
  expect(std::abs(posterior.sobol().each().total.value()[1] - 0.002 / variance) < 1e-3,
         "the index");
  return posterior.mean_function().polynomial();
}

// du/dt = -rate(u) from u = 1 to t = 1, by implicit Euler steps and Newton's method.
double integrate(const Polynomial& rate, double a) {
  constexpr int steps = 2000;
  const long before = allocations;
  Eigen::Vector2d x(1, a);
  Eigen::Vector2d gradient;
  for (int step = 0; step < steps; ++step) {
    const double old = x[0];
    for (int iteration = 0; iteration < 3; ++iteration) {
      const double residual = x[0] - old + rate.at(x.data(), gradient.data()) / steps;
      x[0] -= residual / (1 + gradient[0] / steps);
    }
  }
  expect(allocations == before, "the inner loop allocated");
  return x[0];
}

void print_model(const Posterior& posterior, std::istream& points) {
  const Polynomial polynomial = posterior.mean_function().polynomial();
  Points x(1, posterior.inputs().size());
  Eigen::RowVectorXd gradient(x.cols());
  std::cout.precision(17);
  for (;;) {
    for (double& value : x.reshaped()) points >> value;
    if (!points) return;
    const long before = allocations;
    const double value = polynomial.at(x.data(), gradient.data());
    expect(allocations == before, "the saved model allocated");
    std::cout << value << ' ' << posterior(x) << ' ' << gradient << ' '
              << posterior.predict(x).std() << '\n';
  }
}

}  // namespace

int main(int count, char** arguments) try {
  expect(count == 3, "usage: solver MODEL POINTS");
  const Polynomial rate = fit_rate();
#ifdef __GLIBC__
  expect(allocations > 0, "allocations are not being counted");
#endif
  auto other_thread = std::async(std::launch::async, integrate, std::cref(rate), 2.2);
  expect(std::abs(integrate(rate, 2) - 1 / 3.0) < 1e-3, "the solution");
  expect(std::abs(other_thread.get() - 1 / 3.2) < 1e-3, "the other thread's solution");
  std::ifstream points(arguments[2]);
  print_model(load(arguments[1]), points);
} catch (const std::exception& error) {
  std::cerr << "solver: " << error.what() << '\n';
  return 1;
}
