#include "posterior/model.hpp"

#include <algorithm>
#include <utility>

#include "kernels/chaos.hpp"
#include "posterior/breaks.hpp"
#include "rows/periods.hpp"
#include "support/message.hpp"

namespace bayeschaos {
namespace {

std::vector<FunctionPart> without_warps(std::vector<FunctionPart> parts) {
  for (FunctionPart& part : parts) {
    if (!part.map->scale.warped()) continue;
    OutputMap map = *part.map;
    map.scale.warps.clear();
    part.map = std::make_shared<const OutputMap>(std::move(map));
  }
  return parts;
}

// The inputs in which most draws have fine detail that stands above their white remainder.
std::vector<Index> rough_inputs(const Group& group, Index inputs) {
  Eigen::ArrayXd votes = Eigen::ArrayXd::Zero(inputs);
  for (std::size_t k = 0; k < group.members.size(); ++k) {
    Vector detail = Vector::Zero(inputs);
    double white = 0;
    for (const Piece& piece : group.members[k].component->solution().system().pieces)
      white += piece.size() == 0 ? piece.features.rest : 0;
    for (const auto& kernel : group.state.draws[k].kernels) {
      if (const Vector own = kernel->fine_detail(inputs); own.size() > 0) detail += own;
    }
    votes += (detail.array() > std::max(3e-5, white / 6)).cast<double>();
  }
  std::vector<Index> found;
  for (Index i = 0; i < inputs; ++i) {
    if (votes[i] > 0.6 * static_cast<double>(group.members.size())) found.push_back(i);
  }
  return found;
}

// The directions that the evidence added, and whether most draws level off in some coordinate.
void describe_maps(const GroupState& state, Report& report) {
  std::size_t levelling = 0;
  for (const Parts& parts : state.draws) {
    bool levels = false;
    for (const auto& kernel : parts.kernels) {
      const auto* chaos = dynamic_cast<const ChaosKernel*>(kernel.get());
      if (chaos == nullptr) continue;
      const InputMap& map = chaos->map();
      if (map.width > 1) report.directions = map.directions.cols();
      levels = levels || !map.limits.empty() || (map.bends.array() > 0.4 * map.width).any();
    }
    levelling += levels ? 1 : 0;
  }
  report.limited = 2 * levelling > state.draws.size();
}

}  // namespace

Model::Model(Problem problem, std::vector<Group> groups, std::vector<FunctionPart> mean_parts)
    : problem_(std::move(problem)),
      groups_(std::move(groups)),
      mean_parts_(std::move(mean_parts)),
      mean_function_(mean_parts_),
      fitted_mean_(without_warps(mean_parts_)),
      warps_(outputs()) {
  for (const Group& group : groups_) {
    for (Index k = 0; k < group.size(); ++k)
      warps_[group.state.outputs[k]] = group.state.scale.warp(k);
  }
  if (problem_.wrapped.size() == 0) return;
  const Matrix values = fitted_mean_(
      problem_.inputs.sample(std::clamp<Index>(2'000'000 / outputs(), 100, 2000)), {1});
  centres_ = Vector::NullaryExpr(outputs(), [&](Index k) {
    return warps_[k].periodic ? circular_mean(values.col(k), problem_.output(k).period, 0) : 0;
  });
}

Warp Model::about_mean(Index output, Warp warp) const {
  const double half = problem_.output(output).period / 2;
  if (warp.periodic) warp.bounds = {centres_[output] - half, centres_[output] + half};
  return warp;
}

std::vector<std::vector<Index>> Model::partition() const {
  std::vector<std::vector<Index>> sets;
  sets.reserve(groups_.size());
  for (const Group& group : groups_) sets.push_back(group.state.outputs);
  return sets;
}

std::pair<const Group&, Index> Model::locate(Index output) const {
  for (const Group& group : groups_) {
    const std::vector<Index>& outputs = group.state.outputs;
    const auto place = std::find(outputs.begin(), outputs.end(), output);
    if (place != outputs.end()) return {group, place - outputs.begin()};
  }
  throw std::invalid_argument(text("there is no output ", output, " among ", outputs()));
}

Report Model::report(Index output) const {
  const auto [group, place] = locate(output);
  const FitOptions& options = problem_.options;
  const Matrix& slopes = group.runs.sites.slopes;
  const MergedRuns& runs = group.runs;
  const std::vector<Index>& doubted = group.state.doubted;
  Report report{
      {},
      doubted.empty() ? runs.sites.size() : MergedRuns(problem_, group.state.outputs).sites.size(),
      (!slopes.array().isNaN()).rowwise().any().count(),
      std::count_if(options.observations.begin(), options.observations.end(),
                    [&](const Observation& o) { return o.output == output; }),
      runs.constant[place],
      runs.repeats_disagree && options.noise.kind == Noise::Kind::none,
      group.state.convergence,
      group.state.scale.warp(place)};
  report.doubted = doubted;
  report.censored = static_cast<Index>(group.data->censored.rows.size());
  for (Index row = 0; row < problem_.x.rows(); ++row) {
    if (options.coregional
            ? problem_.y.row(row).array().isNaN().all()
            : runs.site_of_row[row] < 0 && !std::binary_search(doubted.begin(), doubted.end(), row))
      report.failed.push_back(row);
  }
  describe_maps(group.state, report);
  report.breaks = breaks_of(group);
  if (!runs.constant[place] && group.data->rows.values_only() && !group.data->rows.inherited)
    report.rough = rough_inputs(group, problem_.inputs.size());
  for (const Break& found : report.breaks) {
    if (found.probability > 0.5)
      report.rough.insert(report.rough.end(), found.inputs.begin(), found.inputs.end());
  }
  std::sort(report.rough.begin(), report.rough.end());
  report.rough.erase(std::unique(report.rough.begin(), report.rough.end()), report.rough.end());
  return report;
}

Index Model::levels() const {
  const std::optional<Cheaper>& cheaper = problem_.options.cheaper;
  return 1 + (cheaper ? cheaper->posterior.model().levels() : 0);
}

bool Model::orthonormal(const Group& group) const {
  const auto plain = [](const Member& member) {
    return member.component->basis().combinations().empty();
  };
  return !problem_.inputs.dependent() && !group.state.scale.warped() &&
         std::all_of(group.members.begin(), group.members.end(), plain);
}

bool Model::warped() const {
  return std::any_of(groups_.begin(), groups_.end(),
                     [](const Group& group) { return group.state.scale.warped(); });
}

bool Model::has_field() const { return static_cast<Index>(groups_.size()) < outputs(); }

Matrix Model::misses_of_doubted(const Group& group) const {
  const std::vector<Index>& rows = group.state.doubted;
  const Matrix values = mean_function_(Points(problem_.x(rows, Eigen::indexing::all)), {1});
  Matrix misses =
      problem_.y(rows, group.state.outputs) - values(Eigen::indexing::all, group.state.outputs);
  for (Index k = 0; k < group.size(); ++k) {
    const double period = problem_.output(group.state.outputs[k]).period;
    for (double& miss : misses.col(k)) miss = period > 0 ? nearest_turn(miss, 0, period) : miss;
  }
  return misses;
}

const Component* Model::single_gaussian(const Group& group) const {
  constexpr Index dense_terms = 2000;
  const Component& component = *group.members[0].component;
  const bool chosen = problem_.prior_is_given() &&
                      component.rest() <= component.solution().floor() &&
                      component.basis().bumps().empty();
  return chosen && group.members.size() == 1 && component.basis().size() <= dense_terms ? &component
                                                                                        : nullptr;
}

const PartialVariances& Model::input_shares(const Execution& execution) const {
  const std::scoped_lock lock(mutex_);
  if (!input_shares_)
    input_shares_ = draw_shares(*this, each_input(problem_.inputs.size()), execution);
  return *input_shares_;
}

}  // namespace bayeschaos
