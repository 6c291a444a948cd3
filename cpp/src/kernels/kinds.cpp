#include "kernels/kinds.hpp"

namespace bayeschaos {

// Each is a function in its kernel's own file.
// clang-format off
#define BAYESCHAOS_KERNELS(KIND) \
  KIND(categorical_kind)         \
  KIND(chaos_kind)               \
  KIND(gated_kind)               \
  KIND(inherited_kind)           \
  KIND(local_kind)               \
  KIND(stationary_kind)          \
  KIND(tails_kind)               \
  KIND(terms_kind)               \
  KIND(white_kind)
// clang-format on

#define BAYESCHAOS_DECLARE(kind) KernelKind kind();
#define BAYESCHAOS_CALL(kind) kind(),

BAYESCHAOS_KERNELS(BAYESCHAOS_DECLARE)

std::vector<KernelKind>& kernel_kinds() {
  static std::vector<KernelKind> kinds{BAYESCHAOS_KERNELS(BAYESCHAOS_CALL)};
  return kinds;
}

const KernelKind* kind_named(const std::string& tag) {
  for (const KernelKind& kind : kernel_kinds()) {
    if (tag == kind.tag) return &kind;
  }
  return nullptr;
}

}  // namespace bayeschaos
