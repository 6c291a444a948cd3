#include "posterior/borrowing.hpp"

#include "support/order.hpp"

namespace bayeschaos {
namespace {

constexpr double least_correlation = 0.85;
// An output's own draws were learned from the runs that they are checked on, and so look better.
constexpr double allowance = 1.7;
constexpr std::size_t most_relatives = 5;

// Plain runs of one output, with a scale that each member finds for itself.
bool can_share(const Problem& problem, const Group& group) {
  const std::vector<Parts>& draws = group.state.draws;
  return group.size() == 1 && !problem.is_latent(group.state.outputs[0]) &&
         !group.runs.constant[0] && group.runs.sites.size() >= 8 &&
         group.data->censored.rows.empty() && draws.size() >= 12 &&
         std::all_of(draws.begin(), draws.end(), [](const Parts& parts) { return parts.relative; });
}

// Over the runs that both have.
double correlation(const Group& a, const Group& b) {
  std::vector<Index> ours;
  std::vector<Index> theirs;
  for (std::size_t row = 0; row < a.runs.site_of_row.size(); ++row) {
    if (a.runs.site_of_row[row] < 0 || b.runs.site_of_row[row] < 0) continue;
    ours.push_back(a.runs.site_of_row[row]);
    theirs.push_back(b.runs.site_of_row[row]);
  }
  if (ours.size() < 8 || a.runs.learns_noise != b.runs.learns_noise) return 0;
  Vector u = a.seen.values(ours, 0);
  Vector v = b.seen.values(theirs, 0);
  u.array() -= u.mean();
  v.array() -= v.mean();
  return std::abs(u.normalized().dot(v.normalized()));
}

// Of the mixture's mean, on the group's scale.
double left_out_error(const Group& group) {
  Vector sum = Vector::Zero(group.runs.sites.size());
  for (const Member& member : group.members) {
    const Dual dual = member.component->dual(natural_order(sum.size()));
    sum += dual.weights.rightCols(1).cwiseQuotient(dual.precision);
  }
  return sum.norm() / static_cast<double>(group.members.size());
}

// Appends some of a lender's draws. The output keeps its own warps.
void append_draws(const GroupState& lender, const GroupState& owner, Index count,
                  std::vector<Parts>& draws) {
  for (const Index k : thin(static_cast<Index>(lender.draws.size()), count)) {
    const Parts& own = owner.draws[draws.size() % owner.draws.size()];
    draws.emplace_back(lender.draws[k]).scale =
        &lender == &owner ? lender.draws[k].scale : own.scale;
  }
}

}  // namespace

void borrow_among(const Problem& problem, const Inheritance& inheritance,
                  std::vector<Group>& groups, const Execution& execution) {
  if (!problem.may_share() || !problem.may_warp()) return;
  const auto size = static_cast<Index>(groups.size());
  std::vector<std::pair<Index, GroupState>> pooled;
  for (Index g = 0; g < size; ++g) {
    const Group& group = groups[g];
    if (!can_share(problem, group)) continue;
    const Vector likeness = Vector::NullaryExpr(size, [&](Index k) {
      return k != g && can_share(problem, groups[k]) ? correlation(group, groups[k]) : 0;
    });
    if (likeness.maxCoeff() < least_correlation) continue;
    const double own_error = left_out_error(group);
    std::vector<Index> lenders = falling_order(likeness);
    lenders.resize(std::min(lenders.size(), most_relatives));
    const auto is_unfit = [&](Index k) {
      if (likeness[k] < least_correlation) return true;
      GroupState trial = group.state;
      trial.draws.clear();
      append_draws(groups[k].state, group.state, 8, trial.draws);
      return !(left_out_error(condition(problem, {trial}, inheritance, execution)[0]) <
               allowance * own_error);
    };
    lenders.erase(std::remove_if(lenders.begin(), lenders.end(), is_unfit), lenders.end());
    if (lenders.empty()) continue;
    GroupState& state = pooled.emplace_back(g, group.state).second;
    const auto each = static_cast<Index>(state.draws.size() / (lenders.size() + 2));
    const auto own =
        static_cast<Index>(state.draws.size()) - each * static_cast<Index>(lenders.size());
    state.draws.clear();
    append_draws(group.state, group.state, own, state.draws);
    for (const Index k : lenders) append_draws(groups[k].state, group.state, each, state.draws);
  }
  for (auto& [g, state] : pooled)
    groups[g] = std::move(condition(problem, {std::move(state)}, inheritance, execution)[0]);
}

}  // namespace bayeschaos
