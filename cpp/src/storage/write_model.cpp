// read_model.cpp reads these in the same order, and docs/file-format.md lists them.
#include "bayeschaos/storage.hpp"
#include "posterior/model.hpp"
#include "storage/bytes.hpp"

namespace bayeschaos {
namespace {

void write_model(Writer& out, const Model& model);

void write_range(Writer& out, Range range) {
  out.real(range.lowest);
  out.real(range.highest);
}

void write_law(Writer& out, const LawDefinition& law) {
  out.integer(static_cast<Index>(law.kind));
  out.matrix(law.points);
  out.matrix(law.values);
  out.text(law.unit.empty() ? law.description : law.description + unit_separator + law.unit);
}

void write_inputs(Writer& out, const Inputs& inputs) {
  out.integer(inputs.size());
  for (Index i = 0; i < inputs.size(); ++i) {
    out.text(inputs.name(i));
    write_law(out, inputs.law(i).definition());
  }
  out.matrix(inputs.dependent() ? inputs.correlation() : Matrix());
}

void write_terms(Writer& out, const IndexSet& terms) {
  out.integer(terms.size());
  for (Index j = 1; j < terms.size(); ++j) {
    out.integer(terms[j].order());
    for (const Factor factor : terms[j]) {
      out.integer(factor.input);
      out.integer(factor.degree);
    }
  }
}

void write_observation(Writer& out, const Observation& observation) {
  out.integer(observation.output);
  out.real(observation.value);
  out.real(observation.std);
  out.integer(static_cast<Index>(observation.functional.parts.size()));
  for (const Functional::Part& part : observation.functional.parts) {
    out.real(part.weight);
    for (const Action& action : part.actions) {
      out.integer(static_cast<Index>(action.kind));
      out.integer(action.order);
      out.real(action.from);
      out.real(action.to);
    }
  }
}

void write_knowledge(Writer& out, const Study& study) {
  const FitOptions& options = study.options;
  out.integer(options.transform ? 1 : 0);
  out.matrix(options.gradients);
  out.integer(static_cast<Index>(options.observations.size()));
  for (const Observation& observation : options.observations) write_observation(out, observation);
  out.integer(options.coregional ? 1 : 0);
  out.integer(options.smoothness ? 1 : 0);
  if (options.smoothness) {
    out.integer(static_cast<Index>(options.smoothness->kind));
    out.matrix(options.smoothness->periods);
  }
  out.integer(options.ridge ? 1 : 0);
  if (options.ridge) {
    out.matrix(options.ridge->directions);
    out.integer(options.ridge->learned);
  }
  out.integer(options.cheaper ? 1 : 0);
  if (options.cheaper) {
    write_model(out, options.cheaper->posterior.model());
    out.real(options.cheaper->scale.value_or(0));
    out.integer(options.cheaper->discrepancy ? 1 : 0);
    out.matrix(options.cheaper->subspace);
    out.integer(study.untransformed_cheaper ? 1 : 0);
    if (study.untransformed_cheaper) write_model(out, study.untransformed_cheaper->model());
  }
}

void write_fused(Writer& out, const Fused& fused) {
  const SlopeError& slopes = fused.slopes;
  out.matrix(Vector{{fused.cheaper_scale, fused.cheaper_spread, slopes.log_gain, slopes.bias,
                     slopes.scatter, slopes.input_power, slopes.run_power, slopes.sign}});
  out.matrix(fused.loadings);
  out.matrix(fused.directions);
  out.matrix(fused.lengths);
  out.matrix(fused.periods);
}

void write_study(Writer& out, const Study& study) {
  const FitOptions& options = study.options;
  write_inputs(out, study.inputs);
  out.matrix(study.x);
  out.matrix(study.y);
  for (const std::string& name : options.labels.outputs) out.text(name);
  out.integer(options.labels.flat ? 1 : 0);
  out.integer(static_cast<Index>(options.seed));
  out.integer(static_cast<Index>(options.noise.kind));
  out.matrix(options.noise.std);
  write_knowledge(out, study);
  out.integer(options.terms ? 1 : 0);
  if (options.terms) write_terms(out, *options.terms);
  out.integer(options.prior ? 1 : options.sparse ? 2 : 0);
  if (options.prior) {
    out.matrix(options.prior->mean());
    out.matrix(options.prior->root());
  }
}

void write_spectrum(Writer& out, const Spectrum& spectrum) {
  const std::vector<int> tops = spectrum.layout.top_degrees();
  out.integers({tops.begin(), tops.end()});
  out.matrix(spectrum.factor);
  out.matrix(spectrum.main);
  out.real(spectrum.interaction);
}

void write_hyperparameters(Writer& out, const Hyperparameters& hyper) {
  write_spectrum(out, hyper.spectrum);
  for (const double value : {hyper.remainder, hyper.noise, hyper.scale.value_or(0)})
    out.real(value);
  out.matrix(hyper.noise_slopes);
  out.integers(hyper.relevant);
  out.matrix(hyper.relevant_variances);
  out.integer(hyper.fused ? 1 : 0);
  if (hyper.fused) write_fused(out, *hyper.fused);
  out.integer(hyper.ridge ? 1 : 0);
  if (hyper.ridge) {
    write_spectrum(out, hyper.ridge->spectrum);
    out.matrix(hyper.ridge->directions);
  }
  out.integers(hyper.set_aside);
  out.real(hyper.spikes);
  out.integer(static_cast<Index>(hyper.limits.size()));
  for (const Range limits : hyper.limits) write_range(out, limits);
  out.integer(hyper.terms ? 1 : 0);
  if (hyper.terms) write_terms(out, *hyper.terms);
}

void write_group(Writer& out, const GroupState& state, const FunctionPart& mean) {
  out.integers(state.outputs);
  out.matrix(state.offset);
  const Warp& warp = state.warp;
  out.matrix(Vector{{warp.origin, warp.size, warp.power, warp.lowest, warp.highest}});
  out.integer(static_cast<Index>(mean.basis.combinations().size()));
  for (const Combination& combination : mean.basis.combinations()) {
    write_law(out, combination.law.definition());
    out.matrix(combination.weights);
    out.integer(combination.standard ? 1 : 0);
    write_range(out, combination.limits);
  }
  write_terms(out, mean.basis.terms());
  out.matrix(mean.coefficients);
  out.matrix(mean.map->loadings);
  out.matrix(state.unit);
  out.integer(static_cast<Index>(state.draws.size()));
  for (const Hyperparameters& hyper : state.draws) write_hyperparameters(out, hyper);
  const Convergence& sampler = state.convergence;
  for (const double value : {sampler.r_hat, sampler.effective_size, sampler.acceptance})
    out.real(value);
  out.integer(sampler.divergences);
  out.integer(sampler.draws);
}

void write_model(Writer& out, const Model& model) {
  write_study(out, model.study());
  out.integer(static_cast<Index>(model.groups().size()));
  for (std::size_t k = 0; k < model.groups().size(); ++k)
    write_group(out, model.groups()[k].state, model.mean_parts()[k]);
}

}  // namespace

std::string to_bytes(const Inputs& inputs) {
  Writer out;
  write_inputs(out, inputs);
  return out.sealed();
}

std::string to_bytes(const Posterior& posterior) {
  Writer out;
  write_model(out, posterior.model());
  return out.sealed();
}

}  // namespace bayeschaos
