// Each kernel's useful multiply-adds a second on one thread, as a share of the measured peak.
#include <algorithm>
#include <chrono>
#include <exception>
#include <iomanip>
#include <iostream>
#include <string>
#include <vector>

#include "bayeschaos/bayeschaos.hpp"
#include "kernels/product_kernel.hpp"
#include "kernels/spectrum_prior.hpp"
#include "support/random.hpp"

namespace {

using namespace bayeschaos;

// The least of several, since nothing makes a run faster by chance.
template <class Work>
double seconds_of(const Work& work) {
  double least = HUGE_VAL;
  for (int repeat = 0; repeat < 15; ++repeat) {
    const auto start = std::chrono::steady_clock::now();
    work();
    const std::chrono::duration<double> passed = std::chrono::steady_clock::now() - start;
    least = std::min(least, passed.count());
  }
  return least;
}

Inputs cube(int size) {
  std::vector<std::pair<std::string, Law>> laws;
  laws.reserve(size);
  for (int k = 0; k < size; ++k) laws.emplace_back("x" + std::to_string(k), Law::uniform(-1, 1));
  return Inputs(laws);
}

struct Table {
  double peak;

  template <class Work>
  void row(const char* name, double operations, const Work& work) const {
    const double seconds = seconds_of(work);
    std::cout << std::left << std::setw(52) << name << 1e3 * seconds << " ms, "
              << 100 * operations / seconds / peak << "% of the peak\n";
  }
};

void time_bases(const Table& table) {
  const Basis basis(cube(10), IndexSet::total_degree(10, 4));
  const Points points = cube(10).sample(100'000);
  const Matrix coefficients = Random(0, Stream::design).normals(1001, 16);
  const Matrix first = coefficients.col(0);
  table.row("1,001 terms at 100,000 points", 1001e5, [&] { basis.evaluate(first, points, {1}); });
  table.row("The same for 16 polynomials", 16 * 1001e5,
            [&] { basis.evaluate(coefficients, points, {1}); });
  table.row("Their design matrix at 10,000 points", 1001e4,
            [&] { basis.design(points.topRows(10'000), {1}); });
}

void time_algebra(const Table& table) {
  const Matrix rows = Random(0, Stream::design).normals(1000, 3000);
  Matrix gram = Matrix::Zero(1000, 1000);
  table.row("Gram matrix, 1,000 by 3,000", 1.5e9, [&] { dense::add_gram(gram, 1, rows); });
  table.row("Cholesky factor, 1,000", 1e9 / 6, [&] { dense::cholesky_of(gram); });
  const SpectrumPrior prior(std::vector<int>(10, 8), {});
  const Spectrum spectrum = prior.decode(Vector::Zero(prior.size()));
  const Matrix factors = Factors(cube(10), spectrum.layout).tabulate(cube(10).sample(1001));
  const double each = 1001 * 1002 / 2.0 * 10 * (8 + 3);
  Matrix kernel;
  table.row("Product kernel, 1,001 runs of 10 inputs", each,
            [&] { covariance(spectrum, factors, kernel, {1}); });
  dense::clear_upper(kernel);
  table.row("Its gradient", 2.5 * each,
            [&] { covariance_gradient(spectrum, factors, kernel, {1}); });
}

void time_one_point() {
  constexpr Index count = 10'000;
  const std::vector<Vector> variances(8, Vector::LinSpaced(5, 0.5, 0.01));
  const Polynomial polynomial{{cube(8), IndexSet::ranked(variances, 100)}, Vector::Ones(100)};
  const Points points = cube(8).sample(count);
  Vector gradient(8);
  for (double* slopes : {static_cast<double*>(nullptr), gradient.data()}) {
    const double seconds = seconds_of([&] {
      for (Index k = 0; k < count; ++k) polynomial.at(points.row(k).data(), slopes);
    });
    std::cout << "One point, 100 terms of 8 inputs"
              << (slopes != nullptr ? ", with its gradient: " : ": ") << 1e9 * seconds / count
              << " ns\n";
  }
}

}  // namespace

int main() try {
  double operations = 0;
  const double seconds = seconds_of([&] { operations = simd::kernels().spin(2'000'000); });
  const Table table{operations / seconds};
  std::cout << std::setprecision(3) << "Peak with " << simd::kernels().name << ": "
            << table.peak / 1e9 << " billion multiply-adds a second\n";
  time_bases(table);
  time_algebra(table);
  time_one_point();
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
