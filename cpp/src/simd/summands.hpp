// The product kernel between summands, and its gradient.
//
// Going through the inputs, it keeps the sums of the products that have taken no f so far, and
// some. Nothing is subtracted, so small terms keep their digits.
#pragma once

#include "simd/product.hpp"

namespace bayeschaos::simd::BAYESCHAOS_ISA {

/// The constants of one tile's rows, packed, and of its columns.
struct TileConstants {
  const double* rows;
  const double* columns[pair_columns];
  Size stride;

  TileConstants(const SummandKernel& kernel, const double* packed, Size first, Size end)
      : rows(packed), stride(kernel.factors.right_stride) {
    for (Size j = 0; j < pair_columns; ++j)
      columns[j] = kernel.right_constants + least(first + j, end - 1);
  }

  Vec at(Size input, Size e) const {
    return load(rows + input * pair_rows + e % pair_vectors * lanes) *
           columns[e / pair_vectors][input * stride];
  }
};

/// Packs the factors of a strip of rows, and after them its constants, whose place it returns.
inline double* pack_summands(const SummandKernel& kernel, Size row, Size rows, double* packed) {
  const ProductKernel& product = kernel.factors;
  pack_rows(product, row, rows, packed);
  packed += product.offsets[product.inputs] * pair_rows;
  for (Size i = 0; i < product.inputs; ++i) {
    for (Size v = 0; v < pair_vectors; ++v) {
      const Size first = row + v * lanes;
      store(packed + i * pair_rows + v * lanes,
            load(kernel.left_constants + first + i * product.left_stride, rows - first));
    }
  }
  return packed;
}

inline void summand_kernel(const SummandKernel& kernel, Size reach, Target out, double* scratch) {
  const ProductKernel& product = kernel.factors;
  for (Size row = 0, stop = first_strip_end(out.rows); row < out.rows;
       row = stop, stop += pair_rows) {
    const double* packed = pack_summands(kernel, row, stop, scratch);
    const Size end = least(out.columns, stop + reach);
    for (Size column = 0; column < end; column += pair_columns) {
      const TileFactors factors(product, scratch, column, end);
      const TileConstants constants(kernel, packed, column, end);
      PairTile none;
      for (Vec& entry : none.at) entry = splat(1);
      PairTile some{};   // One f or more.
      PairTile total{};  // The same, weighted.
      for (Size i = 0; i < product.inputs; ++i) {
        const PairTile f = factors.dot(product.offsets[i], product.offsets[i + 1]);
        for (Size e = 0; e < pair_tile; ++e) {
          const Vec g = constants.at(i, e);
          const Vec first = none.at[e] * f.at[e];
          const Vec further = some.at[e] * f.at[e];
          total.at[e] = total.at[e] * g + product.main[i] * first + product.interaction * further;
          some.at[e] = some.at[e] * g + first + further;
          none.at[e] *= g;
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

/// Adds one tile's part to `by_left`, packed like the rows, and to `by_main`, a vector an input.
/// Returns its part for the interaction weight.
inline Vec add_summand_gradient(ProductKernel product, TileFactors factors, TileConstants constants,
                                PairTile by_total, double* __restrict kept,
                                double* __restrict by_left, double* __restrict by_main) {
  const auto slot = [&](Size i, Size part, Size e) {
    return kept + ((3 * i + part) * pair_tile + e) * lanes;
  };
  PairTile none;
  for (Vec& entry : none.at) entry = splat(1);
  PairTile some{};
  for (Size i = 0; i < product.inputs; ++i) {
    const PairTile f = factors.dot(product.offsets[i], product.offsets[i + 1]);
#pragma GCC unroll 8
    for (Size e = 0; e < pair_tile; ++e) {
      store(slot(i, 0, e), f.at[e]);
      store(slot(i, 1, e), none.at[e]);
      store(slot(i, 2, e), some.at[e]);
      const Vec g = constants.at(i, e);
      some.at[e] = some.at[e] * g + (none.at[e] + some.at[e]) * f.at[e];
      none.at[e] *= g;
    }
  }
  PairTile by_some{};
  Vec by_interaction{};
  for (Size i = product.inputs - 1; i >= 0; --i) {
    PairTile by_f;
    Vec by_own{};
#pragma GCC unroll 8
    for (Size e = 0; e < pair_tile; ++e) {
      const Vec f = load(slot(i, 0, e));
      const Vec first = load(slot(i, 1, e)) * by_total.at[e];
      const Vec by_further = product.interaction * by_total.at[e] + by_some.at[e];
      by_f.at[e] = product.main[i] * first + load(slot(i, 1, e)) * by_some.at[e] +
                   load(slot(i, 2, e)) * by_further;
      by_own += first * f;
      by_interaction += by_total.at[e] * load(slot(i, 2, e)) * f;
      const Vec g = constants.at(i, e);
      by_some.at[e] = by_some.at[e] * g + by_further * f;
      by_total.at[e] *= g;
    }
    add_to(by_main, i, by_own * product.main[i]);
    for (int n = product.offsets[i]; n < product.offsets[i + 1]; ++n) {
      Vec across[pair_vectors] = {};
#pragma GCC unroll 8
      for (Size e = 0; e < pair_tile; ++e)
        across[e % pair_vectors] += by_f.at[e] * factors.column(n, e / pair_vectors);
      for (Size v = 0; v < pair_vectors; ++v) add_to(by_left, n * pair_vectors + v, across[v]);
    }
  }
  return by_interaction * product.interaction;
}

inline void summand_gradient(const SummandKernel& kernel, Size reach, Target adjoint,
                             Target by_left, double* by_weights, double* scratch) {
  const ProductKernel& product = kernel.factors;
  const Size factor_count = product.offsets[product.inputs];
  double* strip = scratch + (factor_count + product.inputs) * pair_rows;
  double* by_main = strip + factor_count * pair_rows;
  double* kept = by_main + product.inputs * lanes;
  for (Size i = 0; i < product.inputs; ++i) store(by_main + i * lanes, Vec{});
  Vec by_interaction{};
  for (Size row = 0, stop = first_strip_end(adjoint.rows); row < adjoint.rows;
       row = stop, stop += pair_rows) {
    const double* packed = pack_summands(kernel, row, stop, scratch);
    for (Size k = 0; k < factor_count * pair_vectors; ++k) store(strip + k * lanes, Vec{});
    const Size end = least(adjoint.columns, stop + reach);
    for (Size column = 0; column < end; column += pair_columns) {
      by_interaction +=
          add_summand_gradient(product, TileFactors(product, scratch, column, end),
                               TileConstants(kernel, packed, column, end),
                               adjoint_tile(adjoint, row, stop, column, end), kept, strip, by_main);
    }
    for (Size k = 0; k < factor_count * pair_vectors; ++k) {
      const Size r = row + k % pair_vectors * lanes;
      store(by_left.data + r + k / pair_vectors * by_left.stride, load(strip + k * lanes),
            stop - r);
    }
  }
  for (Size i = 0; i < product.inputs; ++i) by_weights[i] = sum(load(by_main + i * lanes));
  by_weights[product.inputs] = sum(by_interaction);
}

}  // namespace bayeschaos::simd::BAYESCHAOS_ISA
