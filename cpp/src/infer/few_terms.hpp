// The spectrum's rival: that a few terms, in no pattern, carry the whole output.
#pragma once

#include <optional>

#include "infer/structure.hpp"

namespace bayeschaos {

struct FewTerms {
  IndexSet terms;
  double charge;  ///< Minus the log prior probability of this very set.
  bool exact;     ///< Whether they meet every run to rounding, which cannot be chance.
};

/// A set to try, by greedy searches among the terms of each total degree. Empty for a design that
/// cannot tell terms apart.
std::optional<FewTerms> few_terms(const GroupStructure& group, const Execution& execution);

}  // namespace bayeschaos
