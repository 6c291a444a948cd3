// Rows and spectra that the tests of kernels and of the solver share.
#pragma once

#include "kernels/spectrum_prior.hpp"
#include "rows/rows.hpp"
#include "support.hpp"

namespace bayeschaos::testing {

inline Spectrum some_spectrum(const std::vector<int>& tops = {3, 2, 1, 2}) {
  const SpectrumPrior prior(tops, {});
  return prior.decode(normals(prior.size(), 1));
}

/// Values; from `depth` 1 with slopes too, and from 2 with sums of higher derivatives and averages.
inline Rows some_rows(int depth, Index points = 7) {
  Rows rows(mixed_inputs(), mixed_inputs().sample(points));
  for (Index k = 0; k < 2 * points && depth > 0; ++k) rows.add_slope(k / 2, (k + k / 4) % 4);
  if (depth < 2) return rows;
  const Vector x = rows.x.row(1);
  rows.add(Functional::derivative(x, {0, 0}) + -2 * Functional::derivative(x, {1, 2}));
  rows.add(Functional::integral(Vector{{0, 2, 1, 1}}, Vector{{1, 2, 3, 1}}));
  return rows;
}

}  // namespace bayeschaos::testing
