// Golub and Welsch: the nodes are the eigenvalues of the Jacobi matrix, and each weight is the
// square of its eigenvector's first entry.
#include <cmath>
#include <utility>

#include "bayeschaos/recurrence.hpp"
#include "support/dense.hpp"

namespace bayeschaos {
namespace {

// A dense solver gets small entries right only to the rounding of the large ones. Factoring from
// both ends, and meeting where the vector is largest, gives each entry as a product of ratios.
// Returns the weight, and a Rayleigh correction to the node.
std::pair<double, double> twisted_weight(const Vector& a, const Vector& b, double node) {
  const Index size = a.size();
  const auto safe = [](double pivot) { return std::abs(pivot) < 1e-150 ? 1e-150 : pivot; };
  Vector down(size);
  Vector up(size);
  for (Index k = 0; k < size; ++k) {
    down[k] = safe(a[k] - node - (k > 0 ? b[k - 1] * b[k - 1] / down[k - 1] : 0));
    const Index j = size - 1 - k;
    up[j] = safe(a[j] - node - (k > 0 ? b[j] * b[j] / up[j + 1] : 0));
  }
  const Vector defects = (down + up - a).array() + node;
  Index twist = 0;
  defects.cwiseAbs().minCoeff(&twist);
  Vector entries = Vector::Ones(size);
  for (Index k = twist - 1; k >= 0; --k) entries[k] = -b[k] / down[k] * entries[k + 1];
  for (Index k = twist + 1; k < size; ++k) entries[k] = -b[k - 1] / up[k] * entries[k - 1];
  return {entries[0] * entries[0] / entries.squaredNorm(), defects[twist] / entries.squaredNorm()};
}

}  // namespace

Rule Recurrence::gauss() const {
  Rule rule{dense::tridiagonal_eigenvalues(a, b.head(degree() - 1)), Vector(degree())};
  for (Index k = 0; k < degree(); ++k) {
    rule.nodes[k] += twisted_weight(a, b, rule.nodes[k]).second;
    rule.weights[k] = twisted_weight(a, b, rule.nodes[k]).first;
  }
  if ((a.array() == 0).all()) {
    rule.nodes = (rule.nodes - rule.nodes.reverse()).eval() / 2;
    rule.weights = (rule.weights + rule.weights.reverse()).eval() / 2;
  }
  rule.weights /= rule.weights.sum();
  return rule;
}

}  // namespace bayeschaos
