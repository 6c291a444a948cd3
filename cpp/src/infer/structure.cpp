#include "infer/structure.hpp"

#include <algorithm>
#include <utility>

#include "kernels/gated.hpp"

namespace bayeschaos {

bool Slot::gated() const { return dynamic_cast<const GatedPrior*>(prior.get()) != nullptr; }

GroupStructure GroupStructure::on(std::shared_ptr<const Training> other,
                                  const std::optional<WarpFamily>& warp) const {
  GroupStructure out(std::move(other), warp, flipped);
  const auto weighted = [](const Slot& slot) { return slot.weighted(); };
  out.slots.erase(std::remove_if(out.slots.begin(), out.slots.end(), weighted), out.slots.end());
  for (auto slot = slots.rbegin(); slot != slots.rend(); ++slot) {
    if (slot->role == Role::shared) out.set(*slot);
  }
  for (const Slot& slot : slots) {
    if (slot.role == Role::remainder || slot.role == Role::loadings) out.set(slot);
  }
  return out;
}

const Slot* GroupStructure::find(const std::string& name) const {
  const auto found =
      std::find_if(slots.begin(), slots.end(), [&](const Slot& slot) { return slot.name == name; });
  return found == slots.end() ? nullptr : &*found;
}

void GroupStructure::set(Slot slot) {
  if (const Slot* old = find(slot.name))
    slots[old - slots.data()] = std::move(slot);
  else
    slots.insert(slot.role == Role::shared ? slots.begin() : slots.end(), std::move(slot));
}

void GroupStructure::remove(const std::string& name) {
  if (const Slot* old = find(name)) slots.erase(slots.begin() + (old - slots.data()));
}

Structure::Layout Structure::layout() const {
  Layout out;
  for (const GroupStructure& group : groups) {
    std::vector<Place>& places = out.places.emplace_back();
    for (const Slot& slot : group.slots)
      places.push_back(
          {slot.weight.std > 0 ? out.weights++ : -1, 0, slot.prior ? slot.prior->size() : 0});
  }
  out.size = out.weights;
  for (std::vector<Place>& places : out.places) {
    for (Place& place : places) place.first = std::exchange(out.size, out.size + place.size);
  }
  return out;
}

Structure::Place Structure::place(std::size_t group, const std::string& name) const {
  return layout().places[group][groups[group].find(name) - groups[group].slots.data()];
}

Vector Structure::start(Start kind) const {
  const Layout all = layout();
  Vector z(all.size);
  for (std::size_t q = 0; q < groups.size(); ++q) {
    for (std::size_t k = 0; k < groups[q].slots.size(); ++k) {
      const Slot& slot = groups[q].slots[k];
      const Place place = all.places[q][k];
      if (place.weight >= 0)
        z[place.weight] = kind == Start::rough ? slot.weight.rough_start : slot.weight.smooth_start;
      if (slot.prior) z.segment(place.first, place.size) = slot.prior->start(kind);
    }
  }
  return z;
}

Vector Structure::carry_over(const Structure& other, const Vector& z) const {
  const Layout ours = layout();
  const Layout theirs = other.layout();
  Vector carried = start(Start::smooth);
  for (std::size_t q = 0; q < groups.size(); ++q) {
    for (std::size_t k = 0; k < groups[q].slots.size(); ++k) {
      const Slot& slot = groups[q].slots[k];
      const Slot* old = other.groups[q].find(slot.name);
      if (old == nullptr) continue;
      const Place to = ours.places[q][k];
      const Place from = theirs.places[q][old - other.groups[q].slots.data()];
      if (to.weight >= 0 && from.weight >= 0) carried[to.weight] = z[from.weight];
      if (slot.prior)
        carried.segment(to.first, to.size) =
            slot.prior->carry_over(*old->prior, z.segment(from.first, from.size));
    }
  }
  return carried;
}

Vector Structure::variances(const Layout& layout, std::size_t group, const Vector& z) const {
  const std::vector<Slot>& slots = groups[group].slots;
  Vector out(slots.size());
  double amplitude = 1;
  double total = 0;
  for (Index k = 0; k < out.size(); ++k) {
    const Index weight = layout.places[group][k].weight;
    out[k] = weight >= 0 ? slots[k].weight.at(z[weight]) : std::exp(slots[k].weight.mean);
    if (slots[k].role == Role::amplitude) amplitude = out[k];
    if (slots[k].weighted()) total += out[k];
  }
  for (Index k = 0; k < out.size(); ++k) {
    if (slots[k].weighted()) out[k] *= amplitude / total;
  }
  return out;
}

std::vector<Parts> Structure::decode(const Vector& z, const DrawNumber* number) const {
  const Layout all = layout();
  std::vector<Parts> parts(groups.size());
  for (std::size_t q = 0; q < groups.size(); ++q) {
    parts[q].relative = groups[q].relative;
    const Vector sizes = variances(all, q, z);
    for (Index k = 0; k < sizes.size(); ++k) {
      const Place place = all.places[q][k];
      if (const auto& prior = groups[q].slots[k].prior)
        prior->decode(z.segment(place.first, place.size), sizes[k], number, parts[q]);
    }
  }
  return parts;
}

Index Structure::rows() const {
  Index count = 0;
  for (const GroupStructure& group : groups) count += group.data->rows.size();
  return count;
}

double Structure::cost() const {
  const auto count = static_cast<double>(rows());
  double parts = 0;
  double each = 0;
  for (const GroupStructure& group : groups) {
    parts += static_cast<double>(group.data->rows.parts());
    for (const Slot& slot : group.slots) each += slot.prior ? slot.prior->cost() : 0;
  }
  const auto columns = static_cast<double>(groups[0].data->seen.values.cols());
  if (each > 0) return count * count * (count / 2 + 1.5 * columns) + parts * parts * each;
  const std::optional<IndexSet>& basis = groups[0].training->subject.problem.options.terms;
  const auto terms = static_cast<double>(basis ? basis->size() : 30);
  const double side = std::min(count, terms);
  return count * terms * (side + 100 + 4 * columns) + side * side * side / 3;
}

double Structure::charge() const {
  double sum = 0;
  for (const GroupStructure& group : groups) {
    sum += group.training->charge + (group.flipped ? 8 : 0);
    for (const Slot& slot : group.slots) sum += slot.charge;
  }
  return sum;
}

}  // namespace bayeschaos
