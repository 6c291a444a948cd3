// Which runs to do next.
//
// A run at x removes cov(q, f(x))^2 / var(f(x)) from the variance of a quantity q. Most goals sum
// that over the quantities that they are about. A batch is chosen run by run, each given the
// others.
#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "bayeschaos/optimum.hpp"

namespace bayeschaos {

struct Goal {
  enum class Kind : std::uint8_t {
    surrogate,    ///< The integrated variance of predictions.
    information,  ///< The expected gain of information about the coefficients.
    mean,
    variance,
    sobol,
    exceedance,   ///< Of `threshold`; or of breaking `limits`, if there are any.
    region,       ///< Predictions at `points`, such as the samples of a calibration.
    improvement,  ///< The expected improvement of `target`.
    knowledge,    ///< Its knowledge gradient.
    pareto,  ///< The expected gain of hypervolume, with every output minimised that no limit of the
             ///< target names.
  };

  Kind kind = Kind::surrogate;
  /// By default all of them, which the goals of one output allow only if there is one.
  std::optional<Index> output = std::nullopt;
  double threshold = 0;
  Points points = {};
  /// (outputs, or empty) For a region, the weight of each output's variance.
  Vector weights = {};
  /// Its output is the one above.
  Target target = {};
  std::vector<Limit> limits = {};
  bool all = false;  ///< As in `failure`.
};

struct SuggestOptions {
  static constexpr Index max_runs = 500;

  Goal goal;
  /// Runs that are under way.
  Points pending;
  /// If not empty, the runs are chosen from these rows.
  Points candidates;
  /// Of a run at each point; positive. The gain is taken over it. It may be called from any thread.
  std::function<Vector(const Points&)> cost;
  /// (levels, or empty) Cheapest simulator first. With these, the level is chosen too.
  Vector level_costs;
  Seed seed = 0;
};

struct Suggestions {
  Points x;
  std::vector<Index> levels;  ///< 0 is the cheapest, if levels were chosen.
};

/// Runs stay where the inputs have probability. None repeats a failed or a pending run, or a run of
/// a simulator without noise. Throws std::invalid_argument if there are not that many left.
Suggestions suggest(const Posterior& posterior, Index count, const SuggestOptions& options = {},
                    const Execution& execution = {});

}  // namespace bayeschaos
