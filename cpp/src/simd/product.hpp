// The product kernel and its gradient, a tile of pairs of points at a time.
//
// Products of (1 + f) are carried without their leading 1, which would swamp a small f.
#pragma once

#include "simd/vector.hpp"

namespace bayeschaos::simd::BAYESCHAOS_ISA {

constexpr Size pair_vectors = 2;
constexpr Size pair_rows = pair_vectors * lanes;
constexpr Size pair_columns = lanes == 8 ? 4 : 2;
constexpr Size pair_tile = pair_vectors * pair_columns;

/// Entry j * pair_vectors + v is for column j and vector v of the rows.
struct PairTile {
  Vec at[pair_tile];
};

/// The factors of one tile's rows, packed and times their variances, and of its columns.
struct TileFactors {
  const double* rows;
  const double* columns[pair_columns];
  Size stride;

  TileFactors(const ProductKernel& kernel, const double* packed, Size first, Size end)
      : rows(packed), stride(kernel.right_stride) {
    for (Size j = 0; j < pair_columns; ++j) columns[j] = kernel.right + least(first + j, end - 1);
  }

  double column(Size factor, Size j) const { return columns[j][factor * stride]; }
  Vec row(Size factor, Size v) const { return load(rows + factor * pair_rows + v * lanes); }

  PairTile dot(int first, int last) const {
    PairTile f{};
    for (int n = first; n < last; ++n) {
      for (Size e = 0; e < pair_tile; ++e) {
        f.at[e] += row(n, e % pair_vectors) * column(n, e / pair_vectors);
      }
    }
    return f;
  }
};

inline void pack_rows(const ProductKernel& kernel, Size row, Size rows, double* packed) {
  for (Size n = 0; n < kernel.offsets[kernel.inputs]; ++n) {
    for (Size v = 0; v < pair_vectors; ++v) {
      const Size first = row + v * lanes;
      store(packed + n * pair_rows + v * lanes,
            kernel.variances[n] * load(kernel.left + first + n * kernel.left_stride, rows - first));
    }
  }
}

/// Strips of rows end at these. In a triangle the first is the cheapest, so it is the short one.
inline Size first_strip_end(Size rows) { return (rows - 1) % pair_rows + 1; }

inline void product_kernel(const ProductKernel& kernel, Size reach, Target out, double* scratch) {
  for (Size row = 0, stop = first_strip_end(out.rows); row < out.rows;
       row = stop, stop += pair_rows) {
    pack_rows(kernel, row, stop, scratch);
    const Size end = least(out.columns, stop + reach);
    for (Size column = 0; column < end; column += pair_columns) {
      const TileFactors factors(kernel, scratch, column, end);
      PairTile product{};
      PairTile total{};
      for (Size i = 0; i < kernel.inputs; ++i) {
        const PairTile f = factors.dot(kernel.offsets[i], kernel.offsets[i + 1]);
        for (Size e = 0; e < pair_tile; ++e) {
          total.at[e] += f.at[e] * (kernel.main[i] + kernel.interaction * product.at[e]);
          product.at[e] += f.at[e] + f.at[e] * product.at[e];
        }
      }
      for (Size e = 0; e < pair_tile; ++e) {
        const Size r = row + e % pair_vectors * lanes;
        const Size c = column + e / pair_vectors;
        if (c < end) store(out.data + r + c * out.stride, total.at[e], stop - r);
      }
    }
  }
}

inline PairTile adjoint_tile(Target adjoint, Size row, Size stop, Size column, Size end) {
  PairTile tile{};
  for (Size e = 0; e < pair_tile; ++e) {
    const Size r = row + e % pair_vectors * lanes;
    const Size c = column + e / pair_vectors;
    if (c < end) tile.at[e] = load(adjoint.data + r + c * adjoint.stride, stop - r);
  }
  return tile;
}

inline void add_to(double* sums, Size entry, Vec value) {
  store(sums + entry * lanes, load(sums + entry * lanes) + value);
}

/// Adds one tile's part to `sums`, a vector for each factor and then for each input, and returns
/// its part for the interaction weight.
inline Vec add_tile_gradient(ProductKernel kernel, TileFactors factors, const PairTile& adjoint,
                             double* __restrict kept, double* __restrict sums) {
  const auto slot = [&](Size i, Size part, Size e) {
    return kept + ((2 * i + part) * pair_tile + e) * lanes;
  };
  PairTile product{};
  for (Size i = 0; i < kernel.inputs; ++i) {
    const PairTile f = factors.dot(kernel.offsets[i], kernel.offsets[i + 1]);
#pragma GCC unroll 8
    for (Size e = 0; e < pair_tile; ++e) {
      store(slot(i, 0, e), f.at[e]);
      store(slot(i, 1, e), product.at[e]);
      product.at[e] += f.at[e] + f.at[e] * product.at[e];
    }
  }
  PairTile after{};  // Times the adjoint.
  Vec by_interaction[pair_vectors] = {};
  for (Size i = kernel.inputs - 1; i >= 0; --i) {
    PairTile by_f;
    Vec by_main[pair_vectors] = {};
#pragma GCC unroll 8
    for (Size e = 0; e < pair_tile; ++e) {
      const Vec f = load(slot(i, 0, e));
      const Vec whole = adjoint.at[e] + after.at[e];
      by_f.at[e] = kernel.main[i] * adjoint.at[e] +
                   kernel.interaction * (after.at[e] + load(slot(i, 1, e)) * whole);
      by_main[e % pair_vectors] += adjoint.at[e] * f;
      by_interaction[e % pair_vectors] += after.at[e] * f;
      after.at[e] += f * whole;
    }
    add_to(sums, kernel.offsets[kernel.inputs] + i, (by_main[0] + by_main[1]) * kernel.main[i]);
    for (int n = kernel.offsets[i]; n < kernel.offsets[i + 1]; ++n) {
      Vec across[pair_vectors] = {};
#pragma GCC unroll 8
      for (Size e = 0; e < pair_tile; ++e)
        across[e % pair_vectors] += by_f.at[e] * factors.column(n, e / pair_vectors);
      store(sums + n * lanes,
            load(sums + n * lanes) + across[0] * factors.row(n, 0) + across[1] * factors.row(n, 1));
    }
  }
  return (by_interaction[0] + by_interaction[1]) * kernel.interaction;
}

inline void product_gradient(const ProductKernel& kernel, Size reach, Target adjoint,
                             double* gradient, double* scratch) {
  const Size factor_count = kernel.offsets[kernel.inputs];
  const Size entries = factor_count + kernel.inputs;
  double* sums = scratch + factor_count * pair_rows;
  double* kept = sums + entries * lanes;
  for (Size entry = 0; entry < entries; ++entry) store(sums + entry * lanes, Vec{});
  Vec by_interaction{};
  for (Size row = 0, stop = first_strip_end(adjoint.rows); row < adjoint.rows;
       row = stop, stop += pair_rows) {
    pack_rows(kernel, row, stop, scratch);
    const Size end = least(adjoint.columns, stop + reach);
    for (Size column = 0; column < end; column += pair_columns) {
      const PairTile tile = adjoint_tile(adjoint, row, stop, column, end);
      const TileFactors factors(kernel, scratch, column, end);
      by_interaction += add_tile_gradient(kernel, factors, tile, kept, sums);
    }
  }
  for (Size entry = 0; entry < entries; ++entry) gradient[entry] = sum(load(sums + entry * lanes));
  gradient[entries] = sum(by_interaction);
}

}  // namespace bayeschaos::simd::BAYESCHAOS_ISA
