// Monotone maps of outputs and inputs, which sampled statistics apply millions of times.
#pragma once

#include "simd/vector.hpp"

namespace bayeschaos::simd::BAYESCHAOS_ISA {

using Bits = unsigned long long __attribute__((vector_size(sizeof(Vec))));

// The logarithm of 2, in a part whose whole multiples are exact, and the rest.
constexpr double log_two_head = 0x1.62e42feep-1;
constexpr double log_two_tail = 0x1.a39ef35793c76p-33;
// Added to a small number, it leaves the nearest whole one in the lowest bits.
constexpr double rounder = 0x1.8p52;
constexpr unsigned mantissa_bits = 52;

inline Bits bits_of(Vec value) { return reinterpret_cast<Bits>(value); }
inline Vec from_bits(Bits bits) { return reinterpret_cast<Vec>(bits); }

/// In place, for |x| < 700.
template <Size Count>
[[gnu::always_inline]] inline void exponentials(Vec (&x)[Count]) {
  constexpr double inverse_factorials[] = {1,
                                           1,
                                           1.0 / 2,
                                           1.0 / 6,
                                           1.0 / 24,
                                           1.0 / 120,
                                           1.0 / 720,
                                           1.0 / 5040,
                                           1.0 / 40320,
                                           1.0 / 362880,
                                           1.0 / 3628800,
                                           1.0 / 39916800,
                                           1.0 / 479001600};
  Vec rounded[Count];
  Vec series[Count];
  for (Size j = 0; j < Count; ++j) {
    rounded[j] = x[j] * (1 / (log_two_head + log_two_tail)) + rounder;
    const Vec doublings = rounded[j] - rounder;
    x[j] = x[j] - doublings * log_two_head - doublings * log_two_tail;
    series[j] = splat(inverse_factorials[12]);
  }
#pragma GCC unroll 12
  for (int n = 11; n >= 0; --n) {
    for (Size j = 0; j < Count; ++j) series[j] = inverse_factorials[n] + series[j] * x[j];
  }
  for (Size j = 0; j < Count; ++j)
    x[j] = from_bits(bits_of(series[j]) + (bits_of(rounded[j]) << mantissa_bits));
}

inline Vec exponential(Vec x) {
  Vec one[] = {x};
  exponentials(one);
  return one[0];
}

/// Of 1 + x, which is positive.
inline Vec logarithm_past_one(Vec x) {
  const Vec whole = 1 + x;
  const Bits one = bits_of(splat(1));
  const Bits exponent =
      (bits_of(whole) + one - bits_of(splat(0.7071067811865476))) >> mantissa_bits;
  const Vec doublings = from_bits(exponent + bits_of(splat(rounder))) - (rounder + 1023);
  const Vec near_one = from_bits(bits_of(whole) + one - (exponent << mantissa_bits));
  const Vec ratio = (near_one - 1) / (near_one + 1);
  Vec series{};
#pragma GCC unroll 11
  for (int n = 21; n > 0; n -= 2) series = 2.0 / n + series * (ratio * ratio);
  const Vec rounded_off = (x - (whole - 1)) / whole;
  return doublings * log_two_head + (ratio * series + (doublings * log_two_tail + rounded_off));
}

// Near 0 the quotient would lose digits, and the series has them all.
inline void saturate(double bend, double gain, double* values, Size count) {
  for (Size first = 0; first < count; first += lanes) {
    const Vec x = bend * load(values + first, count - first);
    const Vec square = x * x;
    const Vec grown = exponential(2 * (square < 400 ? x : x > 0 ? splat(20) : splat(-20)));
    const Vec series =
        x * (1 + square * (-1.0 / 3 +
                           square * (2.0 / 15 + square * (-17.0 / 315 + square * (62.0 / 2835)))));
    store(values + first, gain * (square < 2e-3 ? series : (grown - 1) / (grown + 1)),
          count - first);
  }
}

inline void unwarp(Unwarp warp, double* values, Size count) {
  for (Size first = 0; first < count; first += lanes) {
    const Vec own = (warp.size < 0 ? -1.0 : 1.0) * load(values + first, count - first);
    const Vec above = own > warp.least ? own : splat(warp.least);
    const Vec held = above < warp.most ? above : splat(warp.most);
    const Vec u = warp.power == 0 ? held : logarithm_past_one(warp.power * held) / warp.power;
    store(values + first,
          warp.origin + warp.size * exponential(u) * (1 + (own - held) / (1 + warp.power * held)),
          count - first);
  }
}

}  // namespace bayeschaos::simd::BAYESCHAOS_ISA
