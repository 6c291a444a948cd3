// The sparse prior: a relevance vector machine. Each term has a variance of its own, and most are
// zero. Maximising the evidence over them would be overconfident, and they are discrete, so they
// have a Gibbs sampler of their own.
#pragma once

#include "infer/learn.hpp"

namespace bayeschaos {

/// With `count` draws. What the kept terms miss is noise if that is learned, and otherwise white.
GroupState learn_relevance(const Training& training, Index count, const Learner& learner);

}  // namespace bayeschaos
