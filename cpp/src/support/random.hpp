// Seeded random numbers. The standard library's distributions differ between vendors, so only its
// engine is used.
#pragma once

#include <random>
#include <vector>

#include "bayeschaos/types.hpp"

namespace bayeschaos {

/// What the numbers are for, so that one seed gives each use its own stream.
enum class Stream : std::uint8_t {
  design,
  subset,
  unseen,
  chain,
  statistics,
  functions,
  points,
  inherited,
  remainder
};

class Random {
 public:
  Random(Seed seed, Stream stream, Index member = 0);

  /// In (0, 1), ends excluded.
  double uniform() { return (static_cast<double>(engine_() >> 12U) + 0.5) * 0x1p-52; }
  Seed seed() { return engine_(); }
  Index below(Index count) { return static_cast<Index>(engine_() % count); }
  double normal();
  Matrix normals(Index rows, Index columns);
  /// For 2 or more degrees of freedom.
  double chi_squared(double freedom);
  std::vector<Index> permutation(Index count);

 private:
  std::mt19937_64 engine_;
  double spare_ = 0;
  bool has_spare_ = false;
};

}  // namespace bayeschaos
