// The reader of what write_model.cpp writes. A checksum shows only accidents, so every size and
// index is checked before it is used.
#include <algorithm>
#include <limits>
#include <utility>

#include "bayeschaos/storage.hpp"
#include "posterior/model.hpp"
#include "storage/bytes.hpp"
#include "support/message.hpp"

namespace bayeschaos {
namespace {

constexpr Index any = std::numeric_limits<Index>::max();
constexpr Index max_members = 256;

Inputs read_inputs(Reader& in) {
  std::vector<std::pair<std::string, Law>> laws;
  for (Index left = in.integer(1, Inputs::max_size); left > 0; --left) {
    std::string name = in.text();
    const auto kind = static_cast<LawDefinition::Kind>(
        in.integer(0, static_cast<Index>(LawDefinition::Kind::heavy_density)));
    laws.emplace_back(std::move(name), Law({kind, in.vector(), in.vector(), in.text()}));
  }
  return Inputs(std::move(laws), in.matrix());
}

IndexSet read_terms(Reader& in, Index inputs) {
  IndexSet terms(inputs);
  for (const Index size = in.integer(1, any); terms.size() < size;) {
    std::vector<Factor> term(in.integer(1, inputs));
    Index least = 0;
    for (Factor& factor : term) {
      factor = {static_cast<int>(in.integer(least, inputs - 1)),
                static_cast<int>(in.integer(1, IndexSet::max_degree))};
      least = factor.input + 1;
    }
    terms.push_back(term);
  }
  terms.check_distinct();
  return terms;
}

Study read_study(Reader& in, const Minimiser& minimiser) {
  const Inputs inputs = read_inputs(in);
  const Matrix x = in.matrix();
  const Matrix y = in.matrix();
  FitOptions options;
  options.minimiser = minimiser;
  for (Index k = 0; k < y.cols(); ++k) options.labels.outputs.push_back(in.text());
  options.labels.flat = in.integer(0, 1) == 1;
  options.seed = in.bits();
  options.noise = {static_cast<Noise::Kind>(in.integer(0, 2)), in.matrix()};
  require(options.noise.kind == Noise::Kind::known || options.noise.std.rows() == 0,
          "noise is both known and not");
  if (in.integer(0, 1) == 1) options.terms = read_terms(in, inputs.size());
  const Index prior = in.integer(0, 2);
  if (prior == 1) options.prior = GaussianPrior{in.vector(), in.matrix()};
  options.sparse = prior == 2;
  return {inputs, x, y, std::move(options)};
}

bool are_variances(const Vector& values) {
  return values.allFinite() && (values.array() >= 0).all();
}

// Whether a draw describes a prior that this study can be conditioned with.
bool suits(const Hyperparameters& hyper, const Study& study) {
  const FactorLayout& layout = hyper.spectrum.layout;
  if (study.options.prior) return hyper.scale == 1 && hyper.remainder == 0;
  if (!hyper.relevant.empty()) {
    std::vector<Index> sorted = hyper.relevant;
    std::sort(sorted.begin(), sorted.end());
    return hyper.relevant[0] == 0 &&
           std::adjacent_find(sorted.begin(), sorted.end()) == sorted.end();
  }
  return layout.inputs() == study.inputs.size() &&
         (!study.basis || layout.top_degrees() == study.basis->terms().top_degrees());
}

Hyperparameters read_hyperparameters(Reader& in, const Study& study, bool learns_noise) {
  const std::vector<Index> tops = in.integers(0, IndexSet::max_degree);
  require(static_cast<Index>(tops.size()) <= study.inputs.size(), "a spectrum has too many inputs");
  const FactorLayout layout(std::vector<int>(tops.begin(), tops.end()));
  Hyperparameters hyper;
  hyper.spectrum = {layout, in.matrix(layout.size(), 1), in.matrix(layout.inputs(), 1), in.real()};
  hyper.remainder = in.real();
  hyper.noise = in.real();
  const double scale = in.real();
  hyper.scale = scale == 0 ? std::nullopt : std::optional(scale);
  hyper.noise_slopes = in.vector();
  hyper.relevant = in.integers(0, study.basis ? study.basis->size() - 1 : 0);
  hyper.relevant_variances = in.matrix(static_cast<Index>(hyper.relevant.size()), 1);
  require(
      are_variances(hyper.spectrum.factor) && are_variances(hyper.spectrum.main) &&
          are_variances(hyper.relevant_variances) &&
          are_variances(Vector{{hyper.spectrum.interaction, hyper.remainder, hyper.noise, scale}}),
      "a variance is negative or not finite");
  const Index slopes = hyper.noise_slopes.size();
  require((hyper.noise > 0) == learns_noise &&
              (slopes == 0 || (learns_noise && slopes == 2 * study.inputs.size())) &&
              suits(hyper, study),
          "the hyperparameters do not suit the runs");
  return hyper;
}

std::pair<GroupState, FunctionPart> read_group(Reader& in, const Study& study) {
  GroupState state;
  state.outputs = in.integers(0, study.y.cols() - 1);
  const auto outputs = static_cast<Index>(state.outputs.size());
  const bool alone = study.options.prior || study.options.noise.kind == Noise::Kind::known;
  require(outputs > 0 && outputs <= (alone ? 1 : study.y.cols()), "a group has ", outputs,
          " outputs");
  state.offset = in.matrix(1, outputs);
  const Basis basis(study.inputs, read_terms(in, study.inputs.size()));
  const Matrix coefficients = in.matrix();
  require(
      coefficients.rows() == basis.size() && coefficients.cols() > 0 && coefficients.allFinite(),
      "the coefficients do not suit their terms");
  const auto map = std::make_shared<const OutputMap>(
      OutputMap{state.outputs, state.offset, in.matrix(coefficients.cols(), outputs)});
  state.unit = in.matrix(1, outputs);
  const MergedRuns runs(study, state.outputs);
  require(runs.sites.size() > 0 && are_variances(state.unit),
          "a group has no runs, or a negative unit");
  for (Index left = in.integer(1, max_members); left > 0; --left)
    state.draws.push_back(read_hyperparameters(in, study, runs.learns_noise));
  state.convergence = {in.real(), in.real(), in.real(), in.integer(0, any), in.integer(0, any)};
  return {std::move(state), FunctionPart{map, basis, coefficients, {}}};
}

Posterior read_model(Reader& in, const Minimiser& minimiser, const Execution& execution) {
  Study study = read_study(in, minimiser);
  std::vector<Group> groups;
  std::vector<FunctionPart> means;
  Eigen::ArrayXi seen = Eigen::ArrayXi::Zero(study.y.cols());
  for (Index left = in.integer(1, study.y.cols()); left > 0; --left) {
    auto [state, mean] = read_group(in, study);
    for (const Index output : state.outputs)
      require(++seen[output] == 1, "an output is in two groups");
    groups.push_back(condition_group(study, std::move(state), nullptr, execution));
    means.push_back(std::move(mean));
  }
  require(seen.minCoeff() == 1, "an output is in no group");
  in.finish();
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
  return read_whole(bytes, [&](Reader& in) { return read_model(in, minimiser, execution); });
}

}  // namespace bayeschaos
