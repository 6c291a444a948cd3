#include "support/random.hpp"

#include <cmath>
#include <numeric>

namespace bayeschaos {
namespace {

std::mt19937_64 seeded(Seed seed, Stream stream, Index member) {
  std::seed_seq words{seed, seed >> 32U, static_cast<Seed>(stream), static_cast<Seed>(member)};
  return std::mt19937_64(words);
}

}  // namespace

Random::Random(Seed seed, Stream stream, Index member) : engine_(seeded(seed, stream, member)) {}

// Marsaglia's polar method.
double Random::normal() {
  has_spare_ = !has_spare_;
  if (!has_spare_) return spare_;
  for (;;) {
    const double u = 2 * uniform() - 1;
    const double v = 2 * uniform() - 1;
    const double radius = u * u + v * v;
    if (radius >= 1) continue;
    const double scale = std::sqrt(-2 * std::log(radius) / radius);
    spare_ = v * scale;
    return u * scale;
  }
}

Matrix Random::normals(Index rows, Index columns) {
  Matrix values(rows, columns);
  for (double& value : values.reshaped()) value = normal();
  return values;
}

// Marsaglia and Tsang's method for the gamma law.
double Random::chi_squared(double freedom) {
  const double shape = freedom / 2 - 1.0 / 3;
  for (;;) {
    const double z = normal();
    const double cube = std::pow(1 + z / std::sqrt(9 * shape), 3);
    if (cube > 0 && std::log(uniform()) < z * z / 2 + shape * (1 - cube + std::log(cube))) {
      return 2 * shape * cube;
    }
  }
}

std::vector<Index> Random::permutation(Index count) {
  std::vector<Index> order(count);
  std::iota(order.begin(), order.end(), 0);
  for (Index k = count - 1; k > 0; --k) std::swap(order[k], order[below(k + 1)]);
  return order;
}

}  // namespace bayeschaos
