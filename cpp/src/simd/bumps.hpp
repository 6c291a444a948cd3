// Bumps: sums of three Gaussians about one centre, each half as wide as the one before.
#pragma once

#include "simd/warp.hpp"

namespace bayeschaos::simd::BAYESCHAOS_ISA {

// Several columns at once, since one exponential is a long chain of steps that wait on each other.
template <Size Columns>
void bump_columns(const BumpKernel& kernel, Size column, Size first, Target out, double* second) {
  const double w[3] = {kernel.weights[0], kernel.weights[1], kernel.weights[2]};
  for (Size row = first; row < out.rows; row += lanes) {
    const Size count = out.rows - row;
    Vec wide[Columns] = {};
    for (Size i = 0; i < kernel.coordinates; ++i) {
      const Vec point = load(kernel.points + row + i * kernel.point_stride, count);
      const double* centres = kernel.centres + column + i * kernel.centre_stride;
      for (Size j = 0; j < Columns; ++j) wide[j] += (point - centres[j]) * (point - centres[j]);
    }
    // The floors are far below rounding, and keep later products from underflowing.
    for (Vec& value : wide) value = -0.5 * (value < 80 ? value : splat(80));
    exponentials(wide);
#pragma GCC unroll 8
    for (Size j = 0; j < Columns; ++j) {
      Vec middle = wide[j] * wide[j] * (wide[j] * wide[j]);
      middle = middle > 1e-18 ? middle : splat(1e-18);
      const Vec narrow = middle * middle * (middle * middle);
      const Size place = row + (column + j) * out.stride;
      store(out.data + place, w[0] * wide[j] + w[1] * middle + w[2] * narrow, count);
      if (second != nullptr)
        store(second + place, w[0] * wide[j] + 4 * w[1] * middle + 16 * w[2] * narrow, count);
    }
  }
}

inline void bumps(const BumpKernel& kernel, Size reach, Target out, double* second) {
  constexpr Size together = lanes == 8 ? 6 : 4;
  for (Size column = 0; column < out.columns;) {
    const bool whole = column + together <= out.columns;
    (whole ? bump_columns<together>
           : bump_columns<1>)(kernel, column, column > reach ? column - reach : 0, out, second);
    column += whole ? together : 1;
  }
}

}  // namespace bayeschaos::simd::BAYESCHAOS_ISA
