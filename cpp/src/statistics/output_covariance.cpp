#include "statistics/output_covariance.hpp"

#include <utility>

#include "posterior/spread.hpp"

namespace bayeschaos {
namespace {

// One group's share of the outputs that are wanted.
struct Portion {
  const Group* group;
  std::vector<Index> wanted;  // Their places among those.
  std::vector<Index> own;     // And in the group.
  Shortlist list;
  std::vector<Matrix> shifts;  // Of each member's mean from the reported one: (points, wanted).
};

void add_own(Portion& part, const Rows& x, FeatureCache& cache, const Execution& execution,
             OutputCovariance& out) {
  const Group& group = *part.group;
  const Index size = out.mean.cols();
  const std::vector<Index>& members = part.list.members;
  const Matrix values = out.mean(Eigen::indexing::all, part.wanted);
  const Index own = values.cols();
  // Each point's covariance is a weighted sum of the members' matrices, and the square of its
  // shifts.
  Matrix shared(own * own, members.size());
  Matrix weights(x.size(), members.size());
  for (Index k = 0; k < shared.cols(); ++k) {
    execution.check();
    const Member& member = group.members[members[k]];
    const Matrix loadings = group.error_loadings(member)(Eigen::indexing::all, part.own);
    const PointMoments moments = member.component->predict(x, cache);
    const Matrix root = dense::product(loadings.transpose(), member.scale.root);
    shared.col(k) = dense::product(root, root.transpose()).reshaped();
    weights.col(k) = member.scale.expectation() * part.list.variance_shares[k] * moments.variance;
    part.shifts.emplace_back(Departures(group, member, moments.mean, values, part.own).gaps *
                             std::sqrt(part.list.gap_shares[k]));
  }
  if (own == 1) {
    Vector variances = dense::product(weights, shared.transpose());
    for (const Matrix& shift : part.shifts) variances += shift.cwiseAbs2();
    out.covariance(Eigen::seqN(part.wanted[0], x.size(), size), part.wanted[0]) = variances;
    return;
  }
  const Matrix sums = dense::product(shared, weights.transpose());
  Matrix shifts(own, shared.cols());
  for (Index row = 0; row < x.size(); ++row) {
    for (Index k = 0; k < shifts.cols(); ++k) shifts.col(k) = part.shifts[k].row(row);
    out.covariance.middleRows(row * size, size)(part.wanted, part.wanted) =
        sums.col(row).reshaped(shifts.rows(), shifts.rows()) +
        dense::product(shifts, shifts.transpose());
  }
}

// Between two outputs of a coregional fit, whose members go in pairs.
void add_between(const Portion& a, const Portion& b, const Rows& x, FeatureCache& cache,
                 OutputCovariance& out) {
  const double weight = a.group->state.scale.unit[0] * b.group->state.scale.unit[0] /
                        static_cast<double>(a.shifts.size());
  Vector sum = Vector::Zero(x.size());
  for (std::size_t k = 0; k < a.shifts.size(); ++k) {
    const Index member = a.list.members[k];
    sum += a.shifts[k].cwiseProduct(b.shifts[k]) +
           weight * a.group->members[member].component->covariance_with(
                        *b.group->members[member].component, x, cache);
  }
  for (Index row = 0, size = out.mean.cols(); row < x.size(); ++row)
    out.covariance(row * size + a.wanted[0], b.wanted[0]) =
        out.covariance(row * size + b.wanted[0], a.wanted[0]) = sum[row];
}

}  // namespace

OutputCovariance output_covariance(const Model& model, const std::vector<Index>& outputs,
                                   const PointsRef& x, bool brief, const Execution& execution) {
  const bool joint = model.problem().options.coregional;
  const auto size = static_cast<Index>(outputs.size());
  OutputCovariance out{model.fitted_mean(x, execution)(Eigen::indexing::all, outputs),
                       Points::Zero(x.rows() * size, size)};
  std::vector<Index> places(model.outputs(), -1);
  for (Index k = 0; k < size; ++k) places[outputs[k]] = k;
  std::vector<Portion> parts;
  const Rows points(model.problem().inputs, x);
  FeatureCache cache;
  for (const Group& group : model.groups()) {
    // The outputs of a coregional fit need the same members.
    const Shortlist even =
        evenly_listed(group, brief ? 8 : static_cast<Index>(group.members.size()));
    Portion part{&group, {}, {}, brief && !joint ? group.state.shortlist.value_or(even) : even, {}};
    for (Index k = 0; k < group.size(); ++k) {
      if (places[group.state.outputs[k]] < 0) continue;
      part.wanted.push_back(places[group.state.outputs[k]]);
      part.own.push_back(k);
    }
    if (part.own.empty()) continue;
    add_own(part, points, cache, execution, out);
    if (!joint || group.state.scale.unit[0] == 0) continue;
    for (const Portion& earlier : parts) add_between(part, earlier, points, cache, out);
    parts.push_back(std::move(part));
  }
  return out;
}

}  // namespace bayeschaos
