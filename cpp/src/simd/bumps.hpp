// Bumps: sums of three Gaussians about one centre, each half as wide as the one before.
#pragma once

#include "simd/warp.hpp"

namespace bayeschaos::simd::BAYESCHAOS_ISA {

inline void bumps(const BumpKernel& kernel, Size reach, Target out, double* second) {
  for (Size column = 0; column < out.columns; ++column) {
    for (Size row = column > reach ? column - reach : 0; row < out.rows; row += lanes) {
      Vec squares{};
      for (Size i = 0; i < kernel.coordinates; ++i) {
        const Vec gap = load(kernel.points + row + i * kernel.point_stride, out.rows - row) -
                        kernel.centres[column + i * kernel.centre_stride];
        squares += gap * gap;
      }
      // The floors are far below rounding, and keep later products from underflowing.
      const Vec wide = exponential(-0.5 * (squares < 80 ? squares : splat(80)));
      Vec middle = wide * wide * (wide * wide);
      middle = middle > 1e-18 ? middle : splat(1e-18);
      const Vec narrow = middle * middle * (middle * middle);
      const double* w = kernel.weights;
      const Size place = row + column * out.stride;
      store(out.data + place, w[0] * wide + w[1] * middle + w[2] * narrow, out.rows - row);
      if (second != nullptr)
        store(second + place, w[0] * wide + 4 * w[1] * middle + 16 * w[2] * narrow, out.rows - row);
    }
  }
}

}  // namespace bayeschaos::simd::BAYESCHAOS_ISA
