// One vector register of the instruction set that this file is being compiled for.
#pragma once

#if BAYESCHAOS_LANES > 2
#include <immintrin.h>
#endif

#include "simd/kernels.hpp"

namespace bayeschaos::simd::BAYESCHAOS_ISA {

constexpr Size lanes = BAYESCHAOS_LANES;
using Vec = double __attribute__((vector_size(BAYESCHAOS_LANES * sizeof(double))));

inline Size least(Size a, Size b) { return a < b ? a : b; }
inline Vec splat(double value) { return value - Vec{}; }

inline Vec load(const double* from) {
  Vec value;
  __builtin_memcpy(&value, from, sizeof value);
  return value;
}

inline void store(double* to, Vec value) { __builtin_memcpy(to, &value, sizeof value); }

// These two touch only the first `count` lanes, which may be none or more than all.
#if BAYESCHAOS_LANES == 8
inline __mmask8 mask(Size count) {
  return count <= 0 ? 0 : (1U << static_cast<unsigned>(least(count, lanes))) - 1;
}
inline Vec load(const double* from, Size count) { return _mm512_maskz_loadu_pd(mask(count), from); }
inline void store(double* to, Vec value, Size count) {
  _mm512_mask_storeu_pd(to, mask(count), value);
}
#else
inline Vec load(const double* from, Size count) {
  if (count >= lanes) return load(from);
  Vec value{};
  for (Size lane = 0; lane < lanes - 1; ++lane) value[lane] = lane < count ? from[lane] : 0.0;
  return value;
}
inline void store(double* to, Vec value, Size count) {
  if (count >= lanes) return store(to, value);
  for (Size lane = 0; lane < lanes - 1; ++lane) {
    if (lane < count) to[lane] = value[lane];
  }
}
#endif

inline double sum(Vec value) {
  double total = 0;
  for (Size lane = 0; lane < lanes; ++lane) total += value[lane];
  return total;
}

}  // namespace bayeschaos::simd::BAYESCHAOS_ISA
