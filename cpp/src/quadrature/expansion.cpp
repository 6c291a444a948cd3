#include "quadrature/expansion.hpp"

#include <algorithm>

#include "basis/bumps.hpp"
#include "basis/ranking.hpp"
#include "bayeschaos/quadrature.hpp"

namespace bayeschaos {
namespace {

// For each of the three widths, (centres, top + 1) integrals for each input.
struct Integrals {
  Integrals(const Inputs& inputs, const Bumps& bumps, const std::vector<int>& least_tops)
      : ratios(inputs.size()) {
    for (std::vector<Matrix>& each : tables) each.resize(inputs.size());
    for (std::size_t k = 0; k < bumps.coordinates.size(); ++k) {
      const Index input = bumps.coordinates[k];
      const Law& law = inputs.law(input);
      const int top =
          std::max(least_tops[input], std::min(law.max_degree(), inputs.size() <= 4 ? 24 : 12));
      const Rule rule = fine_rule(law);
      const Matrix weighted = rule.weights.asDiagonal() * law.recurrence(top).table(rule.nodes);
      Bumps nodes{{0}, rule.nodes, bumps.lengths.segment(static_cast<Index>(k), 1), {}};
      Vector squares = Vector::Zero(top + 1);
      for (std::size_t width = 0; width < tables.size(); ++width) {
        nodes.weights = {};
        nodes.weights[width] = 1;
        tables[width][input] =
            dense::product(bump_values(nodes, bumps.centres.col(static_cast<Index>(k))), weighted);
        squares += bumps.weights[width] * tables[width][input].colwise().squaredNorm();
      }
      ratios[input] = squares.tail(top) / squares[0];
    }
  }

  std::array<std::vector<Matrix>, 3> tables;
  std::vector<Vector> ratios;  // Of each degree's mean square to the constant's.
};

// (terms, centres)
Matrix coefficients_of(const Bumps& bumps, Integrals integrals, const IndexSet& terms) {
  Matrix sums = Matrix::Zero(bumps.size(), terms.size());
  Eigen::ArrayXd product(bumps.size());
  for (std::size_t width = 0; width < integrals.tables.size(); ++width) {
    std::vector<Matrix>& tables = integrals.tables[width];
    Eigen::ArrayXd mean = Eigen::ArrayXd::Constant(bumps.size(), bumps.weights[width]);
    for (const Index input : bumps.coordinates) {
      const Eigen::ArrayXd own = tables[input].col(0);
      mean *= own;
      tables[input].array().colwise() /= own;
    }
    for (Index j = 0; j < terms.size(); ++j) {
      product = mean;
      for (const Factor factor : terms[j]) {
        if (tables[factor.input].size() == 0)
          product.setZero();
        else
          product *= tables[factor.input].col(factor.degree).array();
      }
      sums.col(j).array() += product;
    }
  }
  return sums.transpose();
}

}  // namespace

// Gauss nodes are far apart in the bulk of an unbounded law, so that gets even steps in its score.
Rule fine_rule(const Law& law) {
  const Range support = law.support();
  Rule rule;
  if (law.atoms() > 0 || std::isfinite(support.highest - support.lowest)) {
    const bool own_rule = law.atoms() > 0 && law.atoms() <= 72;
    rule = quadrature::gauss(law, own_rule ? 72 : std::min(72, law.shape().known_steps()));
  } else {
    const Eigen::ArrayXd scores = Eigen::ArrayXd::LinSpaced(121, -8, 8);
    rule = {scores.unaryExpr([&](double z) { return law.from_score(z); }),
            (-scores.square() / 2).exp()};
    rule.weights /= rule.weights.sum();
  }
  law.shape().standardise_all({rule.nodes.data(), rule.nodes.size()});
  return rule;
}

Expansion::Expansion(const Basis& given) : basis_(given), of_bumps_(given.size(), 0) {
  constexpr Index more_terms = 600;
  if (given.bumps().empty()) return;
  const Inputs& inputs = given.inputs();
  std::vector<Basis> bases{{inputs, given.terms()}};
  std::vector<Integrals> integrals;
  for (const Bumps& bumps : given.bumps()) {
    IndexSet leading(inputs.size());
    append_ranked(leading,
                  integrals.emplace_back(inputs, bumps, given.terms().top_degrees()).ratios,
                  {1, more_terms, 1e-12});
    bases.emplace_back(inputs, std::move(leading));
  }
  basis_ = BasisUnion(bases).basis;

  of_bumps_.resize(basis_.size(), given.size() - given.terms().size());
  for (Index k = 0, first = 0; first < of_bumps_.cols(); ++k) {
    const Bumps& bumps = given.bumps()[k];
    of_bumps_.middleCols(first, bumps.size()) =
        coefficients_of(bumps, std::move(integrals[k]), basis_.terms());
    first += bumps.size();
  }
}

// The given terms come first in a union.
Matrix Expansion::operator()(const Matrix& coefficients) const {
  if (of_bumps_.cols() == 0) return coefficients;
  const Index terms = coefficients.rows() - of_bumps_.cols();
  Matrix out = dense::product(of_bumps_, coefficients.bottomRows(of_bumps_.cols()));
  out.topRows(terms) += coefficients.topRows(terms);
  return out;
}

}  // namespace bayeschaos
