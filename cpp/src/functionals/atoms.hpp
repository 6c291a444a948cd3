// Functionals, broken into atoms: products of one action on each coordinate that is in use.
#pragma once

#include <utility>
#include <vector>

#include "basis/factors.hpp"
#include "bayeschaos/functional.hpp"

namespace bayeschaos {

/// The same functional, with each average that does not split into one for each input replaced by a
/// quadrature rule: those over correlated inputs, and over the inputs that `entangled` marks.
Functional separable(const Inputs& inputs, const Functional& functional,
                     const std::vector<bool>& entangled);
/// (inputs) Whether a combination has any weight on each.
std::vector<bool> entangled_inputs(const Coordinates& coordinates);

class Atoms {
 public:
  /// The functionals must be separable. Only the coordinates that are `used` get actions, and a
  /// derivative in any other is zero.
  Atoms(Coordinates coordinates, std::vector<Index> used, const Functional* first, Index count);

  Index size() const { return static_cast<Index>(weights_.size()); }
  Index functionals() const { return static_cast<Index>(starts_.size()) - 1; }

  /// (atoms, layout.size) Each atom's responses, in a layout of the used coordinates, after
  /// differentiating `more` times more.
  Matrix table(const FactorLayout& layout, int more = 0) const;
  /// (atoms, used) The responses to the constant: 0 for a derivative, and otherwise 1.
  Matrix constants() const;

  /// (functionals, columns) The weighted sums of rows, one for each atom.
  Matrix gather(const Matrix& by_atom) const;
  /// The same along both sides of a symmetric matrix.
  Matrix gather_both(Matrix between_atoms) const;
  /// Its transpose: (atoms, atoms) from (functionals, functionals).
  Matrix scatter_both(Matrix between_functionals) const;

  /// (inputs, combinations) A gradient in the weights of combinations of standard variables, which
  /// must be all the used coordinates. It comes from those in each atom's place, (atoms, used), and
  /// in the logarithm of its weight.
  Matrix direction_gradient(const Matrix& by_place, const Vector& by_log_weight) const;

 private:
  using Links = std::vector<std::pair<Index, Index>>;  // The chain rule's (input, combination).
  struct Draft {
    std::vector<Action> actions;  // For every coordinate.
    double weight;
    Links links;
  };

  void add(const Functional::Part& part);
  Matrix scatter(const Matrix& by_functional) const;
  void weigh_both(Matrix& square) const;
  std::vector<Draft> through_combinations(const Functional::Part& part, const Vector& x,
                                          const Vector& t) const;
  const Action& action(Index atom, std::size_t k) const {
    return actions_[atom * used_.size() + k];
  }

  Coordinates coordinates_;
  std::vector<Index> used_;
  std::vector<bool> is_used_;
  std::vector<Index> starts_{0};
  std::vector<Action> actions_;
  std::vector<double> weights_;
  bool one_each_ = true;  // Whether every functional is one atom.
  // Only with combinations.
  std::vector<Vector> standard_;
  std::vector<Links> links_;
};

/// (functionals, terms) Each functional of each term.
Matrix design_of(const Basis& basis, const std::vector<Functional>& functionals,
                 const Execution& execution);

}  // namespace bayeschaos
