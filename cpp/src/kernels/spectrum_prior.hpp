// The default prior of a spectrum, from standard normal coordinates z. docs/mathematics.md gives
// the reasons for its shape.
#pragma once

#include <vector>

#include "basis/spectrum.hpp"
#include "parts/hyperprior.hpp"

namespace bayeschaos {

class SpectrumPrior {
 public:
  struct Shape {
    bool interactions = true;
    /// Whether the function may well be close to linear, as a discrepancy often is.
    bool gentle = false;
    /// The inputs whose terms are contrasts between categories, which are all alike.
    std::vector<Index> unordered = {};
  };

  /// How many leading coordinates are shared by all inputs.
  static const Index shared_size;

  SpectrumPrior(const std::vector<int>& top_degrees, Shape shape);

  /// In the inputs themselves. Categories have all their contrasts, unless their degree is 0.
  static SpectrumPrior of_inputs(const Inputs& inputs, std::vector<int> top_degrees, Shape shape);

  const FactorLayout& layout() const { return layout_; }
  const Shape& shape() const { return shape_; }
  Index size() const { return block(layout_.inputs()); }
  /// Its variances sum to 1.
  Spectrum decode(const Vector& z) const;
  /// The gradient in z, where `spectrum` is decode(z).
  Vector pull_back(const Vector& z, const Spectrum& spectrum,
                   const SpectrumGradient& gradient) const;

  /// As in Hyperprior. Degrees that are new sit at their prior mode.
  Vector start(Start kind) const;
  Vector step_scales() const;
  Vector carry_over(const SpectrumPrior& other, const Vector& z) const;

 private:
  Index block(Index input) const;
  bool is_unordered(Index input) const;

  FactorLayout layout_;
  Shape shape_;
  Vector log_degrees_;
};

}  // namespace bayeschaos
