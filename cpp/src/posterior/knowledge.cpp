// Checks of what a fit is given besides runs.
#include <cmath>

#include "posterior/model.hpp"
#include "support/message.hpp"

namespace bayeschaos {
namespace {

constexpr Index max_rows = 40'000;
constexpr Index max_observations = 5000;
constexpr Index max_coregional = 8;
constexpr Index max_smooth_terms = 2000;

void check_observations(const Study& study) {
  const std::vector<Observation>& observations = study.options.observations;
  require(observations.size() <= max_observations, "there are ", observations.size(),
          " observations; the limit is ", max_observations);
  for (std::size_t k = 0; k < observations.size(); ++k) {
    const Observation& observation = observations[k];
    try {
      observation.functional.check(study.inputs);
      require(std::abs(observation.value) < 1e150, "its value is ", observation.value);
      require(observation.std >= 0 && observation.std < 1e150, "its std is ", observation.std,
              "; that must be finite and not negative");
      require(observation.output >= 0 && observation.output < study.y.cols(), "there is no output ",
              observation.output, " among ", study.y.cols());
    } catch (const std::invalid_argument& error) {
      throw std::invalid_argument(text("observation ", k, ": ", error.what()));
    }
  }
}

void check_cheaper(const Study& study, const Cheaper& cheaper) {
  const FitOptions& options = study.options;
  require(!options.prior, "a fit has one prior: Gaussian, or a cheaper simulator");
  require(!cheaper.scale || (std::isnormal(*cheaper.scale) && std::abs(*cheaper.scale) < 1e100),
          "the scale of a cheaper simulator must be finite, and not 0");
  require(cheaper.discrepancy || (cheaper.scale.value_or(1) == 1 && !options.terms &&
                                  !options.smoothness && !options.ridge && !options.coregional),
          "with no discrepancy the cheaper simulator is the whole prior, so there is no scale, "
          "basis, smoothness or ridge to choose, and no joint fit");
  require(cheaper.posterior.model().levels() < Model::max_levels, "the limit is ",
          Model::max_levels, " levels");
  const Index theirs = cheaper.posterior.inputs().size();
  require(cheaper.subspace.size() == 0 ||
              (cheaper.subspace.rows() == study.inputs.size() &&
               cheaper.subspace.cols() == theirs && cheaper.subspace.allFinite()),
          "the subspace must be finite, with a row for each of the ", study.inputs.size(),
          " inputs and a column for each of the cheaper simulator's ", theirs);
}

void check_smoothness(const Study& study, const Smoothness& smoothness) {
  const Vector& periods = smoothness.periods;
  require(periods.size() == 0 || periods.size() == study.inputs.size(), "there are ",
          periods.size(), " periods for ", study.inputs.size(), " inputs");
  require(periods.size() == 0 || !study.options.ridge,
          "periods are of inputs, so a ridge has none");
  for (Index i = 0; i < periods.size(); ++i) {
    if (periods[i] == 0) continue;
    const Law& law = study.inputs.law(i);
    const double cycles = (law.quantile(0.99) - law.quantile(0.01)) / periods[i];
    require(law.atoms() != 1 && (std::isnan(periods[i]) || (cycles > 0 && cycles <= 12)),
            "the period of '", study.inputs.name(i), "' is ", periods[i],
            "; it must be positive, and the input must span at most 12 of them");
  }
  require(!study.options.terms || study.options.terms->size() <= max_smooth_terms,
          "a chosen covariance takes at most ", max_smooth_terms, " terms; lower the degree");
}

void check_ridge(const Study& study, const Ridge& ridge) {
  const Index inputs = study.inputs.size();
  require((ridge.learned > 0) != (ridge.directions.cols() > 0) && ridge.learned >= 0 &&
              ridge.size() <= std::min(inputs, Ridge::max_directions),
          "a ridge has from 1 to ", std::min(inputs, Ridge::max_directions),
          " directions, either given or learned");
  for (const auto& direction : ridge.directions.colwise()) {
    require(direction.size() == inputs && direction.allFinite() && !direction.isZero(0),
            "each direction needs a finite entry for each of the ", inputs, " inputs, not all 0");
  }
  require(!study.options.terms || study.options.terms->inputs() == ridge.size(),
          "the terms of a ridge are in its ", ridge.size(), " directions");
}

void check_size(const Study& study) {
  const FitOptions& options = study.options;
  const Index inputs = study.inputs.size();
  Index rows = 0;
  for (Index k = 0; k < study.y.cols(); ++k) {
    if (!options.coregional) rows = 0;
    rows += (!study.y.col(k).array().isNaN()).count();
    if (options.gradients.size() > 0)
      rows += (!options.gradients.middleCols(k * inputs, inputs).array().isNaN()).count();
    require(rows <= max_rows, "the runs and their gradients are ", rows,
            " numbers, and the limit is ", max_rows, "; give the gradients of fewer runs");
    const Index terms = options.terms ? options.terms->size() : 0;
    require((rows + static_cast<Index>(options.observations.size())) * terms <=
                Study::max_design_entries,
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

void check_knowledge(const Study& study) {
  if (!study.fused()) return;
  const FitOptions& options = study.options;
  require(
      !options.sparse,
      "the sparse prior takes plain runs only; use the default prior, with or without a degree");
  require(!options.prior || !(options.smoothness || options.ridge || options.coregional),
          "a Gaussian prior is the whole prior, so it takes no smoothness, ridge or joint fit");
  require(!options.coregional || (study.y.cols() > 1 && study.y.cols() <= max_coregional),
          "a joint fit takes from 2 to ", max_coregional, " outputs, not ", study.y.cols());
  check_gradients(options.gradients, study.y.rows(), study.y.cols(), study.inputs.size());
  check_observations(study);
  if (options.cheaper) check_cheaper(study, *options.cheaper);
  if (options.smoothness) check_smoothness(study, *options.smoothness);
  if (options.ridge) check_ridge(study, *options.ridge);
  check_size(study);
}

}  // namespace bayeschaos
