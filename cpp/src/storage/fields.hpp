// A field in a saved model; see docs/file-format.md.
#pragma once

#include "mixing/field.hpp"
#include "support/bytes.hpp"

namespace bayeschaos {

void write_field(Writer& out, const Field& field);
/// For a problem of this size. Its first latent function is left to be set.
Field read_field(Reader& in, Index runs, Index outputs);

}  // namespace bayeschaos
