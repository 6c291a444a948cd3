// Laws and bases in a saved model. docs/file-format.md gives the encodings.
#pragma once

#include "bayeschaos/basis.hpp"
#include "support/bytes.hpp"

namespace bayeschaos {

void write(Writer& out, Range range);
void write(Writer& out, const Law& law);
void write(Writer& out, const Inputs& inputs);
void write(Writer& out, const IndexSet& terms);
void write(Writer& out, const Gate& gate);
void write(Writer& out, const Basis& basis);

/// These read every format version.
Range read_range(Reader& in);
Inputs read_inputs(Reader& in);
IndexSet read_terms(Reader& in, Index inputs);
Gate read_gate(Reader& in, const Inputs& inputs);
Basis read_basis(Reader& in, const Inputs& inputs);

}  // namespace bayeschaos
