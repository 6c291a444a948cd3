// The reader of what write_model.cpp writes.
#include <algorithm>

#include "bayeschaos/derive.hpp"
#include "bayeschaos/storage.hpp"
#include "kernels/kinds.hpp"
#include "noise/gradient_error.hpp"
#include "noise/learned_noise.hpp"
#include "posterior/latent_problem.hpp"
#include "storage/fields.hpp"
#include "storage/reading.hpp"
#include "support/message.hpp"

namespace bayeschaos {
namespace {

Posterior read_model(Reader& in, const Context& context);

Series read_series(Reader& in) {
  const std::string name = in.text();
  const Index first = in.integer(0, Problem::max_outputs);
  const Index count = in.integer(1, Problem::max_outputs);
  const Matrix positions = in.matrix();
  return {name, first, positions.size() > 0 ? positions : Matrix(count, 0)};
}

void read_option(const std::string& tag, Reader& in, Index inputs, const Context& context,
                 FitOptions& options) {
  if (tag == "no transform")
    options.transform = false;
  else if (tag == "coregional")
    options.coregional = true;
  else if (tag == "sparse prior")
    options.sparse = true;
  else if (tag == "learn noise")
    options.noise = Noise::learned();
  else if (tag == "random")
    options.noise = Noise::random();
  else if (tag == "random if repeats disagree")
    options.noise = {};
  else if (tag == "known noise")
    options.noise = Noise::known(in.matrix());
  else if (tag == "gradients")
    options.gradients = in.matrix();
  else if (tag == "output")
    options.outputs.push_back({read_range(in), in.real(), in.text()});
  else if (tag == "series")
    options.series.push_back(read_series(in));
  else if (tag == "observation")
    options.observations.push_back(read_observation(in, inputs));
  else if (tag == "smoothness")
    options.smoothness = Smoothness{static_cast<Smoothness::Kind>(in.integer(0, 3)), in.vector()};
  else if (tag == "ridge")
    options.ridge = Ridge{in.matrix(), in.integer(0, Ridge::max_directions)};
  else if (tag == "basis")
    options.terms = read_terms(in, options.ridge ? options.ridge->size() : inputs);
  else if (tag == "gaussian prior")
    options.prior = GaussianPrior{in.vector(), in.matrix()};
  else if (tag == "cheaper") {
    const double scale = in.real();
    const bool discrepancy = in.flag();
    const Matrix subspace = in.matrix();
    options.cheaper = {read_model(in, context.below()),
                       scale != 0 ? std::optional(scale) : std::nullopt, discrepancy, subspace};
  } else {
    throw UnknownPart(tag);
  }
}

Problem read_problem(Reader& in, const Context& context) {
  Opening given(in, context);
  given.options.noise.kind = Noise::Kind::if_seen;

  in.parts([&](const std::string& tag, Reader& own) {
    read_option(tag, own, given.inputs.size(), context, given.options);
  });
  return {given.inputs, given.x, std::move(given.y), std::move(given.options)};
}

OutputScale read_scale(Reader& in, Index outputs) {
  OutputScale scale{in.matrix(1, outputs), in.matrix(1, outputs)};
  for (Index left = in.flag() ? outputs : 0; left > 0; --left) scale.warps.push_back(read_warp(in));
  require(scale.unit.minCoeff() >= 0, "a unit is negative");
  return scale;
}

Parts read_draw(Reader& in, const Inputs& inputs, Index outputs) {
  Parts parts;
  in.parts([&](const std::string& tag, Reader& own) {
    if (const KernelKind* kind = kind_named(tag))
      parts.kernels.push_back(kind->read(own, inputs));
    else if (tag == LearnedNoise::name)
      parts.noises.push_back(LearnedNoise::read(own, inputs));
    else if (tag == GradientError::name)
      parts.noises.push_back(GradientError::read(own));
    else if (tag == "scale")
      parts.scale = read_scale(own, outputs);
    else if (tag == "loadings")
      parts.loadings = own.vector();
    else if (tag == "relative")
      parts.relative = true;
    else
      throw UnknownPart(tag);
  });
  return parts;
}

Shortlist read_shortlist(Reader& in, Index draws) {
  const std::vector<Index> members = in.integers(0, draws - 1);
  const auto shares = [&]() -> Vector {
    const Vector own = in.matrix(static_cast<Index>(members.size()), 1);
    require(own.size() > 0 && own.allFinite() && own.minCoeff() >= 0, "a share is out of range");
    return own;
  };
  Shortlist list{members, shares(), shares(), shares(), read_range(in), read_range(in)};
  for (const Range range : {list.values, list.log_variances})
    require(range.lowest < range.highest && std::isfinite(range.highest - range.lowest),
            "a shortlist's range is empty or infinite");
  return list;
}

void read_group(Reader& in, const Problem& problem, GroupState& state,
                std::vector<FunctionPart>& means) {
  state.outputs = in.integers(0, problem.y.cols() - 1);
  const auto outputs = static_cast<Index>(state.outputs.size());
  require(outputs > 0, "a group has no outputs");
  state.scale = read_scale(in, outputs);
  const Basis basis = read_basis(in, problem.inputs);
  const Matrix coefficients = in.matrix();
  OutputMap map{state.outputs,
                {in.matrix(1, outputs), state.scale.unit, state.scale.warps},
                in.matrix(coefficients.cols(), outputs)};
  means.push_back({std::make_shared<const OutputMap>(std::move(map)), basis, coefficients, {}});
  state.convergence = {in.real(), in.real(), in.real(), in.integer(0, any_number),
                       in.integer(0, any_number)};
  in.parts([&](const std::string& tag, Reader& own) {
    if (tag == "doubted")
      state.doubted = own.integers(0, problem.x.rows() - 1);
    else if (tag == "draw")
      state.draws.push_back(read_draw(own, problem.inputs, outputs));
    else if (tag == "shortlist")
      state.shortlist = read_shortlist(own, static_cast<Index>(state.draws.size()));
    else
      throw UnknownPart(tag);
  });
}

// The fields have been read, and the outputs that they lack are passed.
Problem read_latent_problem(Reader& in, const Problem& problem, Mixing& mixing) {
  require(problem.may_share() || problem.options.cheaper, "its options allow no fields");
  require(mixing.pass_others(problem.y.cols()), "an output is in two fields");
  const Matrix values = in.matrix();
  const Index last =
      mixing.fields.empty() ? -1 : mixing.fields.back().first + mixing.fields.back().latents();
  require(values.rows() == problem.y.rows() &&
              static_cast<Index>(mixing.passed.size()) + values.cols() == last,
          "the latent values do not suit the fields");
  std::vector<std::string> names(values.cols());
  for (std::string& name : names) name = in.text();
  return latent_problem(problem, mixing, values, names);
}

Posterior read_model(Reader& in, const Context& context) {
  if (in.version() < 3) return read_old_model(in, context);
  std::optional<Problem> problem;
  std::optional<Problem> latent;
  Mixing mixing;
  std::vector<GroupState> states;
  std::vector<FunctionPart> means;
  std::optional<Inputs> laws;
  in.parts([&](const std::string& tag, Reader& own) {
    if (tag == "other laws") {
      laws = read_inputs(own);
      return;
    }
    if (tag != "problem" && tag != "field" && tag != "latent values" && tag != "group")
      throw UnknownPart(tag);
    require(problem.has_value() == (tag != "problem"), "its problem must come first, and once");
    require(tag == "group" || (!latent && states.empty()), "its parts are out of order");
    if (!problem)
      problem = read_problem(own, context);
    else if (tag == "field")
      mixing.fields.push_back(read_field(own, problem->y.rows(), problem->y.cols()));
    else if (tag == "latent values")
      latent = read_latent_problem(own, *problem, mixing);
    else
      read_group(own, latent ? *latent : *problem, states.emplace_back(), means);
  });
  if (!problem) throw std::invalid_argument("it has no problem");
  require(mixing.fields.empty() != latent.has_value(), "its fields have no latent values");
  Posterior fitted = assemble(std::move(latent ? *latent : *problem), std::move(states),
                              std::move(means), context);
  if (latent)
    fitted = Posterior(std::make_shared<const Model>(std::move(*problem), fitted.shared_model(),
                                                     std::move(mixing), false));
  return laws ? under(fitted, *laws, context.execution) : fitted;
}

void check_group(const Problem& problem, const GroupState& state, const FunctionPart& mean) {
  const bool alone =
      problem.fused() || problem.options.prior || problem.options.noise.kind == Noise::Kind::known;
  require(!alone || state.outputs.size() == 1, "a group has ", state.outputs.size(), " outputs");
  require(mean.coefficients.rows() == mean.basis.size() && mean.coefficients.cols() > 0 &&
              mean.coefficients.allFinite(),
          "the coefficients do not suit their terms");
  require(!state.draws.empty() && static_cast<Index>(state.draws.size()) <= max_members,
          "a group has ", state.draws.size(), " draws");
  require(std::is_sorted(state.doubted.begin(), state.doubted.end()) &&
              !problem.y(state.doubted, state.outputs).hasNaN(),
          "a doubted run is out of place");
  for (const Parts& parts : state.draws) {
    require(!parts.kernels.empty() && parts.loadings.allFinite() &&
                (!parts.scale || state.scale.curved()),
            "a group's draws are of different kinds");
  }
}

template <class Read>
auto read_whole(std::string_view bytes, const Read& read) {
  Reader in(bytes);
  try {
    return read(in);
  } catch (const UnknownPart&) {
    throw;
  } catch (const std::invalid_argument& error) {
    throw std::invalid_argument(text("it is damaged: ", error.what()));
  } catch (const NumericalError& error) {
    throw std::invalid_argument(text("it is damaged: ", error.what()));
  }
}

}  // namespace

Context Context::below() const {
  require(level < Model::max_levels, "it has too many levels");
  return {minimiser, execution, level + 1};
}

Opening::Opening(Reader& in, const Context& context)
    : inputs(read_inputs(in)), x(in.matrix()), y(in.matrix()) {
  options.minimiser = context.minimiser;
  for (Index k = 0; k < y.cols(); ++k) options.labels.outputs.push_back(in.text());
  options.labels.flat = in.flag();
  options.seed = in.bits();
}

Observation read_observation(Reader& in, Index inputs) {
  Observation observation;
  observation.output = in.integer(0, any_number);
  observation.value = in.real();
  observation.std = in.real();
  for (Index left = in.integer(1, Functional::max_parts); left > 0; --left) {
    Functional::Part part{in.real(), std::vector<Action>(inputs)};
    for (Action& action : part.actions)
      action = {static_cast<Action::Kind>(in.integer(0, 2)),
                static_cast<int>(in.integer(0, Action::max_order)), in.real(), in.real()};
    observation.functional.parts.push_back(std::move(part));
  }
  return observation;
}

Warp read_warp(Reader& in) {
  const Vector v = in.matrix(5, 1);
  Warp warp{v[0], v[1], v[2], v[3], v[4]};
  if (in.version() > 2) {
    warp.kind = static_cast<Warp::Kind>(in.integer(0, 2));
    warp.bounds = read_range(in);
    warp.periodic = in.flag();
  }
  require(warp.valid(), "a warp is out of range");
  return warp;
}

Posterior assemble(Problem problem, std::vector<GroupState> states, std::vector<FunctionPart> means,
                   const Context& context) {
  Eigen::ArrayXi seen = Eigen::ArrayXi::Zero(problem.y.cols());
  for (std::size_t k = 0; k < states.size(); ++k) {
    check_group(problem, states[k], means[k]);
    for (const Index output : states[k].outputs)
      require(++seen[output] == 1, "an output is in two groups");
  }
  require(seen.minCoeff() == 1, "an output is in no group");
  std::vector<Group> groups = condition_groups(problem, std::move(states), context.execution);
  return Posterior(
      std::make_shared<const Model>(std::move(problem), std::move(groups), std::move(means)));
}

Inputs inputs_from_bytes(std::string_view bytes) { return read_whole(bytes, read_inputs); }

Posterior posterior_from_bytes(std::string_view bytes, const Minimiser& minimiser,
                               const Execution& execution) {
  return read_whole(bytes, [&](Reader& in) { return read_model(in, {minimiser, execution, 1}); });
}

}  // namespace bayeschaos
