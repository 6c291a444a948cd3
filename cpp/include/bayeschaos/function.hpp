// One function from the inputs to every output: the posterior mean, or a draw.
#pragma once

#include <memory>
#include <vector>

#include "bayeschaos/basis.hpp"

namespace bayeschaos {

struct FunctionPart;

class Function {
 public:
  explicit Function(std::vector<FunctionPart> parts);

  const Inputs& inputs() const;
  Index outputs() const { return outputs_; }

  /// (points, outputs)
  Matrix operator()(const PointsRef& x, const Execution& execution = {}) const;
  /// (points, outputs * inputs) In physical units, output after output.
  Points gradient(const PointsRef& x, const Execution& execution = {}) const;
  /// One output's polynomial. A draw also has a rough part, which stands for the remainder.
  Polynomial polynomial(Index output = 0) const;

 private:
  std::shared_ptr<const std::vector<FunctionPart>> parts_;
  Index outputs_ = 0;
};

}  // namespace bayeschaos
