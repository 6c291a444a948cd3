// The result of a fit: a mixture of Gaussian posteriors over the coefficients, one for each draw
// of the hyperparameters. It is immutable, cheap to copy, and safe to share between threads.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "bayeschaos/estimate.hpp"
#include "bayeschaos/function.hpp"
#include "bayeschaos/functional.hpp"
#include "bayeschaos/sampler.hpp"
#include "bayeschaos/sobol.hpp"

namespace bayeschaos {

/// Each run beside what the others predict for it. Repeats of a run are left out with it. Both are
/// (runs, outputs), and NaN for a failed run.
struct LeaveOneOut {
  Matrix residuals;  ///< The run less the prediction.
  Matrix variances;  ///< Of the residual, noise included.
};

/// Where an output passes from one regime to another, with a jump or a kink.
struct Break {
  std::vector<Index> inputs;  ///< Those that decide the regime, the strongest first.
  /// (inputs) A point on the boundary, as a median over its draws, and their extremes.
  Vector point;
  Vector low;
  Vector high;
  double probability;  ///< That there is such a boundary.
};

/// How the fit of one output went.
struct Report {
  std::vector<Index> failed;  ///< The rows left out.
  Index distinct_runs;
  Index gradients;  ///< Runs that have one.
  Index observations;
  bool constant;          ///< Every run gave the same value, to rounding.
  bool repeats_disagree;  ///< Although no noise was declared.
  Convergence convergence;
  Warp warp;             ///< A central one, if it is sampled.
  Index directions = 0;  ///< Of the ridge part that the evidence added.
  /// The rows of a run that is far from all others. The posterior holds both that it diverged, and
  /// that it is right.
  std::vector<Index> doubted = {};
  /// The inputs in which fine detail stays large, as at a kink or a jump.
  std::vector<Index> rough = {};
  /// Whether the fit levels off in the tails of an input or a direction.
  bool limited = false;
  /// The runs that lie at a bound, which was declared or at which they pile up; see Warp::bounds.
  Index censored = 0;
  std::vector<Break> breaks = {};
  /// For an output of a field, the latent functions that it has, and how many of those align it.
  /// The rest of this report is then about the first of them.
  Index latents = 0;
  Index timings = 0;
  /// The rows of runs that lack so much of the field that it is better learned without them.
  std::vector<Index> too_short = {};
  bool random = false;     ///< Whether it has scatter that is part of it.
  double known_noise = 0;  ///< The root mean square of the noise that was given.
};

/// What is known of an output beforehand.
struct Output {
  /// Nothing that is reported lies outside these, and a run at one of them is censored: the smooth
  /// function behind the output is only known to lie beyond it there.
  Range bounds = {};
  /// Above 0 for an angle or a phase. Its values then start at the lower bound, if that is given;
  /// otherwise at 0, or at half a period below that if a run is negative.
  double period = 0;
  std::string unit = {};  ///< Only a label.
};

/// Consecutive outputs that are one quantity at several positions: a curve, or a field in space.
struct Series {
  std::string name;
  Index first;
  /// (outputs, dimensions) With no dimensions, only their order is known.
  Matrix positions;
};

struct Labels {
  /// The outputs' names; by default y, or y0, y1 ...
  std::vector<std::string> outputs;
  /// Whether Python gives a single output's results without an axis for outputs.
  bool flat = true;
};

/// What `update` does with the hyperparameters.
enum class Refit : std::uint8_t {
  all,   ///< Learns them again: the same result as a fit of all the runs.
  none,  ///< Holds them, and only conditions again.
};

/// What may come with more runs.
struct Extras {
  /// Shaped as in Noise. It is needed if the fit had one for each run, and allowed only if noise
  /// was known.
  Matrix noise_std;
  /// As in FitOptions.
  Points gradients;
  std::vector<Observation> observations;
};

class Posterior {
 public:
  explicit Posterior(std::shared_ptr<const Model> model);

  const Inputs& inputs() const;
  Index outputs() const;
  const Labels& labels() const;
  const Output& output(Index output = 0) const;
  const std::vector<Series>& series() const;
  Seed seed() const;
  bool coregional() const;
  /// The runs as they were given, failed ones too.
  const Points& x() const;
  const Matrix& y() const;
  Report report(Index output = 0) const;
  /// The rows that are left out for any output. A gap in a field leaves out none.
  std::vector<Index> failed() const;

  /// Under a warp this is the posterior median, as are predictions' values.
  const Function& mean_function() const;
  /// One output of that as a series in the orthonormal polynomials of the inputs, with no warp,
  /// combinations or bumps. It is the projection onto them, and may be less accurate.
  Polynomial projection(Index output = 0, const Execution& execution = {}) const;
  /// The same for several, which is faster for those of a field.
  std::vector<Polynomial> projections(const std::vector<Index>& outputs,
                                      const Execution& execution = {}) const;
  /// (points, outputs) The posterior mean alone: the fast path.
  Matrix operator()(const PointsRef& x, const Execution& execution = {}) const;
  /// (points * outputs) Point after point. The remainder is included, and noise is not.
  Estimate predict(const PointsRef& x, const Execution& execution = {}) const;
  /// (functionals * outputs) In the same way. Under a warp, derivatives go up to order 4.
  Estimate predict(const std::vector<Functional>& functionals,
                   const Execution& execution = {}) const;
  /// (points * outputs, outputs) At each point, the covariance between the outputs' errors.
  Points predict_covariance(const PointsRef& x, const Execution& execution = {}) const;

  /// (outputs) Over the inputs' law, and the scatter of a random simulator.
  Estimate mean(const Execution& execution = {}) const;
  Estimate variance(const Execution& execution = {}) const;
  Estimate std(const Execution& execution = {}) const;
  Sobol sobol() const { return Sobol(model_); }
  /// (outputs) The typical standard deviation of learned noise; zero where none was learned.
  Estimate noise() const;
  /// (points * outputs) The same at each point.
  Estimate noise(const PointsRef& x) const;
  /// (outputs) The error of the gradients that were given, as a share of their size; zero without
  /// any.
  Estimate gradient_error() const;

  std::vector<Function> draw(Index count, Seed seed = 0, const Execution& execution = {}) const;
  LeaveOneOut leave_one_out(const Execution& execution = {}) const;

  /// With more runs or observations.
  Posterior update(const PointsRef& x, const Matrix& y, const Extras& extras = {},
                   Refit refit = Refit::all, const Execution& execution = {}) const;

  /// With at most so many members in each mixture, which is quicker to update and to plan runs
  /// with. A fit with curves stays whole.
  Posterior thinned(Index members) const;

  /// Throws std::invalid_argument for a quantity that is derived from a random simulator by a
  /// function that is not linear. Its mean function is then not the mean of the runs.
  void check_mean() const;
  const Model& model() const { return *model_; }
  const std::shared_ptr<const Model>& shared_model() const { return model_; }

 private:
  std::shared_ptr<const Model> model_;
};

}  // namespace bayeschaos
