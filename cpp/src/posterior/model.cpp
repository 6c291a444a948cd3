#include "posterior/model.hpp"

#include <algorithm>
#include <utility>

#include "support/message.hpp"

namespace bayeschaos {
namespace {

std::vector<FunctionPart> without_warps(std::vector<FunctionPart> parts) {
  for (FunctionPart& part : parts) {
    if (part.map->warp.identity()) continue;
    part.map = std::make_shared<const OutputMap>(
        OutputMap{part.map->outputs, part.map->offset, part.map->loadings});
  }
  return parts;
}

// (coordinates) The variance in each one's high degrees, unless those fall geometrically.
Vector slow_tails(const Spectrum& spectrum) {
  const Vector masses = spectrum.masses();
  const Vector shares =
      spectrum.main + spectrum.interaction *
                          interaction_mass_with_each(masses).cwiseQuotient(masses.cwiseMax(1e-300));
  return Vector::NullaryExpr(masses.size(), [&](Index i) {
    const auto own = spectrum.factor.segment(spectrum.layout.first(i), spectrum.layout.top(i));
    if (own.size() < 14) return 0.0;
    const Index first = std::min<Index>(12, own.size() - 5);
    const double tail = own.tail(own.size() - first + 1).sum();
    return own.tail(own.size() - first - 2).sum() > 0.15 * tail ? shares[i] * tail : 0.0;
  });
}

std::vector<Index> rough_inputs(const GroupState& state, Index inputs) {
  Vector votes = Vector::Zero(inputs);
  for (const Hyperparameters& hyper : state.draws) {
    if (hyper.spectrum.layout.inputs() != inputs || hyper.fused) return {};
    Vector tails = slow_tails(hyper.spectrum);
    if (hyper.ridge) {
      const Eigen::ArrayXXd squares = hyper.ridge->directions.cwiseAbs2();
      tails += (squares > 0.1).cast<double>().matrix() * slow_tails(hyper.ridge->spectrum);
    }
    votes += (tails.array() > std::max(3e-5, hyper.remainder / 6)).cast<double>().matrix();
  }
  std::vector<Index> found;
  for (Index i = 0; i < inputs; ++i) {
    if (votes[i] > 0.6 * static_cast<double>(state.draws.size())) found.push_back(i);
  }
  return found;
}

}  // namespace

Model::Model(Study study, std::vector<Group> groups, std::vector<FunctionPart> mean_parts)
    : study_(std::move(study)),
      groups_(std::move(groups)),
      mean_parts_(std::move(mean_parts)),
      mean_function_(mean_parts_),
      fitted_mean_(without_warps(mean_parts_)) {}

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
  const FitOptions& options = study_.options;
  const Matrix& slopes = group.runs.sites.slopes;
  Report report{{},
                group.sites.size(),
                (!slopes.array().isNaN()).rowwise().any().count(),
                std::count_if(options.observations.begin(), options.observations.end(),
                              [&](const Observation& o) { return o.output == output; }),
                group.runs.constant[place],
                group.runs.repeats_disagree && options.noise.kind == Noise::Kind::none,
                group.state.convergence,
                group.state.warp,
                group.state.directions()};
  for (Index row = 0; row < study_.x.rows(); ++row) {
    if (options.coregional ? study_.y.row(row).array().isNaN().all()
                           : group.runs.site_of_row[row] < 0)
      report.failed.push_back(row);
    if (group.state.doubts(group.runs.site_of_row[row])) report.doubted.push_back(row);
  }
  report.limited = !group.state.draws[0].limits.empty();
  if (!group.runs.constant[place]) report.rough = rough_inputs(group.state, study_.inputs.size());
  return report;
}

Index Model::levels() const {
  const std::optional<Cheaper>& cheaper = study_.options.cheaper;
  return 1 + (cheaper ? cheaper->posterior.model().levels() : 0);
}

bool Model::orthonormal(const Group& group) const {
  return !study_.inputs.dependent() && group.state.warp.identity() &&
         group.members[0].component->basis().combinations().empty();
}

bool Model::warped() const {
  return std::any_of(groups_.begin(), groups_.end(),
                     [](const Group& group) { return !group.state.warp.identity(); });
}

bool Model::transformed() const {
  return warped() || std::any_of(groups_.begin(), groups_.end(),
                                 [](const Group& group) { return group.state.combines(); });
}

std::shared_ptr<const Model> Model::untransformed(const Execution& execution) const {
  const std::scoped_lock lock(mutex_);
  if (!untransformed_) {
    Study study = study_;
    study.options.transform = false;
    untransformed_ = build_model(std::move(study), nullptr, execution, 0);
  }
  return untransformed_;
}

const Component* Model::single_gaussian(const Group& group) const {
  constexpr Index dense_terms = 2000;
  const std::optional<Cheaper>& cheaper = study_.options.cheaper;
  const Component& component = *group.members[0].component;
  const bool chosen =
      study_.options.prior || (cheaper && !cheaper->discrepancy && component.remainder() == 0);
  return chosen && group.members.size() == 1 && component.basis().size() <= dense_terms ? &component
                                                                                        : nullptr;
}

const Shares& Model::input_shares(const Execution& execution) const {
  const std::scoped_lock lock(mutex_);
  if (!input_shares_)
    input_shares_ = draw_shares(*this, each_input(study_.inputs.size()), execution);
  return *input_shares_;
}

}  // namespace bayeschaos
