// The reader of what write_model.cpp writes. A checksum shows only accidents, so every size and
// index is checked before it is used.
#include <algorithm>
#include <limits>
#include <utility>

#include "bayeschaos/storage.hpp"
#include "posterior/model.hpp"
#include "storage/read_draws.hpp"
#include "support/message.hpp"

namespace bayeschaos {
namespace {

constexpr Index any = std::numeric_limits<Index>::max();
constexpr Index max_members = 256;

// What a model is read with. A cheaper simulator's is inside it, one level down.
struct Context {
  const Minimiser& minimiser;
  const Execution& execution;
  Index level;
};

Posterior read_model(Reader& in, const Context& context);

bool read_flag(Reader& in) { return in.integer(0, 1) == 1; }

Law read_law(Reader& in) {
  const auto kind = static_cast<LawDefinition::Kind>(
      in.integer(0, static_cast<Index>(LawDefinition::Kind::heavy_density)));
  LawDefinition law{kind, in.vector(), in.vector(), in.text()};
  if (const std::size_t end = law.description.find(unit_separator); end != std::string::npos) {
    law.unit = law.description.substr(end + 1);
    law.description.resize(end);
  }
  return Law(std::move(law));
}

Inputs read_inputs(Reader& in) {
  std::vector<std::pair<std::string, Law>> laws;
  for (Index left = in.integer(1, Inputs::max_size); left > 0; --left) {
    std::string name = in.text();
    laws.emplace_back(std::move(name), read_law(in));
  }
  return Inputs(std::move(laws), in.matrix());
}

Observation read_observation(Reader& in, Index inputs) {
  Observation observation;
  observation.output = in.integer(0, any);
  observation.value = in.real();
  observation.std = in.real();
  for (Index left = in.integer(1, Functional::max_parts); left > 0; --left) {
    Functional::Part part{in.real(), std::vector<Action>(inputs)};
    for (Action& action : part.actions) {
      action = {static_cast<Action::Kind>(in.integer(0, 2)),
                static_cast<int>(in.integer(0, Action::max_order)), in.real(), in.real()};
    }
    observation.functional.parts.push_back(std::move(part));
  }
  return observation;
}

// Returns Study::untransformed_cheaper.
std::optional<Posterior> read_knowledge(Reader& in, Index inputs, const Context& context,
                                        FitOptions& options) {
  options.transform = read_flag(in);
  options.gradients = in.matrix();
  for (Index left = in.integer(0, any); left > 0; --left)
    options.observations.push_back(read_observation(in, inputs));
  options.coregional = read_flag(in);
  if (read_flag(in))
    options.smoothness = Smoothness{static_cast<Smoothness::Kind>(in.integer(0, 3)), in.vector()};
  if (read_flag(in)) options.ridge = Ridge{in.matrix(), in.integer(0, Ridge::max_directions)};
  if (!read_flag(in)) return std::nullopt;
  require(context.level < Model::max_levels, "it has too many levels");
  const Context below{context.minimiser, context.execution, context.level + 1};
  Cheaper cheaper{read_model(in, below)};
  if (const double scale = in.real(); scale != 0) cheaper.scale = scale;
  cheaper.discrepancy = read_flag(in);
  cheaper.subspace = in.matrix();
  options.cheaper = cheaper;
  require(read_flag(in) == cheaper.posterior.model().warped(), "a cheaper simulator lacks a scale");
  if (!cheaper.posterior.model().warped()) return std::nullopt;
  Posterior untransformed = read_model(in, below);
  require(!untransformed.model().warped() &&
              untransformed.inputs().size() == cheaper.posterior.inputs().size(),
          "a cheaper simulator's two fits differ");
  return untransformed;
}

Basis read_basis(Reader& in, const Inputs& inputs) {
  std::vector<Combination> combinations;
  for (Index left = in.version() > 1 ? in.integer(0, any) : 0; left > 0; --left)
    combinations.push_back({read_law(in), in.vector(), read_flag(in), read_range(in)});
  IndexSet terms = read_terms(in, inputs.size() + static_cast<Index>(combinations.size()));
  return {inputs, std::move(terms), std::move(combinations)};
}

Study read_study(Reader& in, const Context& context) {
  const Inputs inputs = read_inputs(in);
  const Matrix x = in.matrix();
  const Matrix y = in.matrix();
  FitOptions options;
  options.minimiser = context.minimiser;
  for (Index k = 0; k < y.cols(); ++k) options.labels.outputs.push_back(in.text());
  options.labels.flat = read_flag(in);
  options.seed = in.bits();
  options.noise = {static_cast<Noise::Kind>(in.integer(0, 2)), in.matrix()};
  require(options.noise.kind == Noise::Kind::known || options.noise.std.rows() == 0,
          "noise is both known and not");
  std::optional<Posterior> untransformed;
  if (in.version() > 1) untransformed = read_knowledge(in, inputs.size(), context, options);
  const Index coordinates = options.ridge ? options.ridge->size() : inputs.size();
  if (read_flag(in)) options.terms = read_terms(in, coordinates);
  const Index prior = in.integer(0, 2);
  if (prior == 1) options.prior = GaussianPrior{in.vector(), in.matrix()};
  options.sparse = prior == 2;
  Study study(inputs, x, y, std::move(options));
  study.untransformed_cheaper = std::move(untransformed);
  return study;
}

std::pair<GroupState, FunctionPart> read_group(Reader& in, const Study& study) {
  GroupState state;
  state.outputs = in.integers(0, study.y.cols() - 1);
  const auto outputs = static_cast<Index>(state.outputs.size());
  const bool alone =
      study.fused() || study.options.prior || study.options.noise.kind == Noise::Kind::known;
  require(outputs > 0 && outputs <= (alone ? 1 : study.y.cols()), "a group has ", outputs,
          " outputs");
  state.offset = in.matrix(1, outputs);
  if (in.version() > 1) {
    const Vector v = in.matrix(5, 1);
    state.warp = {v[0], v[1], v[2], v[3], v[4]};
  }
  require(state.warp.identity() || (state.warp.valid() && outputs == 1 && study.may_warp()),
          "a warp is out of place");
  const Basis basis = read_basis(in, study.inputs);
  const Matrix coefficients = in.matrix();
  require(
      coefficients.rows() == basis.size() && coefficients.cols() > 0 && coefficients.allFinite(),
      "the coefficients do not suit their terms");
  const auto map = std::make_shared<const OutputMap>(
      OutputMap{state.outputs, state.offset, in.matrix(coefficients.cols(), outputs), state.warp});
  state.unit = in.matrix(1, outputs);
  const MergedRuns runs(study, state.outputs);
  for (Index left = in.integer(1, max_members); left > 0; --left)
    state.draws.push_back(read_hyperparameters(in, study, runs));
  const Index earlier = fused_of(state.draws[0]).loadings.size();
  for (const Hyperparameters& hyper : state.draws) {
    require(hyper.ridge.has_value() == (state.directions() > 0) &&
                hyper.limits.size() == state.draws[0].limits.size() &&
                hyper.fused.has_value() == state.fused() &&
                fused_of(hyper).loadings.size() == earlier,
            "a group's draws are of different kinds");
  }
  require(state.fused() ? state.unit[0] > 0 : runs.sites.size() > 0 && state.unit.minCoeff() >= 0,
          "a group has no runs, or a unit that is too small");
  state.convergence = {in.real(), in.real(), in.real(), in.integer(0, any), in.integer(0, any)};
  return {std::move(state), FunctionPart{map, basis, coefficients, {}}};
}

Posterior read_model(Reader& in, const Context& context) {
  Study study = read_study(in, context);
  std::vector<GroupState> states;
  std::vector<FunctionPart> means;
  Eigen::ArrayXi seen = Eigen::ArrayXi::Zero(study.y.cols());
  for (Index left = in.integer(1, study.y.cols()); left > 0; --left) {
    auto [state, mean] = read_group(in, study);
    for (const Index output : state.outputs)
      require(++seen[output] == 1, "an output is in two groups");
    states.push_back(std::move(state));
    means.push_back(std::move(mean));
  }
  require(seen.minCoeff() == 1, "an output is in no group");
  if (context.level == 1) in.finish();
  std::vector<Group> groups = condition_groups(study, std::move(states), context.execution);
  return Posterior(
      std::make_shared<const Model>(std::move(study), std::move(groups), std::move(means)));
}

template <class Read>
auto read_whole(std::string_view bytes, const Read& read) {
  Reader in(bytes);
  try {
    return read(in);
  } catch (const std::invalid_argument& error) {
    throw std::invalid_argument(text("it is damaged: ", error.what()));
  } catch (const NumericalError& error) {
    throw std::invalid_argument(text("it is damaged: ", error.what()));
  }
}

}  // namespace

Inputs inputs_from_bytes(std::string_view bytes) { return read_whole(bytes, read_inputs); }

Posterior posterior_from_bytes(std::string_view bytes, const Minimiser& minimiser,
                               const Execution& execution) {
  return read_whole(bytes, [&](Reader& in) { return read_model(in, {minimiser, execution, 1}); });
}

}  // namespace bayeschaos
