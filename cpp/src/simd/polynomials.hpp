// Polynomials at many points at once, one point a lane.
#pragma once

#include "simd/vector.hpp"

namespace bayeschaos::simd::BAYESCHAOS_ISA {

inline void recur(const double* t, const double* a, const double* b, const double* inverse_b,
                  Target out) {
  for (Size row = 0; row < out.rows; row += lanes) {
    const Vec point = load(t + row, out.rows - row);
    Vec before{};
    Vec current = splat(1);
    for (Size n = 0; n < out.columns; ++n) {
      const Vec next = ((point - a[n]) * current - before) * inverse_b[n];
      store(out.data + row + n * out.stride, next, out.rows - row);
      before = b[n] * current;
      current = next;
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
