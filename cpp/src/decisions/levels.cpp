#include "decisions/levels.hpp"

#include <algorithm>
#include <utility>

#include "laws/shape.hpp"
#include "posterior/embedding.hpp"
#include "posterior/inherit.hpp"
#include "support/message.hpp"

namespace bayeschaos {

CheaperLevel::CheaperLevel(const Posterior& posterior, Index output, Matrix weights, double scale,
                           Seed seed, const Execution& execution)
    : process_(posterior, output, {256, 800, 1e-2}, seed, execution),
      taken_(posterior.inputs()),
      weights_(std::move(weights)),
      scale_(scale) {
  if (process_.noise == 0) taken_.add(posterior.x(), 0.1);
}

Points CheaperLevel::own_points(const Points& x) const {
  Points own = dense::product(x, weights_);
  for (Index i = 0; i < own.cols(); ++i) {
    const Range range = process_.mean.basis.inputs().law(i).shape().admitted();
    own.col(i) = own.col(i).cwiseMax(range.lowest).cwiseMin(range.highest);
  }
  return own;
}

Vector CheaperLevel::variances(const Points& x) const {
  const Points own = own_points(x);
  const Eigen::ArrayXd shared = dense::row_squares(process_.at(own).features);
  return scale_ * scale_ * shared * shared / (shared + process_.unshared() + 1e-300) *
         taken_.log_novelty(own).array().exp();
}

void CheaperLevel::plan(const Points& x) {
  const Points own = own_points(x);
  Conditioning(process_.at(own).features.transpose(), process_.unshared())
      .apply(process_.errors.root);
  taken_.add(own, 0.1);
}

std::vector<CheaperLevel> cheaper_levels(const Posterior& posterior, Index output, Seed seed,
                                         const Execution& execution) {
  std::vector<CheaperLevel> levels;
  Matrix weights = Matrix::Identity(posterior.inputs().size(), posterior.inputs().size());
  double scale = 1;

  for (const Posterior* above = &posterior;;) {
    const Problem& problem = above->model().problem();
    if (!problem.options.cheaper) break;
    require(!above->model().is_mixed(output) && inherits(problem, output),
            "the level of a run is chosen for a whole field, and not for one of its outputs");
    const Group& group = above->model().locate(output).first;
    double sum = 0;
    for (const Member& member : group.members)
      sum += group.state.scale.unit[0] * member.component->factor();
    scale *= sum / static_cast<double>(group.members.size());

    above = &problem.options.cheaper->posterior;
    output = matching_output(problem, *above, output);
    weights = dense::product(
        weights,
        Embedding(problem.inputs, above->inputs(), problem.options.cheaper->subspace).weights());
    // An output with no warp inherits on the cheaper one's own scale, not on that of its warp.
    if (!group.state.scale.curved()) scale *= above->model().typical_slope(output);
    levels.emplace_back(*above, output, weights, scale, seed, execution);
  }
  std::reverse(levels.begin(), levels.end());
  return levels;
}

}  // namespace bayeschaos
