#include "basis/described.hpp"

#include <algorithm>
#include <limits>

namespace bayeschaos {
namespace {

// A law's standard variable as a Chebyshev series on each of some pieces, which are halved until
// they have all the digits that the rounding of x leaves.
class ScoreTable {
 public:
  static constexpr Index order = 14;

  explicit ScoreTable(const Law& law) : law_(law) {
    const Range admitted = law.shape().admitted();
    edges.push_back(std::max(law.physical(law.standardise(admitted.lowest)), admitted.lowest));
    const double top = std::min(law.physical(law.standardise(admitted.highest)), admitted.highest);
    for (int step = -40; step <= 40; ++step) {
      const double next = step == 40 ? top : std::min(law.from_score(step / 2.0), top);
      if (next > edges.back()) extend_to(next, 10);
    }
  }

  std::vector<double> edges;
  std::vector<double> series;

 private:
  void extend_to(double end, int halvings) {
    const double start = edges.back();
    const double half = (end - start) / 2;
    const Eigen::ArrayXd angles = Eigen::ArrayXd::LinSpaced(order, 0.5, order - 0.5) * pi / order;
    // Beside a bound, the rounding of a node would show.
    const Eigen::ArrayXd t = angles.unaryExpr([&](double angle) {
      const double step = half * (1 + std::cos(angle));
      const double x = start + step;
      const double shift = law_.standard_slope(x) * (step - (x - start));
      return law_.standardise(x) + (std::abs(shift) < 1e-3 ? shift : 0);
    });
    Vector own = Vector::NullaryExpr(
        order, [&](Index n) { return 2 * (t * (static_cast<double>(n) * angles).cos()).mean(); });
    own[0] /= 2;
    const double rounding =
        8 * std::numeric_limits<double>::epsilon() * std::abs(own[1]) * std::abs(end) / half;
    if (halvings > 0 && own.tail(2).norm() > 2e-12 + rounding && start + half > start &&
        std::abs(own[0]) < 9) {
      extend_to(start + half, halvings - 1);
      extend_to(end, halvings - 1);
      return;
    }
    edges.push_back(end);
    series.insert(series.end(), own.begin(), own.end());
  }

  const Law& law_;
};

Vector vector_of(const std::vector<double>& values) {
  return Vector::Map(values.data(), static_cast<Index>(values.size()));
}

Record combination_record(const Combination& combination) {
  const Range admitted = admitted_by(combination);
  const auto held = [&](double end) { return std::clamp(end, admitted.lowest, admitted.highest); };
  Record out;
  out.records("stretch", {described(combination.law)})
      .reals("weights", combination.weights)
      .whole("standard", combination.standard ? 1 : 0)
      .real("lowest", held(combination.limits.lowest))
      .real("highest", held(combination.limits.highest))
      .real("bend", combination.bend)
      .real("gain", combination.bend > 0 ? bend_gain(combination.bend) : 1);
  if (combination.gate) out.records("gates", {described(*combination.gate)});
  return out;
}

}  // namespace

Record& Record::with(const char* name, Value value) {
  fields.emplace_back(name, std::move(value));
  return *this;
}

Record& Record::reals(const char* name, const Matrix& values) {
  return with(name, Vector(values.reshaped<Eigen::RowMajor>()));
}

Record described(const Law& law) {
  using Kind = LawDefinition::Kind;
  const Kind kind = law.definition().kind;
  Record out;
  if (kind == Kind::heavy_density) {
    const ScoreTable table(law);
    return out.whole("order", ScoreTable::order)
        .reals("edges", vector_of(table.edges))
        .reals("series", vector_of(table.series));
  }
  if ((kind == Kind::heavy_discrete || kind == Kind::categorical) && law.atoms() > 1) {
    const Vector& atoms = law.definition().points;
    const Vector t = atoms.unaryExpr([&](double x) { return law.standardise(x); });
    const Index pieces = t.size() - 1;
    Matrix lines(pieces, 2);
    lines << t.tail(pieces) + t.head(pieces), t.tail(pieces) - t.head(pieces);
    return out.whole("order", 2).reals("edges", atoms).reals("series", lines / 2);
  }
  const bool logarithm = kind == Kind::log_uniform || kind == Kind::log_normal;
  const double centre = law.physical(0);
  return out.whole("logarithm", logarithm ? 1 : 0)
      .real("centre", logarithm ? std::log(centre) : centre)
      .real("rate", law.standard_slope(centre) * (logarithm ? centre : 1));
}

Record described(const Gate& gate) {
  return Record()
      .real("offset", gate.offset)
      .reals("weights", gate.weights)
      .reals("curvature", gate.curvature);
}

Record described(const Bumps& bumps) {
  return Record()
      .whole("size", bumps.size())
      .wholes("coordinates", bumps.coordinates)
      .reals("centres", bumps.centres)
      .reals("rates", bumps.lengths.cwiseInverse())
      .reals("weights", Eigen::Vector3d::Map(bumps.weights.data()));
}

Record described(const Coordinates& coordinates, const std::vector<Index>& used,
                 const std::vector<int>& tops) {
  std::vector<Record> combinations;
  combinations.reserve(coordinates.combinations.size());
  for (const Combination& each : coordinates.combinations)
    combinations.push_back(combination_record(each));
  const FactorLayout layout(tops);
  Matrix steps(layout.size(), 3);
  for (Index k = 0; k < layout.inputs(); ++k) {
    const Recurrence own = coordinates.law(used[k]).recurrence(tops[k]);
    steps.middleRows(layout.first(k), tops[k]) << own.a, own.b, own.b.cwiseInverse();
  }
  return Record()
      .records("combinations", std::move(combinations))
      .wholes("used", used)
      .wholes("starts", {layout.offsets(), layout.offsets() + layout.inputs() + 1})
      .reals("steps", steps);
}

Record described(const Basis& basis, const Matrix* coefficients) {
  const IndexSet& terms = basis.terms();
  const FactorLayout layout(terms.top_degrees());
  std::vector<Index> factors;
  std::vector<Index> ends;
  for (Index j = 0; j < terms.size(); ++j) {
    for (const Factor factor : terms[j]) factors.push_back(layout.position(factor));
    ends.push_back(static_cast<Index>(factors.size()));
  }
  std::vector<Index> used;
  std::vector<int> tops;
  for (Index k = 0; k < layout.inputs(); ++k) {
    if (layout.top(k) == 0) continue;
    used.push_back(k);
    tops.push_back(layout.top(k));
  }
  std::vector<Record> bumps;
  for (const Bumps& each : basis.bumps()) bumps.push_back(described(each));
  return Record()
      .records("axes", {described(Coordinates::of(basis), used, tops)})
      .wholes("factors", factors)
      .wholes("ends", ends)
      .records("bumps", std::move(bumps))
      .whole("size", basis.size())
      .whole("columns", coefficients != nullptr ? coefficients->cols() : basis.size())
      .reals("coefficients",
             coefficients != nullptr ? Matrix(coefficients->transpose()) : Matrix());
}

}  // namespace bayeschaos
