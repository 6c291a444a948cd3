// Compiled once for each instruction set; the build defines BAYESCHAOS_ISA and BAYESCHAOS_LANES.
#include "simd/bumps.hpp"
#include "simd/dense.hpp"
#include "simd/polynomials.hpp"
#include "simd/product.hpp"
#include "simd/summands.hpp"
#include "simd/warp.hpp"

namespace bayeschaos::simd::BAYESCHAOS_ISA {

extern const Kernels table;
const Kernels table = {BAYESCHAOS_ISA_NAME,
                       add_product,
                       solve_right,
                       cholesky,
                       add_scaled,
                       weigh_columns,
                       add_entrywise,
                       dot,
                       recur,
                       multiply_out,
                       horner,
                       product_kernel,
                       product_gradient,
                       summand_kernel,
                       summand_gradient,
                       bumps,
                       saturate,
                       unwarp,
                       spin};

}  // namespace bayeschaos::simd::BAYESCHAOS_ISA
