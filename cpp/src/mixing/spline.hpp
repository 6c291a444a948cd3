// Interpolation by cubic pieces that do not overshoot at a step.
//
// The slope at a node is that of the parabola through it and its neighbours. Each piece limits its
// two slopes so that it is monotone, unless the curvature at both ends shows a smooth extremum.
#pragma once

#include <algorithm>
#include <cmath>

#include "bayeschaos/types.hpp"

namespace bayeschaos {

/// The piece between rising nodes that holds s, or the first or last. The search starts at `piece`.
inline Index piece_of(const Vector& nodes, double s, Index piece) {
  while (piece + 2 < nodes.size() && s > nodes[piece + 1]) ++piece;
  while (piece > 0 && s < nodes[piece]) --piece;
  return piece;
}

class Spline {
 public:
  /// The nodes rise strictly.
  explicit Spline(Vector nodes) : nodes_(std::move(nodes)) {
    const Index pieces = nodes_.size() - 1;
    const Eigen::ArrayXd widths = nodes_.tail(pieces) - nodes_.head(pieces);
    inverses_ = widths.inverse();
    leans_.setZero(nodes_.size());
    for (Index i = 1; i < pieces; ++i) leans_[i] = widths[i - 1] / (widths[i - 1] + widths[i]);
  }

  const Vector& nodes() const { return nodes_; }

  /// (places) Through `y`, which has a value for each node. It is level beyond the ends. Places in
  /// order are found fastest.
  Vector operator()(const double* y, const Vector& places, Vector* slopes = nullptr) const {
    if (slopes != nullptr) slopes->setZero(places.size());
    if (nodes_.size() == 1) return Vector::Constant(places.size(), y[0]);
    Vector values(places.size());
    for (Index k = 0, i = 0; k < places.size(); ++k) {
      i = piece_of(nodes_, places[k], i);
      const double along = (places[k] - nodes_[i]) * inverses_[i];
      const double u = std::clamp(along, 0.0, 1.0);
      const double chord = (y[i + 1] - y[i]) * inverses_[i];
      const auto [left, right] = excesses(y, i, chord);
      const double bulge = left * (1 - u) - right * u;
      values[k] = y[i] + u * (nodes_[i + 1] - nodes_[i]) * (chord + (1 - u) * bulge);
      if (slopes != nullptr && u == along)
        (*slopes)[k] = chord + (1 - 2 * u) * bulge - u * (1 - u) * (left + right);
    }
    return values;
  }

 private:
  // Of the slopes at the two ends of piece i over its chord.
  std::pair<double, double> excesses(const double* y, Index i, double chord) const {
    const bool last = i + 2 == nodes_.size();
    double left = i == 0 ? 0 : (1 - leans_[i]) * ((y[i] - y[i - 1]) * inverses_[i - 1] - chord);
    double right = last ? 0 : leans_[i + 1] * ((y[i + 2] - y[i + 1]) * inverses_[i + 1] - chord);
    const double room = left * right < 0 ? 2 * std::min(std::abs(left), std::abs(right)) : 0;
    if (i == 0) left = -right;
    if (last) right = -left;
    const double low = std::min(-chord, 2 * chord) - room;
    const double high = std::max(-chord, 2 * chord) + room;
    return {std::clamp(left, low, high), std::clamp(right, low, high)};
  }

  Vector nodes_;
  Vector inverses_;  // Of the pieces' widths.
  Vector leans_;     // The weight of the later chord in a node's slope.
};

}  // namespace bayeschaos
