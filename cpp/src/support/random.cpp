#include "support/random.hpp"

#include <array>
#include <cmath>
#include <numeric>

namespace bayeschaos {
namespace {

std::mt19937_64 seeded(Seed seed, Stream stream, Index member) {
  std::seed_seq words{seed, seed >> 32U, static_cast<Seed>(stream), static_cast<Seed>(member)};
  return std::mt19937_64(words);
}

// The right edges of 256 layers of equal area that cover exp(-z^2 / 2), from the lowest up. That
// one stands for the tail too.
std::array<double, 257> layer_edges() {
  constexpr double tail = 3.6541528853610088;
  constexpr double area = 0.004928673233974658;
  std::array<double, 257> edges{area / std::exp(-tail * tail / 2), tail};
  for (std::size_t k = 2; k < 256; ++k)
    edges[k] =
        std::sqrt(-2 * std::log(area / edges[k - 1] + std::exp(-edges[k - 1] * edges[k - 1] / 2)));
  return edges;
}

}  // namespace

Random::Random(Seed seed, Stream stream, Index member) : engine_(seeded(seed, stream, member)) {}

// Marsaglia and Tsang's ziggurat: a point in a random layer is nearly always under the curve.
double Random::normal() {
  static const std::array<double, 257> edges = layer_edges();
  const auto height = [](double z) { return std::exp(-z * z / 2); };
  for (;;) {
    const Seed bits = engine_();
    const std::size_t layer = bits & 255U;
    const double z =
        (static_cast<double>(static_cast<std::int64_t>(bits >> 11U)) * 0x1p-52 - 1) * edges[layer];
    if (std::abs(z) < edges[layer + 1]) return z;
    while (layer == 0) {
      const double excess = -std::log(uniform()) / edges[1];
      if (excess * excess < -2 * std::log(uniform())) return std::copysign(edges[1] + excess, z);
    }
    const double floor = height(edges[layer]);
    if (floor + uniform() * (height(edges[layer + 1]) - floor) < height(z)) return z;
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
