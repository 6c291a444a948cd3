// Model formats 1 and 2. Their predictor is kept as it is, and each of their draws becomes parts.
#include <algorithm>

#include "kernels/chaos.hpp"
#include "kernels/inherited.hpp"
#include "kernels/stationary.hpp"
#include "kernels/terms.hpp"
#include "kernels/white.hpp"
#include "noise/gradient_error.hpp"
#include "noise/learned_noise.hpp"
#include "storage/reading.hpp"
#include "support/message.hpp"

namespace bayeschaos {
namespace {

// One draw, as those formats have it. Its variances are in units of `scale`, or if that is 0, of
// one that is integrated out.
struct OldDraw {
  OldDraw(Reader& in, const Problem& problem, Index sites) {
    const Index inputs = problem.inputs.size();
    spectrum = read_spectrum(in, inputs);
    remainder = in.variance();
    noise = in.variance();
    scale = in.variance();
    noise_slopes = in.vector();
    kept = in.integers(0, problem.basis ? problem.basis->size() - 1 : 0);
    kept_variances = in.vector();
    if (in.version() == 1) return;
    fused = in.flag();
    if (fused) {
      numbers = in.matrix(8, 1);
      loadings = in.vector();
      directions = in.matrix();
      lengths = in.vector();
      periods = in.vector();
    }
    if (in.flag()) {
      ridge = read_spectrum(in, 2);
      ridge_directions = in.matrix(inputs, ridge->layout.inputs());
    }
    doubted_sites = in.integers(0, sites - 1);
    in.variance();  // That of spikes, which now follows from the doubted runs.
    const Index coordinates = inputs + ridge_directions.cols();
    for (Index left = in.integer(0, coordinates); left > 0; --left)
      limits.push_back(read_range(in));
    require(limits.empty() || static_cast<Index>(limits.size()) == coordinates,
            "some coordinates have no limits");
    if (in.flag()) terms = read_terms(in, inputs);
  }

