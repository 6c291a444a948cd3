// What the readers of the formats share. A checksum shows only accidents, so every size and index
// is checked before it is used.
#pragma once

#include "basis/encoding.hpp"
#include "posterior/model.hpp"

namespace bayeschaos {

/// What a model is read with. A cheaper simulator's is inside it, one level down.
struct Context {
  const Minimiser& minimiser;
  const Execution& execution;
  Index level;

  Context below() const;
};

constexpr Index any_number = std::numeric_limits<Index>::max();
constexpr Index max_members = 256;

/// How a problem begins, in every format.
struct Opening {
  Opening(Reader& in, const Context& context);

  Inputs inputs;
  Matrix x;
  Matrix y;
  FitOptions options;
};

/// The same in every format.
Observation read_observation(Reader& in, Index inputs);
Warp read_warp(Reader& in);

/// Checks that the groups hold each output once and suit the problem, and conditions them.
Posterior assemble(Problem problem, std::vector<GroupState> states, std::vector<FunctionPart> means,
                   const Context& context);

/// Formats 1 and 2, whose draws are translated into parts.
Posterior read_old_model(Reader& in, const Context& context);

}  // namespace bayeschaos
