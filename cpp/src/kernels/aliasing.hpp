// What a structured design cannot show.
//
// If an input takes L values, as on a grid, degrees of L and above look like lower ones. If no run
// changes two inputs at once, interactions look like main effects. Such terms are kept out of the
// learning, where they would be used to explain any coincidence. Afterwards each draw gives them an
// uncertain share of the variance, since they are not ruled out: at -1, 0 and 1 a cubic is a line.
#pragma once

#include <vector>

#include "basis/spectrum.hpp"
#include "parts/hyperprior.hpp"

namespace bayeschaos {

class Aliasing {
 public:
  Aliasing(Inputs inputs, const Points& x);

  bool one_at_a_time() const { return one_at_a_time_; }
  /// Whether some input is held to a few values.
  bool any_few() const;
  /// Whether one is held to fewer than its law has.
  bool hides_terms() const;
  /// These degrees, lowered to what the laws have and the runs can show.
  std::vector<int> allowed(std::vector<int> degrees) const;
  /// Whether these degrees can pass through any values of each input.
  bool saturated(const std::vector<int>& degrees) const;

  /// To a spectrum that sums to 1: interactions, and if the basis is free, degrees.
  void add_unseen(Spectrum& spectrum, bool free_basis, const DrawNumber& number) const;

 private:
  // `doubt` is a standard normal value that is common to all inputs: the output may simply be of
  // low degree, or additive.
  void add_unseen_degrees(Spectrum& spectrum, double doubt, Random& random) const;
  static void add_unseen_interactions(Spectrum& spectrum, double doubt);

  Inputs inputs_;
  std::vector<int> counts_;  // 0 for an input that is not held to a few values.
  bool one_at_a_time_;
};

}  // namespace bayeschaos
