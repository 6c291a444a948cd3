// Mixing for related outputs. They form a chain, best known first, and each is its own kernels plus
// the shared kernels of every earlier one times a loading.
#pragma once

#include <vector>

#include "parts/hyperprior.hpp"

namespace bayeschaos {

/// The coordinates are the loadings themselves.
class LoadingsPrior final : public Hyperprior {
 public:
  explicit LoadingsPrior(Index earlier) : earlier_(earlier) {}

  Index size() const override { return earlier_; }
  Vector start(Start /*kind*/) const override { return Vector::Constant(earlier_, 0.1); }
  Vector step_scales() const override { return Vector::Zero(earlier_); }
  void decode(const Vector& z, double /*variance*/, const DrawNumber* /*number*/,
              Parts& parts) const override {
    parts.loadings = z;
  }

 private:
  Index earlier_;
};

/// The rows of several outputs, one after another.
struct Chained {
  explicit Chained(const std::vector<const Rows*>& each) {
    for (const Rows* rows : each) {
      starts.push_back(starts.back() + rows->size());
      for (Rows& earlier : onwards) earlier.append(*rows);
      onwards.push_back(*rows);
    }
  }

  Index outputs() const { return static_cast<Index>(onwards.size()); }
  Index size() const { return starts.back(); }
  Index size(Index q) const { return starts[q + 1] - starts[q]; }

  /// (outputs) Of each output on the shared kernels of output c, given each one's Parts::loadings.
  Vector loadings_on(Index c, const std::vector<Vector>& loadings) const {
    return Vector::NullaryExpr(outputs(), [&](Index q) {
      return q > c ? loadings[q][c] : q == c ? 1.0 : 0.0;
    });
  }
  /// The same for each row, from those of output c on.
  Vector by_row(Index c, const Vector& by_output) const {
    Vector out(size() - starts[c]);
    for (Index q = c; q < outputs(); ++q)
      out.segment(starts[q] - starts[c], size(q)).setConstant(by_output[q]);
    return out;
  }

  std::vector<Index> starts{0};
  /// For each output, its rows and all later ones.
  std::vector<Rows> onwards;
};

}  // namespace bayeschaos
