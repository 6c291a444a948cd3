// Laws and bases as records; see bayeschaos/description.hpp.
#pragma once

#include "basis/factors.hpp"
#include "bayeschaos/description.hpp"

namespace bayeschaos {

/// The Stretch to its standard variable.
Record described(const Law& law);
Record described(const Gate& gate);
Record described(const Bumps& bumps);
/// The Axes whose block k holds the degrees up to tops[k] in coordinate used[k].
Record described(const Coordinates& coordinates, const std::vector<Index>& used,
                 const std::vector<int>& tops);
/// The Series with these (basis.size, columns) coefficients; or if null, of each function alone.
Record described(const Basis& basis, const Matrix* coefficients);

}  // namespace bayeschaos
