#include "posterior/embedding.hpp"

#include <utility>

#include "basis/ranking.hpp"
#include "support/dense.hpp"
#include "support/message.hpp"

namespace bayeschaos {

Embedding::Embedding(Inputs ours, Inputs theirs, const Matrix& subspace)
    : ours_(std::move(ours)),
      theirs_(std::move(theirs)),
      weights_(subspace),
      twins_(theirs_.size(), -1) {
  if (subspace.size() == 0) {
    weights_ = Matrix::NullaryExpr(ours_.size(), theirs_.size(), [&](Index i, Index k) {
      return ours_.name(i) == theirs_.name(k) ? 1.0 : 0.0;
    });
  }
  const Matrix values = dense::product(ours_.sample(2000), weights_);
  std::vector<bool> taken(ours_.size());
  for (Index k = 0; k < theirs_.size(); ++k) {
    const Law& law = theirs_.law(k);
    // It does not vary with an input that was fixed.
    if (law.atoms() == 1) continue;
    Index input = 0;
    require(weights_.col(k).cwiseAbs().maxCoeff(&input) > 0,
            "the cheaper simulator has the input '", theirs_.name(k),
            "', and this one has not; add it, as a fixed value if need be, or give a subspace");
    if (weights_.col(k) == Vector::Unit(ours_.size(), input) && ours_.law(input) == law &&
        !taken[input]) {
      twins_[k] = input;
      taken[input] = true;
      continue;
    }
    require(law.definition().categories == ours_.law(input).definition().categories,
            "the cheaper simulator's input '", theirs_.name(k), "' is ", law.description(),
            "; give it the same categories as here, in the same order");
    const Index outside =
        values.col(k).unaryExpr([&](double value) { return !law.admits(value); }).count();
    require(outside <= values.rows() / 200, "the cheaper simulator's or the prior's input '",
            theirs_.name(k), "' is ", law.description(),
            ", but here the laws or the runs go past that; fit it over that range");
  }
}

// A sum of their standard variables is one of ours only if the inputs are the same.
bool Embedding::carries(const Basis& basis) const {
  for (const Combination& combination : basis.combinations()) {
    for (Index k = 0; k < theirs_.size() && combination.standard; ++k) {
      if (twins_[k] < 0 && theirs_.law(k).atoms() != 1 && combination.weights[k] != 0) return false;
    }
  }
  return true;
}

Basis Embedding::of(const Basis& basis) const {
  std::vector<int> tops = basis.terms().top_degrees();
  for (const Bumps& bumps : basis.bumps()) {
    for (const Index k : bumps.coordinates) tops[k] = 1;
  }
  std::vector<Index> targets = twins_;
  std::vector<Combination> combinations;
  const auto add = [&](Combination combination) {
    combinations.push_back(std::move(combination));
    return ours_.size() + static_cast<Index>(combinations.size()) - 1;
  };
  for (Index k = 0; k < theirs_.size(); ++k) {
    if (twins_[k] < 0 && tops[k] > 0) targets[k] = add({theirs_.law(k), weights_.col(k), false});
  }
  for (const Combination& combination : basis.combinations()) {
    // The standard variable of a fixed input is 0.
    Vector weights = combination.weights;
    for (Index k = 0; k < theirs_.size(); ++k) {
      if (theirs_.law(k).atoms() != 1 || weights[k] == 0) continue;
      require(combination.standard, "the cheaper simulator's subspace takes in '", theirs_.name(k),
              "', which is fixed; leave that input out of it");
      weights[k] = 0;
    }
    Combination own = combination;
    own.weights = weights_ * weights;
    if (std::optional<Gate>& gate = own.gate) {
      gate->weights = weights_ * gate->weights;
      if (gate->curvature.size() > 0)
        gate->curvature =
            dense::product(dense::product(weights_, gate->curvature), weights_.transpose());
    }
    targets.push_back(add(std::move(own)));
  }
  const Index size = ours_.size() + static_cast<Index>(combinations.size());
  std::vector<Bumps> all = basis.bumps();
  for (Bumps& bumps : all) {
    for (Index& k : bumps.coordinates) k = targets[k];
  }
  return {ours_, renumbered(basis.terms(), targets, size), std::move(combinations), std::move(all)};
}

}  // namespace bayeschaos
