// One function from the inputs to every output: the posterior mean, or a draw.
#pragma once

#include <memory>
#include <vector>

#include "bayeschaos/basis.hpp"

namespace bayeschaos {

struct FunctionPart;
struct Mixing;

class Function {
 public:
  explicit Function(std::vector<FunctionPart> parts);

  /// With its outputs taken as latent functions, and mixed.
  Function mixed(std::shared_ptr<const Mixing> mixing, double deviate = 0) const;

  const Inputs& inputs() const;
  Index outputs() const;

  /// (points, outputs)
  Matrix operator()(const PointsRef& x, const Execution& execution = {}) const;
  /// (points, outputs * inputs) In physical units, output after output.
  Points gradient(const PointsRef& x, const Execution& execution = {}) const;
  /// One output's polynomial. A draw also has a rough part, which stands for the remainder. For an
  /// output of a field it is the nearest polynomial, which may be less accurate.
  Polynomial polynomial(Index output = 0) const;

 private:
  Matrix latent_values(const PointsRef& x, const Execution& execution) const;
  Points latent_gradient(const PointsRef& x, const Execution& execution) const;

  std::shared_ptr<const std::vector<FunctionPart>> parts_;
  Index outputs_ = 0;  // Of the parts.
  std::shared_ptr<const Mixing> mixing_;
  double deviate_ = 0;
};

}  // namespace bayeschaos
