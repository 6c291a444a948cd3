#include "posterior/point_draws.hpp"

#include <algorithm>

#include "basis/union.hpp"
#include "support/order.hpp"

namespace bayeschaos {

GroupDraws::GroupDraws(const Group& group, const Member& member, const Points& x, Random& random,
                       const Scatter* scatter)
    : member_(member),
      x_(x),
      draws_(member, draws_a_set, random),
      basis_(member.component->basis()),
      kept_(natural_order(basis_.size())) {
  if (member.columns() == 1 && member.component->rest() != 0) prune();
  if (scatter != nullptr && group.runs.random) scatter_.emplace(*scatter, group, member, *this, x);
}

void GroupDraws::prune() {
  Matrix coefficients(basis_.size(), draws_a_set);
  for (Index k = 0; k < draws_a_set; ++k)
    coefficients.col(k) = draws_.coefficients(k).transpose() / std::sqrt(draws_a_set);
  const Matrix errors =
      coefficients.colwise() - Vector(draws_.mean().transpose() / std::sqrt(draws_a_set));
  const Pruned pruned(basis_, coefficients, 0.03 * mean_square(basis_, errors));
  std::tie(basis_, kept_, dropped_) = std::tie(pruned.basis, pruned.kept, pruned.dropped);
}

// A batch has as many draws as keep its values small.
Matrix GroupDraws::values(Index k) {
  const Index columns = member_.columns();
  const Index batch = std::clamp<Index>(128 / columns, 1, draws_a_set);
  if (const Index first = k - k % batch; first != first_) {
    first_ = first;
    const Index count = std::min(batch, draws_a_set - first);
    Matrix coefficients(basis_.size(), count * columns);
    for (Index j = 0; j < count; ++j)
      coefficients.middleCols(j * columns, columns) =
          draws_.coefficients(first + j)(Eigen::indexing::all, kept_).transpose();
    sums_ = basis_.evaluate(coefficients, x_, {1});
  }
  return map().mix(sums_.middleCols((k - first_) * columns, columns));
}

Matrix GroupDraws::values(Index k, const Matrix& design) const {
  return map().mix(dense::product(
      design, Matrix(draws_.coefficients(k)(Eigen::indexing::all, kept_)).transpose()));
}

Eigen::RowVectorXd GroupDraws::scale_variances(Index k) const {
  return dense::product(draws_.scale_root(k).transpose(), map().loadings).colwise().squaredNorm();
}

void GroupDraws::to_physical(Index k, const OutputScale& scale, const Matrix& scores,
                             Random& random, Matrix& values) const {
  if (scatter_ && scores.size() > 0)
    scatter_->to_runs(*this, k, scale, scores, random, values);
  else
    scale.to_physical(values);
}

Matrix GroupDraws::remainder_root(Index k) const {
  Matrix root = std::sqrt(member_.component->rest()) * draws_.scale_root(k).transpose();
  if (dropped_ > 0) root(0, 0) = std::sqrt(root(0, 0) * root(0, 0) + dropped_);
  return dense::product(root, map().loadings);
}

MixedDraws::MixedDraws(const Model& latent, const Mixing& mixing, const Points& x, Index set,
                       Index sets, Random& random, const RemainderShape& shape,
                       const Scatter* scatter)
    : mixing_(mixing),
      latent_(Matrix::Zero(x.rows(), latent.outputs())),
      deviates_(random.normals(draws_a_set, 1)),
      for_scatter_(scatter != nullptr ? random.seed() : 0, Stream::remainder) {
  // The outputs of a coregional fit take the same random numbers, and so the same joint draws.
  const Random joint(random.seed(), Stream::statistics);
  for (const Group& group : latent.groups()) {
    const std::vector<Index>& outputs = group.state.outputs;
    if (std::none_of(outputs.begin(), outputs.end(), [&](Index k) { return mixing.uses(k); }))
      continue;
    const Member& member = group.members[set * static_cast<Index>(group.members.size()) / sets];
    Random own = joint;
    groups_.emplace_back(group, member, x, latent.problem().options.coregional ? own : random,
                         scatter);
    for (auto column : remainders_.emplace_back(x.rows(), member.columns()).colwise())
      column = shape ? shape(x.rows(), random) : Vector(random.normals(x.rows(), 1));
  }
}

Matrix MixedDraws::values(Index k, double remainder, const Matrix& scores) {
  for (std::size_t g = 0; g < groups_.size(); ++g) {
    Matrix own = groups_[g].values(k);
    if (remainder != 0)
      own += remainder * dense::product(remainders_[g], groups_[g].remainder_root(k));
    groups_[g].to_physical(k, groups_[g].map().scale, scores, for_scatter_, own);
    latent_(Eigen::indexing::all, groups_[g].map().outputs) = own;
  }
  return mixing_(latent_, deviates_[k]);
}

}  // namespace bayeschaos