  Spectrum spectrum;
  double remainder;
  double noise;
  double scale;
  Vector noise_slopes;
  std::vector<Index> kept;  // Of a fixed basis, under the sparse prior.
  Vector kept_variances;
  bool fused = false;
  Vector numbers;  // The cheaper simulator's scale and its spread, and then the gradients' error.
  Vector loadings;
  Matrix directions;  // Of the user's ridge.
  Vector lengths;
  Vector periods;
  std::optional<Spectrum> ridge;  // One that the evidence added.
  Matrix ridge_directions;
  std::vector<Index> doubted_sites;
  std::vector<Range> limits;
  std::optional<IndexSet> terms;
};

// The limits of some coordinates, or none if they are all open.
std::vector<Range> limits_of(const OldDraw& old, Index first, Index count) {
  if (old.limits.empty()) return {};
  const std::vector<Range> own(old.limits.begin() + first, old.limits.begin() + first + count);
  return std::any_of(own.begin(), own.end(), [](Range range) { return range.bounded(); })
             ? own
             : std::vector<Range>();
}

// Where few terms were listed, they begin with the constant.
std::shared_ptr<const Kernel> listed_kernel(const OldDraw& old, const Problem& problem,
                                            double scale) {
  IndexSet terms = old.terms.value_or(IndexSet(problem.inputs.size()));
  for (std::size_t k = 1; k < old.kept.size() && problem.basis; ++k) {
    require(old.kept[k] > 0, "the constant is listed twice");
    terms.push_back(problem.basis->terms()[old.kept[k]]);
  }
  terms.check_distinct();
  return terms_kernel({problem.inputs, std::move(terms)}, scale * old.kept_variances);
}

void add_own_kernels(const OldDraw& old, const Problem& problem, double scale, Parts& parts) {
  const FitOptions& options = problem.options;
  const Inputs& inputs = problem.inputs;
  const InputMap map{old.directions, 1, {}, limits_of(old, 0, old.fused ? 0 : inputs.size())};
  const std::optional<IndexSet> terms = problem.basis ? problem.basis->terms() : options.terms;
  const std::vector<int> tops = old.spectrum.layout.top_degrees();
  require(old.directions.allFinite() &&
              old.directions.cols() == (options.ridge ? options.ridge->size() : 0) &&
              (!map.mixes() || old.directions.rows() == inputs.size()) &&
              old.spectrum.layout.inputs() == map.size(inputs) &&
              (!terms || tops == terms->top_degrees()),
          "the hyperparameters do not suit the runs");
  const Spectrum spectrum = old.spectrum.scaled(scale);
  parts.kernels.push_back(constant_kernel(inputs, scale * constant_variance));
  if (options.smoothness) {
    parts.kernels.push_back(
        stationary_kernel(inputs, spectrum.interaction,
                          {options.smoothness->kind, map, tops, old.lengths, old.periods, terms}));
  } else if (terms) {
    const Vector variances = spectrum.variances(*terms);
    parts.kernels.push_back(terms_kernel(map.basis(inputs, *terms), variances));
    if (options.ridge && options.ridge->learned > 0)
      parts.kernels.push_back(white_kernel(std::max(0.0, spectrum.total() - variances.sum())));
  } else {
    parts.kernels.push_back(std::make_shared<ChaosKernel>(spectrum, map));
  }
  if (!old.ridge) return;
  require(old.ridge_directions.size() > 0, "a ridge part is out of range");
  const InputMap along{
      old.ridge_directions, 1.8, {}, limits_of(old, inputs.size(), old.ridge_directions.cols())};
  parts.kernels.push_back(std::make_shared<ChaosKernel>(old.ridge->scaled(scale), along));
}

Parts translated(const OldDraw& old, const Problem& problem, const MergedRuns& runs, double unit) {
  Parts parts{{}, {}, {}, old.loadings, old.scale == 0};
  const double scale = parts.relative ? 1 : old.scale;
  if (old.terms || !old.kept.empty())
    parts.kernels.push_back(listed_kernel(old, problem, scale));
  else if (!problem.prior_is_given())
    add_own_kernels(old, problem, scale, parts);
  if (old.remainder > 0) parts.kernels.push_back(white_kernel(scale * old.remainder));
  if (problem.options.prior || problem.options.cheaper)
    parts.kernels.push_back(
        inherited_kernel((old.fused ? old.numbers[0] : 1) / unit, old.fused ? old.numbers[1] : 0));
  if (old.noise > 0) {
    const Index slopes = old.noise_slopes.size();
    require(slopes == 0 || slopes == 2 * problem.inputs.size(), "a learned noise is out of range");
    parts.noises.push_back(std::make_shared<LearnedNoise>(scale * old.noise, old.noise_slopes));
  }
  if (old.fused && runs.sites.slope_count() > 0)
    parts.noises.push_back(GradientError::from(old.numbers.tail(6)));
  return parts;
}

void read_old_knowledge(Reader& in, Index inputs, const Context& context, FitOptions& options) {
  options.transform = in.flag();
  options.gradients = in.matrix();
  for (Index left = in.integer(0, any_number); left > 0; --left)
    options.observations.push_back(read_observation(in, inputs));
  options.coregional = in.flag();
  if (in.flag())
    options.smoothness = Smoothness{static_cast<Smoothness::Kind>(in.integer(0, 3)), in.vector()};
  if (in.flag()) options.ridge = Ridge{in.matrix(), in.integer(0, Ridge::max_directions)};
  if (!in.flag()) return;
  Cheaper cheaper{read_old_model(in, context.below())};
  if (const double scale = in.real(); scale != 0) cheaper.scale = scale;
  cheaper.discrepancy = in.flag();
  cheaper.subspace = in.matrix();
  options.cheaper = cheaper;
  // A second fit of a warped one on its own scale, whose place its projection takes.
  if (in.flag()) read_old_model(in, context.below());
}

Problem read_old_problem(Reader& in, const Context& context) {
  auto [inputs, x, y, options] = Opening(in, context);

  options.noise = {static_cast<Noise::Kind>(in.integer(0, 2)), in.matrix()};
  require(options.noise.kind == Noise::Kind::known || options.noise.std.rows() == 0,
          "noise is both known and not");
  if (options.noise.kind == Noise::Kind::none) options.noise.kind = Noise::Kind::if_seen;
  if (in.version() > 1) read_old_knowledge(in, inputs.size(), context, options);
  if (in.flag())
    options.terms = read_terms(in, options.ridge ? options.ridge->size() : inputs.size());
  const Index prior = in.integer(0, 2);
  if (prior == 1) options.prior = GaussianPrior{in.vector(), in.matrix()};
  options.sparse = prior == 2;
  return {inputs, x, y, std::move(options)};
}

void read_old_group(Reader& in, const Problem& problem, GroupState& state,
                    std::vector<FunctionPart>& means) {
  state.outputs = in.integers(0, problem.y.cols() - 1);
  const auto outputs = static_cast<Index>(state.outputs.size());
  require(outputs > 0, "a group has no outputs");
  state.scale.offset = in.matrix(1, outputs);
  if (const Warp warp = in.version() > 1 ? read_warp(in) : Warp(); !warp.identity())
    state.scale.warps.assign(outputs, warp);
  const Basis basis = read_basis(in, problem.inputs);
  const Matrix coefficients = in.matrix();
  const Matrix loadings = in.matrix(coefficients.cols(), outputs);
  state.scale.unit = in.matrix(1, outputs);
  require(state.scale.unit.minCoeff() >= 0, "a unit is negative");
  means.push_back(
      {std::make_shared<const OutputMap>(OutputMap{state.outputs, state.scale, loadings}),
       basis,
       coefficients,
       {}});
  const MergedRuns runs(problem, state.outputs);
  for (Index left = in.integer(1, max_members); left > 0; --left) {
    const OldDraw old(in, problem, runs.sites.size());
    for (Index row = 0; row < problem.x.rows() && state.draws.empty(); ++row) {
      if (std::count(old.doubted_sites.begin(), old.doubted_sites.end(), runs.site_of_row[row]) > 0)
        state.doubted.push_back(row);
    }
    state.draws.push_back(translated(old, problem, runs, state.scale.unit[0]));
  }
  state.convergence = {in.real(), in.real(), in.real(), in.integer(0, any_number),
                       in.integer(0, any_number)};
}

}  // namespace

Posterior read_old_model(Reader& in, const Context& context) {
  Problem problem = read_old_problem(in, context);
  std::vector<GroupState> states;
  std::vector<FunctionPart> means;
  for (Index left = in.integer(1, problem.y.cols()); left > 0; --left)
    read_old_group(in, problem, states.emplace_back(), means);
  if (context.level == 1) in.finish();
  return assemble(std::move(problem), std::move(states), std::move(means), context);
}

}  // namespace bayeschaos
