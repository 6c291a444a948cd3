#include "rows/responses.hpp"

#include <algorithm>
#include <cmath>

#include "basis/coordinates.hpp"
#include "quadrature/expansion.hpp"

namespace bayeschaos {
namespace {

// Derivatives come from Taylor series in a step of x, cut at the order that is wanted.
using Taylor = Eigen::Matrix<double, Eigen::Dynamic, 1, 0, Action::max_order + 1>;

Taylor standard_series(const Law& law, double bend, double x, int order) {
  Taylor t = Taylor::Zero(order + 1);
  t[0] = law.standardise(x);
  for (int k = 1; k <= order; ++k) {
    if (k == 1) t[k] = law.standard_slope(x);
    if (k > 1 && stretch_of(law) == Stretch::logarithm) t[k] = -t[k - 1] * (k - 1) / (k * x);
  }
  if (bend == 0) return t;
  // The derivative of tanh is 1 - tanh^2.
  Taylor level = Taylor::Constant(order + 1, std::tanh(bend * t[0]));
  Taylor slope(order + 1);
  for (int k = 0; k < order; ++k) {
    slope[k] = (k == 0 ? 1 : 0) - level.head(k + 1).dot(level.head(k + 1).reverse());
    level[k + 1] = 0;
    for (int j = 1; j <= k + 1; ++j) level[k + 1] += bend * j * t[j] * slope[k + 1 - j] / (k + 1);
  }
  return bend_gain(bend) * level;
}

double factorial_of(int order) { return order > 1 ? order * factorial_of(order - 1) : 1; }

Vector derivatives(const Taylor& t, const Recurrence& recurrence) {
  const auto order = static_cast<int>(t.size()) - 1;
  const double factorial = factorial_of(order);
  Taylor now = Taylor::Unit(order + 1, 0);
  Taylor before = Taylor::Zero(order + 1);
  Vector out(recurrence.degree());
  for (int n = 0; n < recurrence.degree(); ++n) {
    Taylor next = -recurrence.a[n] * now - before;
    for (int k = 0; k <= order; ++k) next.tail(order + 1 - k) += t[k] * now.head(order + 1 - k);
    before = recurrence.b[n] * now;
    now = next / recurrence.b[n];
    out[n] = factorial * now[order];
  }
  return out;
}

// By Gauss-Legendre in the standard variable, where the integrand is a polynomial times dx/dt.
Rule range_rule(const Law& law, double from, double to) {
  static const Rule rule = Recurrence::legendre(64).gauss();
  const double first = law.standardise(from);
  const double last = law.standardise(to);
  const Vector t = (first + last) / 2 + (last - first) / (2 * uniform_bound) * rule.nodes.array();
  const Vector weights = rule.weights.cwiseQuotient(
      t.unaryExpr([&](double at) { return law.standard_slope(law.physical(at)); }));
  return {t, weights / weights.sum()};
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

Vector responses(const Law& law, double bend, const Recurrence& recurrence, const Action& action) {
  if (action.kind == Action::Kind::over_law) return Vector::Zero(recurrence.degree());
  if (action.kind == Action::Kind::at)
    return derivatives(standard_series(law, bend, action.from, action.order), recurrence);
  const Rule rule = range_rule(law, action.from, action.to);
  return recurrence.table(rule.nodes)
      .rightCols(recurrence.degree())
      .transpose()
      .lazyProduct(rule.weights);
}

Eigen::ArrayXd gaussian_responses(const Law& law, const Eigen::ArrayXd& centres, double precision,
                                  const Action& action) {
  if (action.kind != Action::Kind::at) {
    const Rule rule = action.kind == Action::Kind::over_law
                          ? fine_rule(law)
                          : range_rule(law, action.from, action.to);
    Eigen::ArrayXd sums = Eigen::ArrayXd::Zero(centres.size());
    for (Index k = 0; k < rule.nodes.size(); ++k)
      sums +=
          rule.weights[k] * (-precision / 2 * (centres - rule.nodes[k]).square()).max(-200.0).exp();
    return sums;
  }
  // The series of the exponent, and from it that of the Gaussian.
  const Taylor t = standard_series(law, 0, action.from, action.order);
  Eigen::ArrayXXd exponent(centres.size(), t.size());
  Eigen::ArrayXXd series = Eigen::ArrayXXd::Zero(centres.size(), t.size());
  series.col(0).setOnes();
  for (int k = 1; k <= action.order; ++k) {
    exponent.col(k) = precision * ((centres - t[0]) * t[k] -
                                   t.segment(1, k - 1).dot(t.segment(1, k - 1).reverse()) / 2);
    for (int j = 1; j <= k; ++j) series.col(k) += j * exponent.col(j) * series.col(k - j) / k;
  }
  return factorial_of(action.order) * series.col(action.order);
}

bool is_level(const Functional::Part& part) {
  return std::all_of(part.actions.begin(), part.actions.end(),
                     [](const Action& action) { return action.order == 0; });
}

bool is_average(const Functional::Part& part) {
  return std::any_of(part.actions.begin(), part.actions.end(),
                     [](const Action& action) { return action.kind != Action::Kind::at; });
}

double level_of(const Functional& functional) {
  double level = 0;
  for (const Functional::Part& part : functional.parts) level += is_level(part) ? part.weight : 0;
  return level;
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
