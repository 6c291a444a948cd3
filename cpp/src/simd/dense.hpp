// Matrix product, triangular solve and Cholesky. The last two recurse onto the first.
#pragma once

#include "simd/vector.hpp"

namespace bayeschaos::simd::BAYESCHAOS_ISA {

// The tile of sums fills the registers, and a packed strip of `a` the first-level cache.
constexpr Size tile_rows = 3 * lanes;
constexpr Size tile_columns = lanes == 8 ? 8 : 4;
constexpr Size strip_depth = 160;
constexpr Size panel_columns = 384;
constexpr Size prefetch_depth = 100;
constexpr Size base_size = 8;

inline Strided at(Strided m, Size row, Size column) {
  return {m.data + row * m.row_stride + column * m.column_stride, m.row_stride, m.column_stride};
}
inline Target part(Target m, Size row, Size column, Size rows, Size columns) {
  return {m.data + row + column * m.stride, rows, columns, m.stride};
}
inline Strided view(Target m) { return {m.data, 1, m.stride}; }
inline Strided transposed(Strided m) { return {m.data, m.column_stride, m.row_stride}; }
inline Size first_half(Size size) { return (size / 2 + base_size - 1) / base_size * base_size; }

template <Size Vectors>
void pack(Strided a, Size rows, Size depth, Vec* strip) {
  if (a.row_stride != 1) {  // Row by row, so that memory is read in order.
    auto* out = reinterpret_cast<double*>(strip);
    for (Size row = 0; row < Vectors * lanes; ++row) {
      const double* from = a.data + least(row, rows - 1) * a.row_stride;
      for (Size k = 0; k < depth; ++k) out[k * Vectors * lanes + row] = from[k * a.column_stride];
    }
    return;
  }
  for (Size k = 0; k < depth; ++k) {
    const double* column = a.data + k * a.column_stride;
    for (Size v = 0; v < Vectors; ++v)
      strip[k * Vectors + v] = load(column + v * lanes, rows - v * lanes);
  }
}

template <Size Vectors>
void add_strip(Target c, double scale, Strided a, Strided b, Size depth) {
  Vec strip[strip_depth * Vectors];
  pack<Vectors>(a, c.rows, depth, strip);
  for (Size first = 0; first < c.columns; first += tile_columns) {
    // Past the last column, that one is computed again and dropped.
    const double* columns[tile_columns];
    for (Size j = 0; j < tile_columns; ++j)
      columns[j] = at(b, 0, least(first + j, c.columns - 1)).data;
    // In a large product the tile has left the cache since it was last added to.
    for (Size j = 0; j < tile_columns && depth > prefetch_depth; ++j) {
      const double* out = c.data + least(first + j, c.columns - 1) * c.stride;
      for (Size v = 0; v < Vectors; ++v) __builtin_prefetch(out + v * lanes);
      __builtin_prefetch(out + c.rows - 1);
    }
    Vec sums[tile_columns][Vectors] = {};
    for (Size k = 0; k < depth; ++k) {
#pragma GCC unroll 8
      for (Size j = 0; j < tile_columns; ++j) {
        const Vec factor = splat(columns[j][k * b.row_stride]);
        for (Size v = 0; v < Vectors; ++v) sums[j][v] += strip[k * Vectors + v] * factor;
      }
    }
#pragma GCC unroll 8
    for (Size j = 0; j < tile_columns; ++j) {
      if (first + j >= c.columns) break;
      double* out = c.data + (first + j) * c.stride;
      for (Size v = 0; v < Vectors; ++v) {
        const Size count = v + 1 < Vectors ? lanes : c.rows - v * lanes;
        store(out + v * lanes, load(out + v * lanes, count) + scale * sums[j][v], count);
      }
    }
  }
}

inline void add_product(Target c, double scale, Strided a, Strided b, Size depth, bool lower) {
  for (Size column = 0; column < c.columns; column += panel_columns) {
    for (Size k = 0; k < depth; k += strip_depth) {
      for (Size row = lower ? column : 0; row < c.rows; row += tile_rows) {
        const Size rows = least(tile_rows, c.rows - row);
        const Size end = lower ? least(c.columns, row + rows) : c.columns;
        const auto add = rows > 2 * lanes ? add_strip<3>
                         : rows > lanes   ? add_strip<2>
                                          : add_strip<1>;
        add(part(c, row, column, rows, least(panel_columns, end - column)), scale, at(a, row, k),
            at(b, k, column), least(strip_depth, depth - k));
      }
    }
  }
}

inline void solve_right_small(Target b, Strided l) {
  double inverse[base_size];
  for (Size j = 0; j < b.columns; ++j) inverse[j] = 1 / *at(l, j, j).data;
  for (Size row = 0; row < b.rows; row += lanes) {
    Vec solved[base_size];
#pragma GCC unroll 8
    for (Size j = 0; j < base_size; ++j) {
      if (j >= b.columns) break;
      double* out = b.data + row + j * b.stride;
      Vec value = load(out, b.rows - row);
      for (Size k = 0; k < j; ++k) value -= solved[k] * *at(l, j, k).data;
      solved[j] = value * inverse[j];
      store(out, solved[j], b.rows - row);
    }
  }
}

inline void solve_right(Target b, Strided l) {
  if (b.columns <= base_size) return solve_right_small(b, l);
  const Size half = first_half(b.columns);
  const Target left = part(b, 0, 0, b.rows, half);
  const Target right = part(b, 0, half, b.rows, b.columns - half);
  solve_right(left, l);
  add_product(right, -1, view(left), transposed(at(l, half, 0)), half, false);
  solve_right(right, at(l, half, half));
}

inline bool cholesky_small(Target a) {
  for (Size j = 0; j < a.rows; ++j) {
    double* column = a.data + j * a.stride;
    if (!(column[j] > 0)) return false;
    column[j] = __builtin_sqrt(column[j]);
    const double inverse = 1 / column[j];
    for (Size i = j + 1; i < a.rows; ++i) {
      column[i] *= inverse;
      for (Size k = j + 1; k <= i; ++k) a.data[i + k * a.stride] -= column[i] * column[k];
    }
  }
  return true;
}

inline bool cholesky(Target a) {
  if (a.rows <= base_size) return cholesky_small(a);
  const Size half = first_half(a.rows);
  const Size rest = a.rows - half;
  const Target below = part(a, half, 0, rest, half);
  const Target corner = part(a, half, half, rest, rest);
  if (!cholesky(part(a, 0, 0, half, half))) return false;
  solve_right(below, view(a));
  add_product(corner, -1, view(below), transposed(view(below)), half, true);
  return cholesky(corner);
}

inline void add_scaled(double* to, double scale, const double* from, Size count) {
  for (Size k = 0; k < count; k += lanes)
    store(to + k, load(to + k, count - k) + scale * load(from + k, count - k), count - k);
}

inline double dot(const double* a, const double* b, Size count) {
  Vec sums[2] = {};
  for (Size k = 0; k < count; k += 2 * lanes) {
    sums[0] += load(a + k, count - k) * load(b + k, count - k);
    sums[1] += load(a + k + lanes, count - k - lanes) * load(b + k + lanes, count - k - lanes);
  }
  return sum(sums[0] + sums[1]);
}

// A long column is read from end to end, with a few others, so that memory keeps up.
inline void weigh_columns(double* to, const double* m, Size rows, Size stride,
                          const double* weights, Size columns) {
  constexpr Size vectors = 4;
  const Size together = rows > 512 ? 8 : columns + 1;
  for (Size first = 0; first == 0 || first < columns; first += together) {
    for (Size row = 0; row < rows; row += vectors * lanes) {
      const Size left = rows - row;
      Vec sums[vectors] = {};
      for (Size v = 0; v < vectors && first > 0; ++v)
        sums[v] = load(to + row + v * lanes, left - v * lanes);
      for (Size j = first; j < least(first + together, columns); ++j) {
        for (Size v = 0; v < vectors; ++v)
          sums[v] += weights[j] * load(m + row + v * lanes + j * stride, left - v * lanes);
      }
      for (Size v = 0; v < vectors; ++v) store(to + row + v * lanes, sums[v], left - v * lanes);
    }
  }
}

inline void add_entrywise(double* to, const double* a, const double* b, Size count) {
  for (Size k = 0; k < count; k += lanes)
    store(to + k, load(to + k, count - k) + load(a + k, count - k) * load(b + k, count - k),
          count - k);
}

inline double spin(Size rounds) {
  constexpr Size count = lanes == 8 ? 24 : 12;
  Vec sums[count];
  for (Size k = 0; k < count; ++k) sums[k] = splat(static_cast<double>(k));
  const Vec factor = splat(1 / static_cast<double>(rounds));
  for (Size round = 0; round < rounds; ++round) {
#pragma GCC unroll 24
    for (Vec& value : sums) value = value * factor + factor;
  }
  double total = 0;
  for (const Vec value : sums) total += sum(value);
  return total > 0 ? static_cast<double>(rounds * count * lanes) : 0;
}

}  // namespace bayeschaos::simd::BAYESCHAOS_ISA
