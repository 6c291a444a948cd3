#include "statistics/output_covariance.hpp"

#include <utility>

namespace bayeschaos {
namespace {

// One group's share of the outputs that are wanted.
struct Part {
  const Group* group;
  std::vector<Index> wanted;  // Their places among those.
  std::vector<Index> own;     // And in the group.
  std::vector<Index> members;
  std::vector<Matrix> shifts;  // Of each member's mean from the reported one: (points, wanted).
};

void add_own(Part& part, const PointsRef& x, Spikes spikes, RowCache& cache,
             const Execution& execution, OutputCovariance& out) {
  const Group& group = *part.group;
  const Index size = out.mean.cols();
  const auto count = static_cast<double>(part.members.size());
  const Matrix loadings = group.map->loadings(Eigen::indexing::all, part.own);
  const Matrix centre =
      out.mean(Eigen::indexing::all, part.wanted).rowwise() - group.map->offset(part.own);
  // Each point's covariance is a weighted sum of the members' matrices, and the square of its
  // shifts.
  Matrix shared(loadings.cols() * loadings.cols(), part.members.size());
  Matrix weights(part.members.size(), x.rows());
  for (Index k = 0; k < shared.cols(); ++k) {
    execution.check();
    const Member& whole = group.members[part.members[k]];
    const Member member = spikes == Spikes::kept ? whole : whole.without_spikes();
    const PointMoments moments = member.component->predict(x, cache);
    const Matrix root = dense::product(loadings.transpose(), member.scale.root);
    shared.col(k) = dense::product(root, root.transpose()).reshaped();
    weights.row(k) = member.scale.expectation() / count * moments.variance;
    part.shifts.emplace_back((dense::product(moments.mean, loadings) - centre) / std::sqrt(count));
  }
  const Matrix sums = dense::product(shared, weights);
  Matrix shifts(loadings.cols(), shared.cols());
  for (Index row = 0; row < x.rows(); ++row) {
    for (Index k = 0; k < shifts.cols(); ++k) shifts.col(k) = part.shifts[k].row(row);
    out.covariance.middleRows(row * size, size)(part.wanted, part.wanted) =
        sums.col(row).reshaped(shifts.rows(), shifts.rows()) +
        dense::product(shifts, shifts.transpose());
  }
}

// Between two outputs of a coregional fit, whose members go in pairs.
void add_between(const Part& a, const Part& b, const PointsRef& x, RowCache& cache,
                 OutputCovariance& out) {
  const double weight =
      a.group->state.unit[0] * b.group->state.unit[0] / static_cast<double>(a.members.size());
  Vector sum = Vector::Zero(x.rows());
  for (std::size_t k = 0; k < a.members.size(); ++k) {
    const Index member = a.members[k];
    sum += a.shifts[k].cwiseProduct(b.shifts[k]) +
           weight * a.group->members[member].component->covariance_with(
                        *b.group->members[member].component, x, cache);
  }
  for (Index row = 0, size = out.mean.cols(); row < x.rows(); ++row)
    out.covariance(row * size + a.wanted[0], b.wanted[0]) =
        out.covariance(row * size + b.wanted[0], a.wanted[0]) = sum[row];
}

}  // namespace

OutputCovariance output_covariance(const Model& model, const std::vector<Index>& outputs,
                                   const PointsRef& x, Index members, Spikes spikes,
                                   const Execution& execution) {
  const auto size = static_cast<Index>(outputs.size());
  OutputCovariance out{model.fitted_mean(x, execution)(Eigen::indexing::all, outputs),
                       Points::Zero(x.rows() * size, size)};
  std::vector<Index> places(model.outputs(), -1);
  for (Index k = 0; k < size; ++k) places[outputs[k]] = k;
  std::vector<Part> parts;
  RowCache cache;
  for (const Group& group : model.groups()) {
    Part part{&group, {}, {}, thin(static_cast<Index>(group.members.size()), members), {}};
    for (Index k = 0; k < group.state.unit.size(); ++k) {
      if (places[group.state.outputs[k]] < 0) continue;
      part.wanted.push_back(places[group.state.outputs[k]]);
      part.own.push_back(k);
    }
    if (part.own.empty()) continue;
    add_own(part, x, spikes, cache, execution, out);
    if (!model.study().options.coregional || !group.state.fused()) continue;
    for (const Part& earlier : parts) add_between(part, earlier, x, cache, out);
    parts.push_back(std::move(part));
  }
  return out;
}

}  // namespace bayeschaos
