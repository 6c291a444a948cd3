// The kinds of kernel that a saved model may hold. docs/development.md shows how to add one.
#pragma once

#include <string>
#include <vector>

#include "parts/hyperprior.hpp"

namespace bayeschaos {

/// A kernel that asks for a share of the variance of a default fit.
struct Offer {
  std::shared_ptr<const Hyperprior> prior;
  /// Of its weight, beside the leading kernel's of 1. Its rough start is tried too.
  VariancePrior weight;
};

struct KernelKind {
  const char* tag;
  /// Throws std::invalid_argument for anything that could not have been written.
  std::shared_ptr<const Kernel> (*read)(Reader& in, const Inputs& inputs);
  /// Null unless it joins the default fit; which it need not do for all rows that are learned from,
  /// or for any number of them in all.
  std::optional<Offer> (*offer)(const Rows& learned, Index rows) = nullptr;
};

std::vector<KernelKind>& kernel_kinds();
/// Null if there is none.
const KernelKind* kind_named(const std::string& tag);

}  // namespace bayeschaos
