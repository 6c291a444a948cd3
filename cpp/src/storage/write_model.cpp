// read_model.cpp reads these, and docs/file-format.md lists them.
#include "basis/encoding.hpp"
#include "bayeschaos/storage.hpp"
#include "posterior/model.hpp"
#include "storage/fields.hpp"
#include "support/message.hpp"

namespace bayeschaos {
namespace {

void write_model(Writer& out, const Model& model);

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

void write_prior(Writer& out, const FitOptions& options) {
  if (const auto& smoothness = options.smoothness) {
    out.part("smoothness", [&](Writer& own) {
      own.integer(static_cast<Index>(smoothness->kind));
      own.matrix(smoothness->periods);
    });
  }
  if (const auto& ridge = options.ridge) {
    out.part("ridge", [&](Writer& own) {
      own.matrix(ridge->directions);
      own.integer(ridge->learned);
    });
  }
  if (const auto& terms = options.terms)
    out.part("basis", [&](Writer& own) { write(own, *terms); });
  if (const auto& prior = options.prior) {
    out.part("gaussian prior", [&](Writer& own) {
      own.matrix(prior->mean());
      own.matrix(prior->root());
    });
  }
  if (const auto& cheaper = options.cheaper) {
    out.part("cheaper", [&](Writer& own) {
      own.real(cheaper->scale.value_or(0));
      own.flag(cheaper->discrepancy);
      own.matrix(cheaper->subspace);
      write_model(own, cheaper->posterior.model());
    });
  }
}

void write_problem(Writer& out, const Problem& problem) {
  const FitOptions& options = problem.options;
  write(out, problem.inputs);
  out.matrix(problem.x);
  out.matrix(problem.given_y());
  for (const std::string& name : options.labels.outputs) out.text(name);
  out.flag(options.labels.flat);
  out.integer(static_cast<Index>(options.seed));
  const auto mark = [&](bool holds, const char* tag) {
    if (holds) out.part(tag, [](Writer&) {});
  };
  mark(!options.transform, "no transform");
  mark(options.coregional, "coregional");
  mark(options.sparse, "sparse prior");
  mark(options.noise.kind == Noise::Kind::learned, "learn noise");
  mark(options.noise.kind == Noise::Kind::random, "random");
  mark(options.noise.kind == Noise::Kind::none, "random if repeats disagree");
  if (options.noise.kind == Noise::Kind::known)
    out.part("known noise", [&](Writer& own) { own.matrix(options.noise.std); });
  if (options.gradients.size() > 0)
    out.part("gradients", [&](Writer& own) { own.matrix(options.gradients); });
  for (const Output& output : options.outputs) {
    out.part("output", [&](Writer& own) {
      write(own, output.bounds);
      own.real(output.period);
      own.text(output.unit);
    });
  }
  for (const Series& series : options.series) {
    out.part("series", [&](Writer& own) {
      own.text(series.name);
      own.integer(series.first);
      own.integer(series.positions.rows());
      own.matrix(series.positions.size() > 0 ? series.positions : Matrix());
    });
  }
  for (const Observation& observation : options.observations)
    out.part("observation", [&](Writer& own) { write_observation(own, observation); });
  write_prior(out, options);
}

void write_scale(Writer& out, const OutputScale& scale) {
  out.matrix(scale.offset);
  out.matrix(scale.unit);
  out.flag(scale.warped());
  for (const Warp& warp : scale.warps) {
    out.matrix(Vector{{warp.origin, warp.size, warp.power, warp.lowest, warp.highest}});
    out.integer(static_cast<Index>(warp.kind));
    write(out, warp.bounds);
    out.flag(warp.periodic);
  }
}

void write_draw(Writer& out, const Parts& parts) {
  const auto add = [&](const Part& part) {
    out.part(part.tag(), [&](Writer& own) { part.write(own); });
  };
  for (const auto& kernel : parts.kernels) add(*kernel);
  for (const auto& noise : parts.noises) add(*noise);
  if (const auto& scale = parts.scale)
    out.part("scale", [&](Writer& own) { write_scale(own, *scale); });
  if (parts.loadings.size() > 0)
    out.part("loadings", [&](Writer& own) { own.matrix(parts.loadings); });
  if (parts.relative) out.part("relative", [](Writer&) {});
}

void write_group(Writer& out, const GroupState& state, const FunctionPart& mean) {
  out.integers(state.outputs);
  write_scale(out, state.scale);
  write(out, mean.basis);
  out.matrix(mean.coefficients);
  out.matrix(mean.map->scale.offset);
  out.matrix(mean.map->loadings);
  const Convergence& sampler = state.convergence;
  for (const double value : {sampler.r_hat, sampler.effective_size, sampler.acceptance})
    out.real(value);
  out.integer(sampler.divergences);
  out.integer(sampler.draws);
  if (!state.doubted.empty())
    out.part("doubted", [&](Writer& own) { own.integers(state.doubted); });
  for (const Parts& parts : state.draws)
    out.part("draw", [&](Writer& own) { write_draw(own, parts); });
  if (const std::optional<Shortlist>& list = state.shortlist) {
    out.part("shortlist", [&](Writer& own) {
      own.integers(list->members);
      for (const Vector* shares : {&list->variance_shares, &list->gap_shares, &list->std_shares})
        own.matrix(*shares);
      write(own, list->values);
      write(own, list->log_variances);
    });
  }
}

void write_model(Writer& out, const Model& model) {
  require(!model.is_view(),
          "this is a part of a fit, or is derived from one by a function, which a "
          "file cannot hold. Save the fit itself, and derive this again after loading it");
  if (model.base() != nullptr) {
    write_model(out, *model.base());
    out.part("other laws", [&](Writer& own) { write(own, model.problem().inputs); });
    return;
  }
  out.part("problem", [&](Writer& own) { write_problem(own, model.problem()); });
  if (const Mixing* mixing = model.mixing()) {
    for (const Field& field : mixing->fields)
      out.part("field", [&](Writer& own) { write_field(own, field); });
    const Problem& latent = model.latent().problem();
    const auto passed = static_cast<Index>(mixing->passed.size());
    out.part("latent values", [&](Writer& own) {
      own.matrix(latent.y.rightCols(latent.y.cols() - passed));
      for (Index k = passed; k < latent.y.cols(); ++k) own.text(latent.options.labels.outputs[k]);
    });
  }
  for (std::size_t k = 0; k < model.groups().size(); ++k)
    out.part("group", [&](Writer& own) {
      write_group(own, model.groups()[k].state, model.mean_parts()[k]);
    });
}

}  // namespace

std::string to_bytes(const Inputs& inputs) {
  Writer out;
  write(out, inputs);
  return out.sealed();
}

std::string to_bytes(const Posterior& posterior) {
  Writer out;
  write_model(out, posterior.model());
  return out.sealed();
}

}  // namespace bayeschaos
