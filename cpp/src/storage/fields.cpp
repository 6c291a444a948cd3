#include "storage/fields.hpp"

#include "basis/encoding.hpp"
#include "support/message.hpp"

namespace bayeschaos {
namespace {

Vector read_rising(Reader& in) {
  Vector values = in.vector();
  const Index steps = values.size() - 1;
  require(steps > 0 && values.allFinite() &&
              (values.tail(steps).array() > values.head(steps).array()).all(),
          "a field's positions do not rise");
  return values;
}

void read_alignment(Reader& in, Field& field) {
  const Vector knots = read_rising(in);
  const Matrix paces = in.matrix(knots.size() - 1, in.integer(0, 16));
  const Spline axis(read_rising(in));
  field.alignment = {knots, paces, axis, in.matrix(axis.nodes().size(), 1)};
  field.blur = in.matrix(axis.nodes().size(), 1);
}

}  // namespace

void write_field(Writer& out, const Field& field) {
  out.integers(field.outputs);
  out.matrix(field.shapes);
  out.integer(field.alone);
  out.flag(field.one_quantity);
  for (const Vector* each : {&field.rest, &field.lowest, &field.highest}) out.matrix(*each);
  write(out, field.bounds);
  out.integers(field.doubted);
  if (field.positions.size() > 0)
    out.part("positions", [&](Writer& own) { own.matrix(field.positions); });
  if (field.logarithm) out.part("logarithm", [](Writer&) {});
  if (const auto& alignment = field.alignment) {
    out.part("alignment", [&](Writer& own) {
      own.matrix(alignment->knots);
      own.integer(alignment->paces.cols());
      own.matrix(alignment->paces);
      own.matrix(alignment->axis.nodes());
      own.matrix(alignment->typical);
      own.matrix(field.blur);
    });
  }
}

Field read_field(Reader& in, Index runs, Index outputs) {
  Field field;
  field.outputs = in.integers(0, outputs - 1);
  field.shapes = in.matrix();
  field.alone = in.integer(0, field.shapes.cols() + 16);
  field.one_quantity = in.flag();
  field.rest = in.matrix(field.size(), 1);
  field.lowest = in.vector();
  field.highest = in.vector();
  field.bounds = read_range(in);
  field.doubted = in.integers(0, runs - 1);
  in.parts([&](const std::string& tag, Reader& own) {
    if (tag == "positions")
      field.positions = read_rising(own);
    else if (tag == "logarithm")
      field.logarithm = true;
    else if (tag == "alignment")
      read_alignment(own, field);
    else
      throw UnknownPart(tag);
  });
  const Index size = field.size();
  const Index nodes = field.alignment ? field.alignment->typical.size() : size;
  require(size > 0 && field.shapes.rows() == nodes && field.shapes.cols() > 0 &&
              field.shapes.allFinite() && field.latents() >= std::max<Index>(field.alone, 1) &&
              field.alone >= field.timings() &&
              (field.positions.size() == size || (field.positions.size() == 0 && !field.alignment)),
          "a field's shapes do not suit its outputs");
  require(field.lowest.size() == size && field.highest.size() == size &&
              (field.lowest.array() <= field.highest.array()).all() &&
              std::is_sorted(field.doubted.begin(), field.doubted.end()),
          "a field's limits are out of order");
  return field;
}

}  // namespace bayeschaos
