#include <cstdlib>
#include <stdexcept>
#include <string>

#include "bayeschaos/execution.hpp"
#include "simd/kernels.hpp"

namespace bayeschaos {
namespace simd {

namespace portable {
extern const Kernels table;
}
namespace avx2 {
extern const Kernels table;
}
namespace avx512 {
extern const Kernels table;
}

namespace {

const Kernels& choose() {
  const char* setting = std::getenv("BAYESCHAOS_SIMD");
  const std::string cap = setting != nullptr && *setting != '\0' ? setting : "avx512";
  if (cap != "avx512" && cap != "avx2" && cap != "portable") {
    throw std::invalid_argument("BAYESCHAOS_SIMD is '" + cap + "'; use avx512, avx2 or portable");
  }
#ifdef BAYESCHAOS_X86
  if (cap == "avx512" && __builtin_cpu_supports("avx512f")) return avx512::table;
  if (cap != "portable" && __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma")) {
    return avx2::table;
  }
#endif
  return portable::table;
}

}  // namespace

const Kernels& kernels() {
  static const Kernels& chosen = choose();
  return chosen;
}

}  // namespace simd

std::string vector_instructions() { return simd::kernels().name; }

}  // namespace bayeschaos
