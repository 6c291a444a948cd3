// From runs to a posterior.
#pragma once

#include <optional>

#include "bayeschaos/beliefs.hpp"
#include "bayeschaos/gaussian.hpp"
#include "bayeschaos/minimiser.hpp"

namespace bayeschaos {

/// Differences between runs at the same inputs. They are no part of the function that is predicted.
struct Noise {
  enum class Kind : std::uint8_t {
    none,     ///< But an output whose repeats disagree is random.
    known,    ///< An error of the runs, which statistics leave out.
    learned,  ///< The same.
    random,   ///< Scatter that is part of the output, and so of its statistics.
    if_seen,  ///< Learned for an output whose repeats disagree, and otherwise none.
  };

  bool declared() const { return kind != Kind::none && kind != Kind::if_seen; }

  Kind kind = Kind::none;
  /// If known: (1 or runs, 1 or outputs) standard deviations, in the output's units.
  Matrix std;

  static Noise known(double std) { return known(Matrix::Constant(1, 1, std)); }
  static Noise known(const Matrix& std) { return {Kind::known, std}; }
  static Noise learned() { return {Kind::learned, {}}; }
  static Noise random() { return {Kind::random, {}}; }
};

struct FitOptions {
  Noise noise;
  /// The basis; under a ridge, in its directions. Left empty, it is every term up to a degree that
  /// follows the evidence.
  std::optional<IndexSet> terms;
  /// On the coefficients of `terms`, in the output's units. It replaces the default prior, and
  /// with it the remainder: the function is taken to lie in the basis.
  std::optional<GaussianPrior> prior;
  /// Instead, a prior under which few of `terms` matter: a relevance vector machine.
  bool sparse = false;
  /// Whether the evidence may change coordinates: fit an output on another scale, add terms along
  /// one or two directions, let an unbounded input level off, or find bounds and regimes. A fixed
  /// basis allows none of these, and a cheaper simulator whose scale is given allows no warp.
  bool transform = true;
  std::optional<Cheaper> cheaper;
  /// In place of the default prior's spectrum.
  std::optional<Smoothness> smoothness;
  std::optional<Ridge> ridge;
  /// Whether the outputs are related, and learned together. A NaN is then a run that was not made.
  bool coregional = false;
  /// (runs, outputs * inputs) or empty; NaN where there is none. Their error is learned.
  Points gradients;
  /// With these, x and y may have no rows.
  std::vector<Observation> observations;
  /// One for each output, or empty.
  std::vector<Output> outputs;
  /// The curves and fields among the outputs. If there are none, the runs are searched for them.
  std::vector<Series> series;
  Labels labels;
  Seed seed = 0;
  Minimiser minimiser = default_minimiser();
};

/// x is (runs, inputs) and y (runs, outputs). A NaN in y marks a failed run, which is left out, or
/// a gap in a curve. A run may lie outside a bounded law by up to its range. The outputs of a curve
/// or field share latent functions, and others are apart. Throws std::invalid_argument (RowError if
/// one row is at fault), NumericalError or Cancelled.
Posterior fit(const Inputs& inputs, const PointsRef& x, const Matrix& y,
              const FitOptions& options = {}, const Execution& execution = {});

}  // namespace bayeschaos
