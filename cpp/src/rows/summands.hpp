// Functionals, broken into summands: products of one action on each coordinate that is in use.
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

/// A sparse matrix G that sums summands into rows.
struct Gather {
  struct Entry {
    Index row;
    Index summand;
    double weight;
  };

  /// m G', for m with a column for each summand.
  Matrix columns(const Matrix& m) const;
  /// G m G', for a symmetric m.
  Matrix both(const Matrix& m) const { return columns(columns(m).transpose()); }
  Gather transposed() const;

  Index rows = 0;
  Index summands = 0;
  std::vector<Entry> entries;
};

class Summands {
 public:
  /// The functionals must be separable. Only the coordinates that are `used` get actions, and a
  /// derivative in any other is zero.
  Summands(Coordinates coordinates, std::vector<Index> used,
           const std::vector<Functional>& functionals);

  Index size() const { return gather_.summands; }

  /// (summands, layout.size) Each summand's responses, in a layout of the used coordinates.
  Matrix table(const FactorLayout& layout) const;
  /// (summands, used) The responses to the constant: 0 for a derivative, and otherwise 1.
  Matrix constants() const;

  /// (summands, bumps) Each summand's responses to these. Every coordinate must be in use.
  Matrix of_bumps(const Bumps& bumps) const;
  const Gather& gather() const { return gather_; }

 private:
  struct Draft {
    std::vector<Action> actions;  // For every coordinate.
    double weight;
  };

  void add(const Functional::Part& part);

  std::vector<Draft> through_combinations(const Functional::Part& part, const Vector& x,
                                          const Vector& t) const;
  const Action& action(Index summand, std::size_t k) const {
    return actions_[summand * used_.size() + k];
  }

  Coordinates coordinates_;
  std::vector<Index> used_;
  std::vector<bool> is_used_;
  std::vector<Action> actions_;
  Gather gather_;
};

/// (functionals, basis.size) Each functional of each of its functions.
Matrix design_of(const Basis& basis, const std::vector<Functional>& functionals,
                 const Execution& execution);

}  // namespace bayeschaos
