// The coordinates that a kernel sees.
#pragma once

#include <vector>

#include "basis/coordinates.hpp"
#include "parts/hyperprior.hpp"

namespace bayeschaos {

/// Coordinate k is the standard variable of input k, or a weighted sum of them all. It may be held
/// within limits, and then bent so that it levels off.
struct InputMap {
  /// (inputs, coordinates) Each of length 1; or empty for the inputs themselves.
  Matrix directions = {};
  /// The polynomials of a sum are those of a normal law this wide. Wider ones grow less in the
  /// tails.
  double width = 1;
  /// (coordinates, or empty) As in Combination.
  Vector bends = {};
  std::vector<Range> limits = {};

  Index size(const Inputs& inputs) const {
    return directions.size() > 0 ? directions.cols() : inputs.size();
  }
  bool mixes() const { return directions.size() > 0; }
  bool identity() const { return !mixes() && !(bends.array() > 0).any() && limits.empty(); }
  double bend(Index k) const { return bends.size() > 0 ? bends[k] : 0; }
  Law law(const Inputs& inputs, Index k) const;

  /// The inputs and any combinations; and in `used`, which of those each coordinate is.
  Coordinates coordinates(const Inputs& inputs, std::vector<Index>& used) const;
  /// From terms in its coordinates.
  Basis basis(const Inputs& inputs, const IndexSet& terms) const;

  /// (points, coordinates) At standard variables t.
  struct Values {
    Eigen::ArrayXXd sums;  ///< Before the bend.
    Eigen::ArrayXXd values;
    Eigen::ArrayXXd slopes;  ///< In the sums.
  };
  Values at(const Inputs& inputs, const Matrix& t) const;

  void write(Writer& out) const;
  static InputMap read(Reader& in, const Inputs& inputs);
};

/// In a map's directions, and in the logarithms of its bends.
struct MapGradient {
  Matrix directions;
  Vector log_bends;
};

/// The coordinates are one for each bend that is learned, and then each direction's weights, of
/// which only the ratios count.
struct MapPrior {
  /// Its directions are where the search starts, if they are learned.
  InputMap base = {};
  bool learns_directions = false;
  std::vector<Index> bent = {};

  Index direction_size() const { return learns_directions ? base.directions.size() : 0; }
  Index size() const { return static_cast<Index>(bent.size()) + direction_size(); }
  Vector start() const;
  InputMap decode(const Vector& z) const;
  Vector pull_back(const Vector& z, const MapGradient& by) const;
  /// As in Hyperprior.
  double penalty(const Vector& z, VectorRef by_z) const;
};

}  // namespace bayeschaos
