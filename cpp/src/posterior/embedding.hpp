// A cheaper simulator's inputs, as inputs of a costlier one or as combinations of them.
#pragma once

#include <vector>

#include "bayeschaos/basis.hpp"

namespace bayeschaos {

class Embedding {
 public:
  /// See Cheaper::subspace. Throws std::invalid_argument if one of `theirs` has no match, or would
  /// be asked for values that its law does not have.
  Embedding(Inputs ours, Inputs theirs, const Matrix& subspace);

  /// (ours, theirs)
  const Matrix& weights() const { return weights_; }
  /// Their inputs at a point of ours, apart from those that are fixed.
  Vector theirs_at(const Vector& x) const { return weights_.transpose() * x; }
  /// Whether `of` can take this basis.
  bool carries(const Basis& basis) const;
  /// The same functions, of our inputs.
  Basis of(const Basis& basis) const;

 private:
  Inputs ours_;
  Inputs theirs_;
  Matrix weights_;
  /// For each of theirs, the input of ours that it is, with the same law; or else -1.
  std::vector<Index> twins_;
};

}  // namespace bayeschaos
