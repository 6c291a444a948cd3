// How the fit of one output went.
#include <algorithm>
#include <utility>

#include "kernels/chaos.hpp"
#include "posterior/breaks.hpp"
#include "posterior/model.hpp"

namespace bayeschaos {
namespace {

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

// From the report of its lead. A derived output has no field.
Report mixed_report(const Model& model, Index output, const Field* field, Report report) {
  report.constant = model.is_constant(output);
  report.warp = model.warps()[output];
  report.random = model.is_random(output);
  report.known_noise = 0;
  report.censored = report.directions = 0;
  report.limited = false;
  report.rough.clear();
  report.doubted.clear();
  if (field != nullptr) {
    report.doubted = field->doubted;
    report.latents = field->latents();
    report.timings = field->timings();
  } else {
    for (const Doubt& doubt : model.doubts())
      report.doubted.insert(report.doubted.end(), doubt.rows.begin(), doubt.rows.end());
    std::sort(report.doubted.begin(), report.doubted.end());
    report.failed.clear();
    for (Index row = 0; row < model.problem().y.rows(); ++row) {
      if (std::isnan(model.problem().y(row, output))) report.failed.push_back(row);
    }
  }
  const auto is_doubted = [&](Index row) {
    return std::binary_search(report.doubted.begin(), report.doubted.end(), row);
  };
  report.failed.erase(std::remove_if(report.failed.begin(), report.failed.end(), is_doubted),
                      report.failed.end());
  if (field == nullptr) return report;
  report.too_short = std::exchange(report.failed, {});
  const auto has_value = [&](Index row) {
    return !model.problem().y(row, field->outputs).array().isNaN().all();
  };
  const auto end =
      std::stable_partition(report.too_short.begin(), report.too_short.end(), has_value);
  report.failed.assign(end, report.too_short.end());
  report.too_short.erase(end, report.too_short.end());
  report.distinct_runs += static_cast<Index>(field->doubted.size() + report.too_short.size());
  return report;
}

}  // namespace

Report Model::report(Index output) const {
  if (mixing_) {
    Report report = latent_->report(lead(output));
    if (!is_mixed(output)) return report;
    const Field* field = mixing_->derivation ? nullptr : &mixing_->fields[places_[output].first];
    return mixed_report(*this, output, field, std::move(report));
  }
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
      runs.repeats_disagree && !options.noise.declared(),
      group.state.convergence,
      group.state.scale.warp(place)};
  report.doubted = doubted;
  report.random = runs.random;
  if (runs.sites.size() > 0)
    report.known_noise =
        std::sqrt(runs.sites.known_variance.cwiseProduct(runs.sites.repeats).mean());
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

}  // namespace bayeschaos
