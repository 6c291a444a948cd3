#include "posterior/model.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

#include "support/message.hpp"

namespace bayeschaos {
namespace {

// A field shares one covariance of the runs, which known noise and a chosen prior do not allow.
std::vector<std::vector<Index>> partition(const Study& study) {
  constexpr Index few = 16;
  constexpr Index most_apart = 200;
  std::vector<Index> all(study.y.cols());
  std::iota(all.begin(), all.end(), 0);
  const FitOptions& options = study.options;
  if (study.y.cols() > few && options.noise.kind != Noise::Kind::known && !options.prior &&
      !options.sparse)
    return {all};
  require(study.y.cols() <= most_apart,
          "with known noise or a chosen prior each output is fitted apart, and the limit is ",
          most_apart, " outputs; for a field, learn the noise and use the default prior");
  std::vector<std::vector<Index>> groups;
  groups.reserve(all.size());
  for (const Index output : all) groups.push_back({output});
  return groups;
}

// Hyperparameters cannot be held for noise, or for variation, that they have never seen.
bool can_hold(const Study& study, const Group& group) {
  const MergedRuns runs(study, group.state.outputs);
  if (runs.repeats_disagree != group.runs.repeats_disagree) return false;
  return study.options.prior || runs.constant == group.runs.constant;
}

}  // namespace

Model::Model(Study study, std::vector<Group> groups, std::vector<FunctionPart> mean_parts)
    : study_(std::move(study)),
      groups_(std::move(groups)),
      mean_parts_(std::move(mean_parts)),
      mean_function_(mean_parts_) {}

std::vector<std::vector<Index>> Model::partition() const {
  std::vector<std::vector<Index>> sets;
  sets.reserve(groups_.size());
  for (const Group& group : groups_) sets.push_back(group.state.outputs);
  return sets;
}

Report Model::report(Index output) const {
  for (const Group& group : groups_) {
    const std::vector<Index>& outputs = group.state.outputs;
    const auto place = std::find(outputs.begin(), outputs.end(), output);
    if (place == outputs.end()) continue;
    Report report{{},
                  group.sites.size(),
                  group.runs.constant[place - outputs.begin()],
                  group.runs.repeats_disagree && study_.options.noise.kind == Noise::Kind::none,
                  group.state.convergence};
    for (Index row = 0; row < study_.x.rows(); ++row) {
      if (group.runs.site_of_row[row] < 0) report.failed.push_back(row);
    }
    return report;
  }
  throw std::invalid_argument(text("there is no output ", output, " among ", outputs()));
}

const Shares& Model::input_shares(const Execution& execution) const {
  const std::scoped_lock lock(mutex_);
  if (!input_shares_)
    input_shares_ = draw_shares(*this, each_input(study_.inputs.size()), execution);
  return *input_shares_;
}

std::shared_ptr<const Model> build_model(Study study, const Model* before,
                                         const Execution& execution) {
  const std::vector<std::vector<Index>> sets =
      before != nullptr ? before->partition() : partition(study);
  std::vector<Group> groups;
  std::vector<FunctionPart> parts;
  for (std::size_t k = 0; k < sets.size(); ++k) {
    const auto progress = [&](double done) {
      execution.report((static_cast<double>(k) + 0.95 * done) / static_cast<double>(sets.size()));
    };
    const Group* held =
        before != nullptr && can_hold(study, before->groups()[k]) ? &before->groups()[k] : nullptr;
    GroupState state =
        held != nullptr
            ? held->state
            : learn_group(study, sets[k],
                          {study.options.minimiser, study.options.seed, execution, progress});
    groups.push_back(condition_group(study, std::move(state), held, execution));
    parts.push_back(mean_part(study, groups.back(), execution));
  }
  execution.report(1);
  return std::make_shared<const Model>(std::move(study), std::move(groups), std::move(parts));
}

Posterior fit(const Inputs& inputs, const PointsRef& x, const Matrix& y, const FitOptions& options,
              const Execution& execution) {
  return Posterior(build_model(Study(inputs, x, y, options), nullptr, execution));
}

}  // namespace bayeschaos
