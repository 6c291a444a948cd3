// The part of an output that is its own: a function of mean zero, under the default spectrum or a
// chosen covariance, in the inputs or along a ridge.
#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "bayeschaos/beliefs.hpp"
#include "fusion/facts.hpp"

namespace bayeschaos {

struct SourceGradient {
  SpectrumGradient spectrum;
  Vector log_lengths;
  Vector log_periods;
  Matrix directions;
};

/// The covariance of some functionals, without the constant term's. It refers to them.
class SourceCovariance {
 public:
  virtual ~SourceCovariance() = default;

  /// Both triangles. The other calls are about the last one.
  virtual Matrix evaluate(const Spectrum& spectrum, const Fused& fused) = 0;
  /// The variance of what lies past the top degrees.
  virtual double beyond() const { return 0; }
  /// Of sum(adjoint * covariance) + by_beyond * beyond().
  virtual SourceGradient gradient(const Spectrum& spectrum, const Fused& fused, Matrix adjoint,
                                  double by_beyond) = 0;
};

/// The terms that get coefficients of their own.
struct Listing {
  Block block;
  double dropped;  ///< The variance of the others.
};

struct Source {
  Inputs inputs;
  std::optional<Smoothness> smoothness;
  std::optional<Ridge> ridge;
  std::optional<IndexSet> terms;

  /// The inputs or the directions.
  Index size() const { return ridge ? ridge->size() : inputs.size(); }
  const Law& law(Index coordinate) const;
  bool learns_directions() const { return ridge && ridge->learned > 0; }
  Coordinates coordinates(const Fused& fused) const;
  /// Those of them that it has terms in.
  std::vector<Index> used() const;
  /// From terms in the used coordinates.
  Basis basis(const IndexSet& own_terms, const Fused& fused) const;

  std::unique_ptr<SourceCovariance> covariance(const Functional* first, Index count,
                                               const Execution& execution) const;
  /// About `count` terms at most, of variances above `least`.
  Listing listing(const Spectrum& spectrum, const Fused& fused, Index count, double least) const;
  /// (functionals) The variance of each for the terms that the listing drops. `rows` are those of
  /// its block, and `facts` holds the functionals.
  Vector dropped_variances(const Spectrum& spectrum, const Fused& fused, const Listing& listing,
                           const Facts& facts, const Matrix& rows) const;
};

}  // namespace bayeschaos
