#include "infer/offers.hpp"

#include "kernels/kinds.hpp"

namespace bayeschaos {
namespace {

// The groups of `structure` that take this kind's offer, which is added to each.
std::vector<std::size_t> take_offer(Structure& structure, const KernelKind& kind) {
  std::vector<std::size_t> joined;
  for (std::size_t q = 0; q < structure.groups.size() && kind.offer != nullptr; ++q) {
    GroupStructure& group = structure.groups[q];
    if (group.training->equation_degree > 0 || hides_something(group) ||
        group.find("white") == nullptr)
      continue;
    Rows rows = group.data->rows;
    for (std::size_t later = q + 1; later < structure.groups.size(); ++later)
      rows.append(structure.groups[later].data->rows);
    const std::optional<Offer> offer = kind.offer(rows, group.training->subject.rows());
    if (!offer) continue;
    group.slots.push_back({kind.tag, Role::shared, offer->prior, offer->weight});
    joined.push_back(q);
  }
  return joined;
}

}  // namespace

void add_offers(Candidate& best, const Learner& learner) {
  Structure both = best.structure;
  std::vector<std::pair<std::size_t, const char*>> added;
  for (const KernelKind& kind : kernel_kinds()) {
    for (const std::size_t q : take_offer(both, kind)) added.emplace_back(q, kind.tag);
  }
  if (added.empty()) return;
  // They are tried as small parts, and as the leading ones.
  const auto fitted = [&](const Structure& trial) {
    const Vector small = trial.carry_over(best.structure, best.point());
    Vector leading = restarted(trial, small, Start::smooth);
    for (const auto& [q, tag] : added)
      leading[trial.place(q, tag).weight] = trial.groups[q].find(tag)->weight.rough_start;
    return Candidate(trial, {small, leading}, learner);
  };
  Structure smooth = both;
  for (const auto& [q, tag] : added) smooth.groups[q].remove("white");
  Candidate found = fitted(smooth);
  if (!(found.energy() < best.energy() + 2)) keep_better(found, fitted(both), -1);
  best = std::move(found);
}

}  // namespace bayeschaos
