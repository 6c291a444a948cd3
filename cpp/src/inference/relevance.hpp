// The sparse prior: a relevance vector machine. Each term has a variance of its own, and most are
// zero. Maximising the evidence over them would be overconfident, so they are sampled.
#pragma once

#include "inference/learn.hpp"

namespace bayeschaos {

/// `count` draws for one standardised output. What the kept terms miss is noise if that is
/// learned, and otherwise the remainder.
Learned learn_relevance(const Basis& basis, Sites sites, bool learns_noise, Index count,
                        const Learner& learner);

}  // namespace bayeschaos
