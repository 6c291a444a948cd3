#include "posterior/member_draws.hpp"

#include <algorithm>
#include <cmath>

namespace bayeschaos {

// A draw needs an independent error for each column. Consecutive draws reuse all but one of them,
// each for another column, which leaves every draw exact.
MemberDraws::MemberDraws(const Member& member, Index count, Random& random)
    : root_(member.scale.root),
      mean_(member.mean().transpose()),
      errors_(member.component->draw_errors(count + root_.cols() - 1, random)),
      factors_(Vector::Ones(count)) {
  if (member.scale.freedom == 0) return;
  for (double& factor : factors_) factor = 1 / std::sqrt(random.chi_squared(member.scale.freedom));
}

Matrix MemberDraws::error(Index k) const {
  if (root_.size() == 1) return factors_[k] * root_(0, 0) * errors_.col(k).transpose();
  return dense::product(scale_root(k), errors_.middleCols(k, root_.cols()).transpose());
}

}  // namespace bayeschaos
