// Checks of what a fit is given besides runs.
#include <cmath>

#include "rows/problem.hpp"
#include "support/message.hpp"

namespace bayeschaos {
namespace {

constexpr Index max_rows = 40'000;
constexpr Index max_observations = 5000;
constexpr Index max_coregional = 8;
constexpr Index max_smooth_terms = 2000;

void check_observations(const Problem& problem) {
  const std::vector<Observation>& observations = problem.options.observations;
  require(observations.size() <= max_observations, "there are ", observations.size(),
          " observations; the limit is ", max_observations);
  for (std::size_t k = 0; k < observations.size(); ++k) {
    const Observation& observation = observations[k];
    try {
      observation.functional.check(problem.inputs);
      require(std::abs(observation.value) < 1e150, "its value is ", observation.value);
      require(observation.std >= 0 && observation.std < 1e150, "its std is ", observation.std,
              "; that must be finite and not negative");
      require(observation.output >= 0 && observation.output < problem.y.cols(),
              "there is no output ", observation.output, " among ", problem.y.cols());
    } catch (const std::invalid_argument& error) {
      throw std::invalid_argument(text("observation ", k, ": ", error.what()));
    }
  }
}

void check_cheaper(const Problem& problem, const Cheaper& cheaper) {
  const FitOptions& options = problem.options;
  require(!options.prior, "a fit has one prior: Gaussian, or a cheaper simulator");
  require(!cheaper.scale || (std::isnormal(*cheaper.scale) && std::abs(*cheaper.scale) < 1e100),
          "the scale of a cheaper simulator must be finite, and not 0");
  require(cheaper.discrepancy || (cheaper.scale.value_or(1) == 1 && !options.terms &&
                                  !options.smoothness && !options.ridge && !options.coregional),
          "with no discrepancy the cheaper simulator is the whole prior, so there is no scale, "
          "basis, smoothness or ridge to choose, and no joint fit");

  const Index theirs = cheaper.posterior.inputs().size();
  require(cheaper.subspace.size() == 0 ||
              (cheaper.subspace.rows() == problem.inputs.size() &&
               cheaper.subspace.cols() == theirs && cheaper.subspace.allFinite()),
          "the subspace must be finite, with a row for each of the ", problem.inputs.size(),
          " inputs and a column for each of the cheaper simulator's ", theirs);
}

void check_smoothness(const Problem& problem, const Smoothness& smoothness) {
  const Vector& periods = smoothness.periods;
  require(periods.size() == 0 || periods.size() == problem.inputs.size(), "there are ",
          periods.size(), " periods for ", problem.inputs.size(), " inputs");
  require(periods.size() == 0 || !problem.options.ridge,
          "periods are of inputs, so a ridge has none");
  for (Index i = 0; i < periods.size(); ++i) {
    if (periods[i] == 0) continue;
    const Law& law = problem.inputs.law(i);
    const double cycles = (law.quantile(0.99) - law.quantile(0.01)) / periods[i];
    require(law.atoms() != 1 && (std::isnan(periods[i]) || (cycles > 0 && cycles <= 12)),
            "the period of '", problem.inputs.name(i), "' is ", periods[i],
            "; it must be positive, and the input must span at most 12 of them");
  }
  require(!problem.options.terms || problem.options.terms->size() <= max_smooth_terms,
          "a chosen covariance takes at most ", max_smooth_terms, " terms; lower the degree");
}

void check_ridge(const Problem& problem, const Ridge& ridge) {
  const Index inputs = problem.inputs.size();
  require((ridge.learned > 0) != (ridge.directions.cols() > 0) && ridge.learned >= 0 &&
              ridge.size() <= std::min(inputs, Ridge::max_directions),
          "a ridge has from 1 to ", std::min(inputs, Ridge::max_directions),
          " directions, either given or learned");
  for (const auto& direction : ridge.directions.colwise()) {
    require(direction.size() == inputs && direction.allFinite() && !direction.isZero(0),
            "each direction needs a finite entry for each of the ", inputs, " inputs, not all 0");
  }
  require(!problem.options.terms || problem.options.terms->inputs() == ridge.size(),
          "the terms of a ridge are in its ", ridge.size(), " directions");
}

void check_size(const Problem& problem) {
  const FitOptions& options = problem.options;
  const Index inputs = problem.inputs.size();
  Index rows = 0;
  for (Index k = 0; k < problem.y.cols(); ++k) {
    if (!options.coregional) rows = 0;
    rows += (!problem.y.col(k).array().isNaN()).count();
    if (options.gradients.size() > 0)
      rows += (!options.gradients.middleCols(k * inputs, inputs).array().isNaN()).count();
    require(rows <= max_rows, "the runs and their gradients are ", rows,
            " numbers, and the limit is ", max_rows, "; give the gradients of fewer runs");
    const Index terms = options.terms ? options.terms->size() : 0;
    require((rows + static_cast<Index>(options.observations.size())) * terms <=
                Problem::max_design_entries,
            rows, " values and gradient entries are too many for ", terms,
            " terms; lower the degree");
  }
}

}  // namespace

void check_gradients(const Points& gradients, Index runs, Index outputs, Index inputs) {
  if (gradients.size() == 0) return;
  require(gradients.rows() == runs && gradients.cols() == outputs * inputs, "the gradients are ",
          gradients.rows(), " by ", gradients.cols(), ", for ", runs, " runs of ", outputs * inputs,
          " derivatives");
  for (Index row = 0; row < runs; ++row) {
    if ((gradients.row(row).array().abs() > 1e150).any())
      throw RowError(row, "a gradient is infinite; if it failed, mark it with NaN");
  }
}

void check_knowledge(const Problem& problem) {
  const FitOptions& options = problem.options;
  for (Index i = 0; i < problem.inputs.size(); ++i) {
    const Law& law = problem.inputs.law(i);
    require(!law.is_categorical() || law.atoms() < 3 ||
                !(options.terms || options.smoothness || options.ridge),
            "the categories of '", problem.inputs.name(i),
            "' have no order, and so no degree, smoothness or direction; use the default prior");
  }
  if (!problem.fused()) return;
  require(
      !options.sparse,
      "the sparse prior takes plain runs only; use the default prior, with or without a degree");
  require(!options.prior || !(options.smoothness || options.ridge || options.coregional),
          "a Gaussian prior is the whole prior, so it takes no smoothness, ridge or joint fit");
  require(!options.coregional || (problem.y.cols() > 1 && problem.y.cols() <= max_coregional),
          "a joint fit takes from 2 to ", max_coregional, " outputs, not ", problem.y.cols());
  check_gradients(options.gradients, problem.y.rows(), problem.y.cols(), problem.inputs.size());
  check_observations(problem);
  if (options.cheaper) check_cheaper(problem, *options.cheaper);
  if (options.smoothness) check_smoothness(problem, *options.smoothness);
  if (options.ridge) check_ridge(problem, *options.ridge);
  check_size(problem);
}

}  // namespace bayeschaos
