#include "storage/read_draws.hpp"

#include <algorithm>
#include <limits>

#include "support/message.hpp"

namespace bayeschaos {
namespace {

bool are_variances(const Vector& values) {
  return values.allFinite() && (values.array() >= 0).all();
}

Spectrum read_spectrum(Reader& in, Index most_inputs) {
  const std::vector<Index> tops = in.integers(0, IndexSet::max_degree);
  require(static_cast<Index>(tops.size()) <= most_inputs, "a spectrum has too many inputs");
  const FactorLayout layout(std::vector<int>(tops.begin(), tops.end()));
  Spectrum spectrum{layout, in.matrix(layout.size(), 1), in.matrix(layout.inputs(), 1), in.real()};
  require(
      are_variances(spectrum.factor) && are_variances(spectrum.main) && spectrum.interaction >= 0,
      "a variance is negative or not finite");
  return spectrum;
}

RidgePart read_ridge(Reader& in, Index inputs) {
  const Spectrum spectrum = read_spectrum(in, RidgePart::max_directions);
  const Matrix directions = in.matrix(inputs, spectrum.layout.inputs());
  const std::vector<int> tops = spectrum.layout.top_degrees();
  require(!tops.empty() && std::count(tops.begin(), tops.end(), 0) == 0 &&
              ((directions.colwise().norm().array() - 1).abs() < 1e-9).all(),
          "a ridge part is out of range");
  return {directions, spectrum};
}

Fused read_fused(Reader& in) {
  const Vector v = in.matrix(8, 1);
  Fused fused{v[0],        v[1],        in.vector(), {v[2], v[3], v[4], v[5], v[6], v[7]},
              in.matrix(), in.vector(), in.vector()};
  require(fused.loadings.allFinite() && fused.directions.allFinite() &&
              are_variances(Vector{{v[1], v[3], v[4]}}) && are_variances(fused.periods) &&
              fused.lengths.allFinite() && (fused.lengths.array() > 0).all(),
          "a fused fit's hyperparameter is out of range");
  return fused;
}

bool suits_fused(const Hyperparameters& hyper, const Fused& fused, const Study& study) {
  const FitOptions& options = study.options;
  const FactorLayout& layout = hyper.spectrum.layout;
  if (!study.fused() || hyper.scale != 1 || !hyper.relevant.empty()) return false;
  if (options.prior || (options.cheaper && !options.cheaper->discrepancy))
    return fused.cheaper_scale == 1;
  const Index directions = options.ridge ? options.ridge->size() : 0;
  const Index size = options.ridge ? directions : study.inputs.size();
  const Index smooth = options.smoothness ? size : 0;
  const IndexSet* terms = study.basis     ? &study.basis->terms()
                          : options.terms ? &*options.terms
                                          : nullptr;
  return layout.inputs() == size && fused.lengths.size() == smooth &&
         fused.periods.size() == smooth && fused.directions.cols() == directions &&
         (directions == 0 || fused.directions.rows() == study.inputs.size()) &&
         (terms == nullptr || layout.top_degrees() == terms->top_degrees());
}

// Whether a draw describes a prior that this study can be conditioned with.
bool suits(const Hyperparameters& hyper, const Study& study) {
  const Index listed =
      hyper.terms ? hyper.terms->size() : static_cast<Index>(hyper.relevant.size());
  if (hyper.relevant_variances.size() != listed || (hyper.terms && hyper.ridge)) return false;
  if ((hyper.ridge || !hyper.set_aside.empty() || hyper.terms || !hyper.limits.empty()) &&
      (hyper.fused || study.basis || !hyper.relevant.empty()))
    return false;
  if (hyper.fused) return suits_fused(hyper, *hyper.fused, study);
  const FactorLayout& layout = hyper.spectrum.layout;
  if (study.options.cheaper) return false;
  if (study.options.prior) return hyper.scale == 1 && hyper.remainder == 0;
  if (hyper.terms) return true;
  if (!hyper.relevant.empty()) {
    std::vector<Index> sorted = hyper.relevant;
    std::sort(sorted.begin(), sorted.end());
    return hyper.relevant[0] == 0 &&
           std::adjacent_find(sorted.begin(), sorted.end()) == sorted.end();
  }
  return layout.inputs() == study.inputs.size() &&
         (!study.basis || layout.top_degrees() == study.basis->terms().top_degrees());
}

}  // namespace

Range read_range(Reader& in) {
  const double lowest = in.real();
  const Range range{lowest, in.real()};
  require(range.lowest < range.highest, "a range is empty");
  return range;
}

IndexSet read_terms(Reader& in, Index inputs) {
  IndexSet terms(inputs);
  for (const Index size = in.integer(1, std::numeric_limits<Index>::max()); terms.size() < size;) {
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

Hyperparameters read_hyperparameters(Reader& in, const Study& study, const MergedRuns& runs) {
  const bool learns_noise = runs.learns_noise;
  Hyperparameters hyper;
  hyper.spectrum = read_spectrum(in, study.inputs.size());
  hyper.remainder = in.real();
  hyper.noise = in.real();
  const double scale = in.real();
  hyper.scale = scale == 0 ? std::nullopt : std::optional(scale);
  hyper.noise_slopes = in.vector();
  hyper.relevant = in.integers(0, study.basis ? study.basis->size() - 1 : 0);
  hyper.relevant_variances = in.vector();
  if (in.version() > 1) {
    if (in.integer(0, 1) == 1) hyper.fused = read_fused(in);
    if (in.integer(0, 1) == 1) hyper.ridge = read_ridge(in, study.inputs.size());
    hyper.set_aside = in.integers(0, runs.sites.size() - 1);
    hyper.spikes = in.real();
    const Index coordinates =
        study.inputs.size() + (hyper.ridge ? hyper.ridge->directions.cols() : 0);
    const Index count = in.integer(0, coordinates);
    require(count == 0 || count == coordinates, "some coordinates have no limits");
    for (Index k = 0; k < count; ++k) hyper.limits.push_back(read_range(in));
    if (in.integer(0, 1) == 1) hyper.terms = read_terms(in, study.inputs.size());
  }
  require(are_variances(hyper.relevant_variances) &&
              are_variances(Vector{{hyper.remainder, hyper.noise, hyper.spikes, scale}}),
          "a variance is negative or not finite");
  const Index slopes = hyper.noise_slopes.size();
  require((hyper.noise > 0) == learns_noise &&
              (slopes == 0 || (learns_noise && slopes == 2 * study.inputs.size())) &&
              suits(hyper, study),
          "the hyperparameters do not suit the runs");
  return hyper;
}

}  // namespace bayeschaos
