// The inner loops, compiled once for each instruction set and chosen at run time.
//
// They see only plain pointers. An inline function shared with the rest of the library (Eigen's,
// or the standard library's) could be linked in its AVX-512 form and crash an older processor.
#pragma once

#include <cstddef>

namespace bayeschaos::simd {

using Size = std::ptrdiff_t;

/// Points in one block of `Kernels::horner`, and a multiple of every vector's width.
constexpr Size block_points = 64;

struct Strided {
  const double* data;
  Size row_stride;
  Size column_stride;
};

/// A column-major matrix to write to.
struct Target {
  double* data;
  Size rows;
  Size columns;
  Size stride;
};

/// One step of Horner's rule on a tree of terms; `sum` is a register, and has a stack.
struct HornerStep {
  enum Kind : unsigned char {
    leaf,   // sum += coefficient[term] * table[factor]
    open,   // push sum; sum = coefficient[term]
    close,  // sum = pop + sum * table[factor]
  };
  Kind kind;
  int factor;
  int term;  // Negative in an `open` whose own product is not in the basis.
};

/// With f[i] the sum of variance * left[a] * right[b] over input i's factors, entry (a, b) is
/// the sum of main[i] f[i] + interaction * (every product of two or more f[i]).
struct ProductKernel {
  const double* left;  // (rows, factors), column-major
  Size left_stride;
  const double* right;  // (columns, factors), column-major
  Size right_stride;
  const double* variances;  // (factors)
  const int* offsets;       // (inputs + 1) where each input's factors start
  Size inputs;
  const double* main;
  double interaction;
};

/// Doubles of scratch that the two product kernel calls need.
constexpr Size product_scratch(Size factors, Size inputs) { return 24 * factors + 136 * inputs; }

/// The same between summands, whose responses to each input's constant need not be 1. With g[i] the
/// product of the two sides' responses, each f[i] that a product lacks is replaced by g[i].
struct SummandKernel {
  ProductKernel factors;
  const double* left_constants;   // (rows, inputs), with the stride of `left`
  const double* right_constants;  // (columns, inputs), with the stride of `right`
};

constexpr Size summand_scratch(Size factors, Size inputs) { return 32 * factors + 216 * inputs; }

/// With e = exp(-|point - centre|^2 / 2), an entry is the weighted sum of e, e^4 and e^16.
struct BumpKernel {
  const double* points;  // (rows, coordinates), column-major
  Size point_stride;
  const double* centres;  // (columns, coordinates), column-major
  Size centre_stride;
  Size coordinates;
  const double* weights;
};

/// A Warp, with the fitted values, times the sign of `size`, at which its straight ends begin.
struct Unwarp {
  double origin;
  double size;
  double power;
  double least;
  double most;
};

struct Kernels {
  const char* name;
  /// c += scale a b. With `lower`, parts above the diagonal may or may not be updated.
  void (*add_product)(Target c, double scale, Strided a, Strided b, Size depth, bool lower);
  /// Solves x l' = b in place, for a lower triangular l.
  void (*solve_right)(Target b, Strided l);
  /// In the lower triangle. False if the matrix is not positive definite.
  bool (*cholesky)(Target a);
  /// to += scale from
  void (*add_scaled)(double* to, double scale, const double* from, Size count);
  /// to = m weights, where m has `rows` rows and its columns are `stride` apart.
  void (*weigh_columns)(double* to, const double* m, Size rows, Size stride, const double* weights,
                        Size columns);
  /// to += a b, entry by entry
  void (*add_entrywise)(double* to, const double* a, const double* b, Size count);
  double (*dot)(const double* a, const double* b, Size count);
  /// Column n of `out` gets the polynomial of degree n + 1 at t.
  void (*recur)(const double* t, const double* a, const double* b, const double* inverse_b,
                Target out);
  /// Column j of `out` gets the product of the table's columns factors[starts[j] .. starts[j+1]).
  void (*multiply_out)(const double* table, Size stride, const int* factors, const int* starts,
                       Target out);
  /// The table is (block_points, factors); the stack holds block_points doubles a level.
  void (*horner)(const HornerStep* steps, Size count, const double* coefficients,
                 const double* table, double* stack, double* out);
  /// Row r of `out` is needed only up to column r + reach.
  void (*product_kernel)(const ProductKernel& kernel, Size reach, Target out, double* scratch);
  /// The gradient of sum(adjoint * kernel) in the logarithms of the factors' variances, of `main`
  /// and of `interaction`, in that order. The adjoint is zero past the reach.
  void (*product_gradient)(const ProductKernel& kernel, Size reach, Target adjoint,
                           double* gradient, double* scratch);
  void (*summand_kernel)(const SummandKernel& kernel, Size reach, Target out, double* scratch);
  /// The gradient of sum(adjoint * kernel): in variance * left, as `by_left`, and in the logarithms
  /// of `main` and of `interaction`. The adjoint is zero past the reach.
  void (*summand_gradient)(const SummandKernel& kernel, Size reach, Target adjoint, Target by_left,
                           double* by_weights, double* scratch);
  /// Row r of `out` is needed only up to column r + reach. Unless it is null, `second` is shaped
  /// like `out`, and gets -2 times the derivative in the squared distance.
  void (*bumps)(const BumpKernel& kernel, Size reach, Target out, double* second);
  /// gain * tanh(bend * value), in place.
  void (*saturate)(double bend, double gain, double* values, Size count);
  /// Warp::physical, in place.
  void (*unwarp)(Unwarp warp, double* values, Size count);
  /// Multiply-adds in registers alone, for measuring the peak. Returns how many it did.
  double (*spin)(Size rounds);
};

const Kernels& kernels();

}  // namespace bayeschaos::simd
