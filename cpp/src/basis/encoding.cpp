#include "basis/encoding.hpp"

#include <cmath>
#include <limits>

#include "basis/coordinates.hpp"
#include "support/message.hpp"

namespace bayeschaos {
namespace {

// Format 2 has the unit in the description, after a separator.
Law read_law(Reader& in) {
  const auto kind = static_cast<LawDefinition::Kind>(
      in.integer(0, static_cast<Index>(LawDefinition::Kind::integer)));
  LawDefinition law{kind, in.vector(), in.vector(), in.text()};
  if (in.version() > 2) {
    law.unit = in.text();
  } else if (const std::size_t end = law.description.find('\x1f'); end != std::string::npos) {
    law.unit = law.description.substr(end + 1);
    law.description.resize(end);
  }
  if (kind == LawDefinition::Kind::categorical)
    law.categories.resize(in.integer(0, Law::max_categories));
  for (std::string& name : law.categories) name = in.text();
  return Law(std::move(law));
}

}  // namespace

void write(Writer& out, Range range) {
  out.real(range.lowest);
  out.real(range.highest);
}

void write(Writer& out, const Law& law) {
  out.integer(static_cast<Index>(law.definition().kind));
  out.matrix(law.definition().points);
  out.matrix(law.definition().values);
  out.text(law.description());
  out.text(law.unit());
  if (!law.is_categorical()) return;
  out.integer(static_cast<Index>(law.definition().categories.size()));
  for (const std::string& name : law.definition().categories) out.text(name);
}

void write(Writer& out, const Inputs& inputs) {
  out.integer(inputs.size());
  for (Index i = 0; i < inputs.size(); ++i) {
    out.text(inputs.name(i));
    write(out, inputs.law(i));
  }
  out.matrix(inputs.sampled()     ? Matrix(inputs.samples())
             : inputs.dependent() ? inputs.correlation()
                                  : Matrix());
}

void write(Writer& out, const IndexSet& terms) {
  out.integer(terms.size());
  for (Index j = 1; j < terms.size(); ++j) {
    out.integer(terms[j].order());
    for (const Factor factor : terms[j]) {
      out.integer(factor.input);
      out.integer(factor.degree);
    }
  }
}

void write(Writer& out, const Gate& gate) {
  out.real(gate.offset);
  out.matrix(gate.weights);
  out.matrix(gate.curvature);
}

void write(Writer& out, const Basis& basis) {
  out.integer(static_cast<Index>(basis.combinations().size()));
  for (const Combination& combination : basis.combinations()) {
    write(out, combination.law);
    out.matrix(combination.weights);
    out.flag(combination.standard);
    write(out, combination.limits);
    out.real(combination.bend);
    out.flag(combination.gate.has_value());
    if (const std::optional<Gate>& gate = combination.gate) write(out, *gate);
  }
  write(out, basis.terms());
  out.integer(static_cast<Index>(basis.bumps().size()));
  for (const Bumps& bumps : basis.bumps()) {
    out.integers(bumps.coordinates);
    out.matrix(bumps.centres);
    out.matrix(bumps.lengths);
    for (const double weight : bumps.weights) out.real(weight);
  }
}

Range read_range(Reader& in) {
  const Range range{in.real(), in.real()};
  require(range.lowest < range.highest, "a range is empty");
  return range;
}

Inputs read_inputs(Reader& in) {
  std::vector<std::pair<std::string, Law>> laws;
  for (Index left = in.integer(1, Inputs::max_size); left > 0; --left) {
    std::string name = in.text();
    laws.emplace_back(std::move(name), read_law(in));
  }
  // There are more samples than inputs, so they cannot pass for correlations.
  const Matrix joint = in.matrix();
  return joint.rows() > joint.cols() ? Inputs::from_samples(std::move(laws), joint)
                                     : Inputs(std::move(laws), joint);
}

IndexSet read_terms(Reader& in, Index inputs) {
  IndexSet terms(inputs);
  for (const Index size = in.integer(1, std::numeric_limits<Index>::max()); terms.size() < size;) {
    std::vector<Factor> term(in.integer(1, inputs));
    Index least = 0;
    for (Factor& factor : term) {
      factor = {static_cast<int>(in.integer(least, inputs - 1)),
                static_cast<int>(in.integer(1, IndexSet::max_degree))};
      least = factor.input + 1;
    }
    terms.push_back(term);
  }
  terms.check_distinct();
  return terms;
}

Gate read_gate(Reader& in, const Inputs& inputs) {
  Gate gate{in.real(), in.vector(), in.matrix()};
  check_gate(gate, inputs.size());
  return gate;
}

Basis read_basis(Reader& in, const Inputs& inputs) {
  constexpr Index any = std::numeric_limits<Index>::max();
  const bool newest = in.version() > 2;
  std::vector<Combination> combinations;
  for (Index left = in.version() > 1 ? in.integer(0, any) : 0; left > 0; --left)
    combinations.push_back(
        {read_law(in), in.vector(), in.flag(), read_range(in), newest ? in.variance() : 0,
         newest && in.flag() ? std::optional(read_gate(in, inputs)) : std::nullopt});
  IndexSet terms = read_terms(in, inputs.size() + static_cast<Index>(combinations.size()));
  std::vector<Bumps> bumps;
  for (Index left = newest ? in.integer(0, any) : 0; left > 0; --left)
    bumps.push_back({in.integers(0, any),
                     in.matrix(),
                     in.vector(),
                     {in.variance(), in.variance(), in.variance()}});
  return {inputs, std::move(terms), std::move(combinations), std::move(bumps)};
}

}  // namespace bayeschaos
