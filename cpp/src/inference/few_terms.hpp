// The default prior's rival: that a few terms, in no pattern, carry the whole output.
#pragma once

#include <optional>

#include "inference/learn.hpp"

namespace bayeschaos {

struct FewTerms {
  IndexSet terms;
  double remainder;  ///< Its variance.
  Index freedom;     ///< The runs that are left to show that.
  double energy;     ///< As the default prior's, with the chance of this very set in it.
  bool exact;        ///< Whether they meet every run to rounding, which cannot be chance.

  Learned learned(Index count) const;
};

/// By greedy searches among the terms of each total degree, for one standardised output with no
/// noise. Empty for a design that cannot tell terms apart.
std::optional<FewTerms> few_terms(const Inputs& inputs, Sites sites, const Execution& execution);

}  // namespace bayeschaos
