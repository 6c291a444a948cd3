// Polynomials at many points at once, one point a lane.
#pragma once

#include "simd/vector.hpp"

namespace bayeschaos::simd::BAYESCHAOS_ISA {

// Several vectors at once, since each degree waits on the one before.
inline void recur(const double* t, const double* a, const double* b, const double* inverse_b,
                  Target out) {
  constexpr Size vectors = 4;
  for (Size row = 0; row < out.rows; row += vectors * lanes) {
    const Size left = out.rows - row;
    Vec point[vectors];
    Vec before[vectors] = {};
    Vec current[vectors];
    for (Size v = 0; v < vectors; ++v) {
      point[v] = load(t + row + v * lanes, left - v * lanes);
      current[v] = splat(1);
    }
    for (Size n = 0; n < out.columns; ++n) {
      const double centre = a[n];
      const double link = b[n];
      const double norm = inverse_b[n];
#pragma GCC unroll 4
      for (Size v = 0; v < vectors; ++v) {
        const Vec next = ((point[v] - centre) * current[v] - before[v]) * norm;
        store(out.data + row + v * lanes + n * out.stride, next, left - v * lanes);
        before[v] = link * current[v];
        current[v] = next;
      }
    }
  }
}

inline void multiply_out(const double* table, Size stride, const int* factors, const int* starts,
                         Target out) {
  constexpr Size vectors = 4;
  for (Size term = 0; term < out.columns; ++term) {
    for (Size row = 0; row < out.rows; row += vectors * lanes) {
      const Size left = out.rows - row;
      Vec product[vectors];
      for (Vec& value : product) value = splat(1);
      for (int k = starts[term]; k < starts[term + 1]; ++k) {
        const double* column = table + row + factors[k] * stride;
        for (Size v = 0; v < vectors; ++v) product[v] *= load(column + v * lanes, left - v * lanes);
      }
      double* column = out.data + row + term * out.stride;
      for (Size v = 0; v < vectors; ++v) store(column + v * lanes, product[v], left - v * lanes);
    }
  }
}

inline void horner(const HornerStep* steps, Size count, const double* coefficients,
                   const double* table, double* stack, double* out) {
  constexpr Size vectors = 8;
  for (Size first = 0; first < block_points; first += vectors * lanes) {
    Vec sums[vectors];
    for (Vec& value : sums) value = splat(coefficients[0]);
    double* top = stack;
    for (const HornerStep* step = steps; step != steps + count; ++step) {
      const double* factor = table + first + step->factor * block_points;
      if (step->kind == HornerStep::leaf) {
        const Vec coefficient = splat(coefficients[step->term]);
        for (Size v = 0; v < vectors; ++v) sums[v] += coefficient * load(factor + v * lanes);
      } else if (step->kind == HornerStep::open) {
        const Vec coefficient = splat(step->term < 0 ? 0.0 : coefficients[step->term]);
        for (Size v = 0; v < vectors; ++v) {
          store(top + v * lanes, sums[v]);
          sums[v] = coefficient;
        }
        top += block_points;
      } else {
        top -= block_points;
        for (Size v = 0; v < vectors; ++v) {
          sums[v] = load(top + v * lanes) + sums[v] * load(factor + v * lanes);
        }
      }
    }
    for (Size v = 0; v < vectors; ++v) store(out + first + v * lanes, sums[v]);
  }
}

}  // namespace bayeschaos::simd::BAYESCHAOS_ISA
