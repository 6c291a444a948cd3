#include "posterior/cheaper_fields.hpp"

#include <unordered_map>

#include "fields/division.hpp"
#include "mixing/interpolation.hpp"
#include "support/message.hpp"

namespace bayeschaos {
namespace {

// The cheaper model's series of that name, if it lies at other positions.
const Series* moved_series(const Series& ours, const Problem& cheaper) {
  for (const Series& theirs : cheaper.options.series) {
    if (theirs.name != ours.name || std::min(ours.positions.cols(), theirs.positions.cols()) == 0)
      continue;
    require(ours.positions.cols() == theirs.positions.cols(), "the positions of '", ours.name,
            "' have other dimensions in the cheaper simulator");
    if (ours.positions.rows() != theirs.positions.rows() || ours.positions != theirs.positions)
      return &theirs;
  }
  return nullptr;
}

std::optional<Field> field_at(const Mixing& mixing, const Series& theirs, const Series& ours) {
  for (const Field& field : mixing.fields) {
    std::vector<Index> places = field.outputs;
    for (Index& place : places) place -= theirs.first;
    if (places[0] < 0 || places[0] >= theirs.positions.rows()) continue;
    const std::vector<Index> outputs = segment_of(ours).outputs;
    std::vector<Index> order = outputs;
    for (Index& place : order) place -= ours.first;
    Field moved = Interpolation(theirs.positions(places, Eigen::indexing::all),
                                ours.positions(order, Eigen::indexing::all))(field);
    moved.outputs = outputs;
    const Index steps = std::max<Index>(moved.positions.size() - 1, 0);
    if ((moved.positions.tail(steps).array() > moved.positions.head(steps).array()).all())
      return moved;
  }
  return std::nullopt;
}

std::optional<Mixing> matched(const Problem& problem, const Problem& cheaper,
                              const Mixing& theirs) {
  std::vector<Field> moved;
  std::vector<bool> taken(problem.y.cols());
  for (const Series& series : problem.options.series) {
    const Series* other = moved_series(series, cheaper);
    if (other == nullptr) continue;
    std::optional<Field> field = field_at(theirs, *other, series);
    if (!field) return std::nullopt;
    if (field->size() < series.positions.rows()) return std::nullopt;
    std::fill_n(taken.begin() + series.first, series.positions.rows(), true);
    moved.push_back(std::move(*field));
  }
  std::unordered_map<std::string, Index> named;
  for (Index k = 0; k < cheaper.y.cols(); ++k) named.emplace(cheaper.options.labels.outputs[k], k);
  std::vector<Index> ours;
  std::vector<Index> wanted;
  for (Index k = 0; k < problem.y.cols(); ++k) {
    if (taken[k]) continue;
    const auto found = named.find(problem.options.labels.outputs[k]);
    if (found == named.end()) return std::nullopt;
    ours.push_back(k);
    wanted.push_back(found->second);
    named.erase(found);
  }
  Mixing mixing = theirs.only(wanted);
  for (Index& output : mixing.passed) output = ours[output];
  for (Field& field : mixing.fields) {
    for (Index& output : field.outputs) output = ours[output];
  }
  mixing.fields.insert(mixing.fields.end(), moved.begin(), moved.end());
  return mixing;
}

}  // namespace

std::optional<Mixing> cheaper_mixing(const Problem& problem) {
  const FitOptions& options = problem.options;
  if (!options.cheaper) return std::nullopt;
  const Model& below = options.cheaper->posterior.model();
  require(!below.is_view(),
          "a cheaper simulator is given as its whole fit, and not as a part of "
          "one or a quantity derived from it");
  const bool plain_runs = options.noise.kind != Noise::Kind::known && !options.smoothness &&
                          !options.ridge && !options.coregional && !options.terms &&
                          options.gradients.size() == 0 && options.observations.empty();
  std::optional<Mixing> mixing;
  if (plain_runs && below.mixing() != nullptr && options.cheaper->discrepancy &&
      !options.cheaper->scale)
    mixing = matched(problem, below.problem(), *below.mixing());
  const auto suits = [&](const Field& field) {
    return field.size() >= Segment::shortest && field.takes(problem.y);
  };
  if (mixing && !mixing->fields.empty() &&
      std::all_of(mixing->fields.begin(), mixing->fields.end(), suits))
    return mixing;
  for (const Series& series : options.series)
    require(moved_series(series, below.problem()) == nullptr,
            "with these options or runs, each output of '", series.name,
            "' learns from the cheaper simulator's alone, so both need the same positions");
  return std::nullopt;
}

}  // namespace bayeschaos
