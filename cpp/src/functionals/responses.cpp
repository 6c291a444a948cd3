#include "functionals/responses.hpp"

#include <cmath>

#include "laws/shape.hpp"

namespace bayeschaos {
namespace {

// The recurrence is run on Taylor series in a step of x, cut at the order that is wanted.
Vector derivatives(const Law& law, const Recurrence& recurrence, double x, int order) {
  using Series = Eigen::Matrix<double, Eigen::Dynamic, 1, 0, Action::max_order + 2>;
  Series t = Series::Zero(order + 1);
  t[0] = law.standardise(x);
  double factorial = 1;
  for (int k = 1; k <= order; ++k) {
    factorial *= k;
    if (k == 1) t[k] = law.standard_slope(x);
    if (k > 1 && stretch_of(law) == Stretch::logarithm) t[k] = -t[k - 1] * (k - 1) / (k * x);
  }
  Series now = Series::Unit(order + 1, 0);
  Series before = Series::Zero(order + 1);
  Vector out(recurrence.degree());
  for (int n = 0; n < recurrence.degree(); ++n) {
    Series next = -recurrence.a[n] * now - before;
    for (int k = 0; k <= order; ++k) next.tail(order + 1 - k) += t[k] * now.head(order + 1 - k);
    before = recurrence.b[n] * now;
    now = next / recurrence.b[n];
    out[n] = factorial * now[order];
  }
  return out;
}

// By Gauss-Legendre in the standard variable, where the integrand is a polynomial times dx/dt.
Vector averages(const Law& law, const Recurrence& recurrence, double from, double to) {
  static const Rule rule = Recurrence::legendre(64).gauss();
  const double first = law.standardise(from);
  const double last = law.standardise(to);
  const Vector t = (first + last) / 2 + (last - first) / (2 * uniform_bound) * rule.nodes.array();
  const Vector weights = rule.weights.cwiseQuotient(
      t.unaryExpr([&](double at) { return law.standard_slope(law.physical(at)); }));
  return recurrence.table(t).rightCols(recurrence.degree()).transpose().lazyProduct(weights) /
         weights.sum();
}

// The sum over parts of weight^2 times a factor for each action.
template <class Factor>
double summed_squares(const Inputs& inputs, const Functional& functional, const Factor& factor) {
  double sum = 0;
  for (const Functional::Part& part : functional.parts) {
    double size = part.weight;
    bool whole_mean = true;
    double shrinkage = 1;
    for (Index i = 0; i < inputs.size(); ++i) {
      const Action& action = part.actions[i];
      const Law& law = inputs.law(i);
      if (law.atoms() == 1) continue;
      whole_mean = whole_mean && action.kind == Action::Kind::over_law;
      for (int k = 0; k < action.order; ++k) size *= law.standard_slope(action.from);
      shrinkage *= factor(law, action);
    }
    sum += size * size * (whole_mean && shrinkage < 1 ? 0 : shrinkage);
  }
  return sum;
}

}  // namespace

Stretch stretch_of(const Law& law) {
  using Kind = LawDefinition::Kind;
  const Kind kind = law.definition().kind;
  if (kind == Kind::log_uniform || kind == Kind::log_normal) return Stretch::logarithm;
  return kind == Kind::heavy_discrete || kind == Kind::heavy_density ? Stretch::score
                                                                     : Stretch::linear;
}

Vector responses(const Law& law, const Recurrence& recurrence, const Action& action) {
  if (action.kind == Action::Kind::over_law) return Vector::Zero(recurrence.degree());
  if (action.kind == Action::Kind::at)
    return derivatives(law, recurrence, action.from, action.order);
  return averages(law, recurrence, action.from, action.to);
}

double typical_size(const Inputs& inputs, const Functional& functional) {
  return std::sqrt(
      summed_squares(inputs, functional, [](const Law&, const Action&) { return 1.0; }));
}

// For cosines of normal frequencies. The remainder's mean is zero by definition.
double roughness(const Inputs& inputs, const Functional& functional) {
  const double quickness = remainder_frequency_variance(inputs.size());
  return summed_squares(inputs, functional, [&](const Law& law, const Action& action) {
    if (action.kind == Action::Kind::at) return std::pow(quickness, action.order);
    const double spread =
        action.kind == Action::Kind::over_law
            ? 1
            : std::pow(law.standardise(action.to) - law.standardise(action.from), 2) / 12;
    return 1 / std::sqrt(1 + 2 * quickness * spread);
  });
}

}  // namespace bayeschaos
