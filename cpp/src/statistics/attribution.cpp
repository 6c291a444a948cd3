#include "statistics/attribution.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace bayeschaos {

Attribution::Attribution(const Basis& basis, const Matrix& mean)
    : chances_(Vector::Zero(basis.inputs().size())) {
  Vector energies = Vector::Zero(basis.terms().inputs());
  for (Index j = 1; j < basis.terms().size(); ++j) {
    for (const Factor factor : basis.terms()[j])
      energies[factor.input] += mean.row(j).squaredNorm();
  }
  chances_ = energies.head(chances_.size());
  for (Index k = chances_.size(); k < energies.size(); ++k)
    chances_ +=
        energies[k] * basis.combinations()[k - chances_.size()].weights.normalized().cwiseAbs2();
  chances_ = chances_.cwiseSqrt();
  const double overlooked = chances_.sum() > 0 ? chances_.mean() / 2 : 1;
  for (Index i = 0; i < chances_.size(); ++i)
    chances_[i] += basis.inputs().law(i).atoms() == 1 ? 0 : overlooked;
  std::partial_sum(chances_.begin(), chances_.end(), chances_.begin());
}

Eigen::RowVectorXd Attribution::draw(const Decomposition& decomposition, Random& random) const {
  constexpr int pieces = 8;
  // The more inputs there are, the less likely that a few of them have it all.
  const double unevenness = 16 / static_cast<double>(chances_.size());
  Eigen::RowVectorXd shares = Eigen::RowVectorXd::Zero(decomposition.slots + 1);
  double left = 1;
  for (int piece = 0; piece < pieces; ++piece) {
    const double share =
        piece + 1 == pieces ? left : left * (1 - std::pow(random.uniform(), unevenness));
    left -= share;
    std::vector<Credit> credits{{decomposition.slots}};
    decomposition.credit(draw_inputs(random), credits);
    for (const Credit credit : credits) shares[credit.slot] += credit.weight * share;
  }
  return shares;
}

std::vector<Factor> Attribution::draw_inputs(Random& random) const {
  std::vector<Factor> term;
  for (bool more = true; more; more = random.uniform() < 0.6) {
    const double place = random.uniform() * chances_[chances_.size() - 1];
    term.push_back({static_cast<int>(std::lower_bound(chances_.begin(), chances_.end() - 1, place) -
                                     chances_.begin()),
                    1});
  }
  std::sort(term.begin(), term.end());
  term.erase(std::unique(term.begin(), term.end()), term.end());
  return term;
}

}  // namespace bayeschaos
