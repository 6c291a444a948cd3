#include "posterior/spread.hpp"

#include "support/order.hpp"
#include "support/parallel.hpp"

namespace bayeschaos {
namespace {

// From 0 within the range to 1 at a twentieth of its width beyond it.
Eigen::ArrayXd share_beyond(Range range, const Eigen::ArrayXd& values) {
  return ((values - range.highest).max(range.lowest - values) * 20 / (range.highest - range.lowest))
      .max(0.0)
      .min(1.0);
}

// At some rows, moves the means this share of the way to those of the listed members.
void blend_in(const Group& group, const Shortlist& list, const Points& x, const Matrix& values,
              const std::vector<Index>& rows, const Eigen::ArrayXd& shares,
              const Execution& execution, MixtureSpread& spread) {
  const std::vector<Index> places = natural_order(group.size());
  const auto all = Eigen::indexing::all;
  parallel_ranges(static_cast<Index>(rows.size()), 192, execution, [&](Index first, Index count) {
    const auto some = Eigen::ArrayX<Index>::Map(rows.data() + first, count);
    const Rows points(group.data->rows.inputs, x(some, all));
    const Matrix own_values = values(some, all);
    Eigen::ArrayXXd variances = Eigen::ArrayXXd::Zero(count, group.size());
    Eigen::ArrayXXd gaps = variances;
    Eigen::ArrayXXd stds = variances;
    FeatureCache cache;
    for (Index k = 0; k < list.variance_shares.size(); ++k) {
      const MemberSpread own(group, group.members[list.members[k]], points, own_values, places,
                             cache);
      variances += list.variance_shares[k] * own.variances;
      gaps += list.gap_shares[k] * own.gaps;
      stds += list.std_shares[k] * own.variances.sqrt();
    }
    const Eigen::ArrayXd share = shares(some);
    const auto blend = [&](Eigen::ArrayXXd& mean, const Eigen::ArrayXXd& own) {
      mean(some, all) =
          Eigen::ArrayXXd(mean(some, all)).colwise() * (1 - share) + own.colwise() * share;
    };
    blend(spread.variances, variances);
    blend(spread.gaps, gaps);
    blend(spread.stds, stds);
  });
}

}  // namespace

MemberSpread::MemberSpread(const Group& group, const Member& member, const Rows& points,
                           const Matrix& values, const std::vector<Index>& places,
                           FeatureCache& cache) {
  const Eigen::RowVectorXd inverse_units = group.state.scale.safe_unit()(places).cwiseInverse();
  const PointMoments moments = member.component->predict(points, cache);
  const Departures departures(group, member, moments.mean, values, places);
  const Vector scales = member.scale.expectation() *
                        member.scale.squares(member.map->loadings(Eigen::indexing::all, places) *
                                             inverse_units.asDiagonal());
  variances = departures.slopes.square() * moments.variance.lazyProduct(scales.transpose()).array();
  gaps = (departures.gaps.rowwise() * inverse_units.array()).square();
}

MixtureSpread::MixtureSpread(const Group& group, const Points& x, const Matrix& values,
                             const Execution& execution)
    : variances(Eigen::ArrayXXd::Zero(x.rows(), group.size())), gaps(variances), stds(variances) {
  std::vector<Index> rows = natural_order(x.rows());
  Eigen::ArrayXd shares = Eigen::ArrayXd::Ones(x.rows());
  if (const std::optional<Shortlist>& few = group.state.shortlist) {
    blend_in(group, *few, x, values, rows, shares, execution, *this);
    const Index place = first_varying(group);
    shares = share_beyond(few->values, values.col(place))
                 .max(share_beyond(few->log_variances,
                                   (variances.col(place) + gaps.col(place) + 1e-300).log()));
    rows.erase(
        std::remove_if(rows.begin(), rows.end(), [&](Index row) { return shares[row] == 0; }),
        rows.end());
  }
  blend_in(group, evenly_listed(group, static_cast<Index>(group.members.size())), x, values, rows,
           shares, execution, *this);
}

Shortlist evenly_listed(const Group& group, Index count) {
  std::vector<Index> members = thin(static_cast<Index>(group.members.size()), count);
  count = static_cast<Index>(members.size());
  const Vector shares = Vector::Constant(count, 1 / static_cast<double>(count));
  return {std::move(members), shares, shares, shares};
}

Index first_varying(const Group& group) {
  const std::vector<bool>& constant = group.runs.constant;
  return (std::find(constant.begin(), constant.end(), false) - constant.begin()) % group.size();
}

double scale_evenness(const Group& group) {
  const double freedom = group.members[0].scale.freedom;
  return freedom > 0 ? std::exp(-0.5 / freedom) : 1;
}

}  // namespace bayeschaos
