#include "infer/equation.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "basis/spectrum.hpp"
#include "bayeschaos/gaussian.hpp"
#include "kernels/aliasing.hpp"
#include "kernels/terms.hpp"
#include "rows/responses.hpp"
#include "rows/summands.hpp"
#include "support/message.hpp"

namespace bayeschaos {
namespace {

struct Balance {
  double miss;
  double size;  // Of its parts and its value together.
};

Balance balance_of(const Polynomial& solution, const Functional& functional, double value) {
  std::vector<Functional> parts;
  parts.reserve(functional.parts.size());
  for (const Functional::Part& part : functional.parts) parts.push_back({{part}});
  const Matrix each = dense::product(design_of(solution.basis, parts, {1}), solution.coefficients);
  return {std::abs(each.sum() - value), each.cwiseAbs().sum() + std::abs(value)};
}

// How far apart two observations of one equation are; infinite if they are of different ones.
double distance(const Inputs& inputs, const Functional& a, const Functional& b) {
  if (a.parts.size() != b.parts.size() || std::all_of(a.parts.begin(), a.parts.end(), is_level))
    return HUGE_VAL;
  double squares = 0;
  for (std::size_t k = 0; k < a.parts.size(); ++k) {
    for (Index i = 0; i < inputs.size(); ++i) {
      const Action& x = a.parts[k].actions[i];
      const Action& y = b.parts[k].actions[i];
      if (x.kind != Action::Kind::at || y.kind != Action::Kind::at || x.order != y.order)
        return HUGE_VAL;
      if (k == 0)
        squares +=
            std::pow(inputs.law(i).standardise(x.from) - inputs.law(i).standardise(y.from), 2);
    }
  }
  return squares > 0 ? std::sqrt(squares) : HUGE_VAL;
}

Functional midway(Functional a, const Functional& b) {
  for (std::size_t k = 0; k < a.parts.size(); ++k) {
    Functional::Part& part = a.parts[k];
    part.weight = (part.weight + b.parts[k].weight) / 2;
    for (std::size_t i = 0; i < part.actions.size(); ++i)
      part.actions[i].from = part.actions[i].to =
          (part.actions[i].from + b.parts[k].actions[i].from) / 2;
  }
  return a;
}

}  // namespace

int pilot_solution(const Data& data, OutputScale& scale) {
  const Inputs& inputs = data.rows.inputs;
  const Index size = inputs.size();
  const int highest = size == 1 ? IndexSet::max_degree : size == 2 ? 26 : size <= 4 ? 14 : 8;
  const Seen seen = on_scale(data, scale);
  for (int degree = 4;; degree += degree / 4 + 1) {
    const FactorLayout layout(Aliasing(inputs, Points(0, size))
                                  .allowed(std::vector<int>(size, std::min(degree, highest))));
    Spectrum spectrum{layout, Vector(layout.size()), Vector::Ones(size)};
    for (Index i = 0; i < size; ++i) {
      for (int n = 0; n < layout.top(i); ++n)
        spectrum.factor[layout.first(i) + n] = std::exp(-(n + 1) * (size == 1 ? 0.25 : 1));
    }
    const Basis basis(inputs, spectrum.leading_terms(1500, 0));
    Vector variances = spectrum.variances(basis.terms());
    variances[0] = constant_variance;
    const Matrix design = data.rows.design(basis);
    const GaussianPosterior solved(
        GaussianPrior::independent(Vector::Zero(design.cols()), 100 * variances.cwiseSqrt()),
        {design, seen.values, seen.known_variance}, Form::automatic, {1});
    const Vector coefficients = solved.mean();
    const Eigen::ArrayXd sizes =
        dense::product(Matrix(design.cwiseAbs()), Vector(coefficients.cwiseAbs()));
    const Eigen::ArrayXd misses = (dense::product(design, coefficients) - seen.values).cwiseAbs();
    if (degree < highest &&
        (misses > 1e-8 * (sizes + 1e-3) + 2 * seen.known_variance.array().sqrt()).any())
      continue;
    const double spread = dense::length(coefficients.tail(coefficients.size() - 1));
    scale.offset[0] += scale.unit[0] * coefficients[0];
    if (spread > 1e-6) scale.unit[0] *= spread;
    return std::min(degree + 4, highest);
  }
}

void check_equation(const Problem& problem, Index output, const Polynomial& solution, double unit,
                    const Execution& execution) {
  const std::vector<Observation>& all = problem.options.observations;
  std::vector<std::size_t> exact;
  std::vector<Balance> balances(all.size());
  const auto slack = [&](std::size_t k) {
    return unit * typical_size(problem.inputs, all[k].functional);
  };
  for (std::size_t k = 0; k < all.size(); ++k) {
    if (all[k].output != output || all[k].std > 0) continue;
    exact.push_back(k);
    balances[k] = balance_of(solution, all[k].functional, all[k].value);
    require(balances[k].miss <= 1e-2 * (balances[k].size + slack(k)),
            "no polynomial meets every exact observation; number ", k, " is missed by ",
            balances[k].miss,
            ". They contradict each other, or the solution is too sharp; give them a std, or "
            "stretch the input");
  }
  for (const std::size_t k : exact) {
    execution.check();
    std::pair<double, std::size_t> nearest{HUGE_VAL, k};
    for (const std::size_t j : exact)
      nearest =
          std::min(nearest, {distance(problem.inputs, all[k].functional, all[j].functional), j});
    // Further apart than this, the points are not meant to stand for what lies between them.
    if (nearest.first > 0.5) continue;
    const std::size_t j = nearest.second;
    const Balance between = balance_of(solution, midway(all[k].functional, all[j].functional),
                                       (all[k].value + all[j].value) / 2);
    require(
        between.miss <=
            between.size / 2 + std::max(balances[k].size, balances[j].size) / 20 + slack(k),
        "the solution meets observations ", k, " and ", j,
        ", but breaks their equation between them. The conditions contradict each other, or the "
        "solution is sharp and needs more points there");
  }
}

}  // namespace bayeschaos
