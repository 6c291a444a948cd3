// A quick prediction of each run from the others, by which the forms of a field are compared.
//
// It is a Gaussian process with nothing to learn: each latent function takes the best of a few
// lengths and noises.
#pragma once

#include <vector>

#include "bayeschaos/types.hpp"

namespace bayeschaos {

class Screen {
 public:
  /// `t` has the runs' inputs. `telling` has functions of them that show which inputs matter, for
  /// the first runs. Any later ones are only predicted.
  Screen(const Matrix& t, const Matrix& telling);

  /// (runs, latents) Each run's values as the others predict them, from those of the first runs.
  Matrix left_out(const Matrix& latent) const;

 private:
  std::vector<Matrix> misses_;  // Each takes values to their leave-one-out residuals.
};

}  // namespace bayeschaos
