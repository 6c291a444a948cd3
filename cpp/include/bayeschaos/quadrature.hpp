// Quadrature rules for one law, and grids for several inputs. Nodes are in physical units, and
// weights sum to 1. A rule is exact for polynomials in its law's standard variable (see law.hpp).
#pragma once

#include <memory>
#include <vector>

#include "bayeschaos/basis.hpp"

namespace bayeschaos::quadrature {

enum class Family : std::uint8_t {
  gauss,            ///< Exact to degree 2n - 1.
  lobatto,          ///< Holds both bounds, and is exact to degree 2n - 3. Bounded laws only.
  clenshaw_curtis,  ///< Chebyshev's extrema; nested at 2^k + 1 nodes. Bounded laws only.
  leja,             ///< Weighted Leja: nested at every size, for any law.
};

/// A law of `size` atoms or fewer is its own rule. Throws std::invalid_argument if the law has no
/// such rule, or none so large.
Rule rule(const Law& law, Family family, int size);
inline Rule gauss(const Law& law, int size) { return rule(law, Family::gauss, size); }

/// A sum of tensor rules, with equal nodes merged. For dependent inputs it is a rule in their
/// independent normal scores.
class Grid {
 public:
  /// Larger grids are refused before they are built.
  static constexpr Index max_nodes = 2'000'000;
  static constexpr Index max_values = 50'000'000;

  static Grid tensor(const Inputs& inputs, const std::vector<int>& sizes,
                     Family family = Family::gauss);
  /// Smolyak's, over the levels k with sum(k[i] / importance[i]) <= level, the largest importance
  /// being 1. Level k has k + 1 Gauss nodes, 2k + 1 Lobatto or Leja nodes, or 2^k + 1 of
  /// Clenshaw and Curtis; level 0 has one.
  static Grid sparse(const Inputs& inputs, int level, Family family = Family::leja,
                     const Vector& importance = {});

  /// (nodes, inputs)
  const Points& nodes() const;
  /// Those of a sparse grid may be negative.
  const Vector& weights() const;

  /// The sparse pseudospectral projection of values at the nodes. Each tensor rule gives only the
  /// terms that it resolves, so every polynomial of the resulting basis comes back exactly.
  Polynomial project(const Vector& values) const;
  /// The rows of `count` nodes that suit least squares in these terms, by QR with pivoting.
  std::vector<Index> subsample(const IndexSet& terms, Index count) const;

 private:
  struct Plan;
  explicit Grid(std::shared_ptr<const Plan> plan) : plan_(std::move(plan)) {}

  std::shared_ptr<const Plan> plan_;
};

}  // namespace bayeschaos::quadrature
