// From the values of latent functions at a point to the outputs there.
#pragma once

#include <functional>

#include "mixing/field.hpp"

namespace bayeschaos {

struct Mixing {
  Index outputs() const { return derivation ? derived : mixed(); }
  /// The outputs before any derivation.
  Index mixed() const;
  /// How many points to mix at a time.
  Index block() const;

  /// (points, outputs) From (points, latents). See Field for `deviate`.
  Matrix operator()(const Matrix& latent, double deviate = 0) const;
  /// For independent errors in the latent functions, and with the fields' rest if asked.
  Spread spread(const Matrix& latent, const Matrix& std, bool with_rest) const;
  /// With these outputs alone, in this order.
  Mixing only(const std::vector<Index>& wanted) const;
  /// With a function of (points, outputs) applied, which gives (points, count).
  Mixing then(const std::function<Matrix(const Matrix&)>& function, Index count) const;
  /// Passes those of so many outputs that are in no field, as the first latent functions, and puts
  /// the fields' after them. False if an output is in two fields.
  bool pass_others(Index outputs);
  /// Whether an output depends on this latent function.
  bool uses(Index latent) const;

  /// Output passed[k] is latent function passed_from[k] itself.
  std::vector<Index> passed;
  std::vector<Index> passed_from;
  std::vector<Field> fields;
  /// If not empty, it takes all of those to the `derived` outputs that are reported.
  std::function<Matrix(const Matrix&)> derivation;
  Index derived = 0;
  /// Whether the derivation of an average differs from the average of derivations.
  bool curved = false;
};

}  // namespace bayeschaos
