// What the hyperparameters are learned from.
#pragma once

#include <functional>
#include <memory>

#include "kernels/aliasing.hpp"
#include "kernels/inherited.hpp"
#include "transforms/output_scale.hpp"

namespace bayeschaos {

/// What the outputs inherit.
struct Inheritance {
  /// Null if nothing. An output that is `warped` inherits on the cheaper simulator's own scale.
  std::function<std::shared_ptr<const Inherited>(Index output, bool warped)> belief;
  /// The identity, if there is no cheaper simulator.
  std::function<Warp(Index output)> warp;
};

/// Outputs that share their hyperparameters, with all that is known of them.
struct Subject {
  Subject(const Problem& problem, std::vector<Index> outputs, const Inheritance& inheritance);

  /// Those that are learned from.
  std::vector<Observation> observations() const { return waits ? observed.values : observed.all(); }
  /// Runs, entries of gradients and observations.
  Index rows() const;
  /// Whether it has no runs, and derivatives that are observed: a differential equation alone.
  bool is_equation() const;
  /// Whether nothing of it varies, so that there is nothing to learn.
  bool is_constant() const;

  const Problem& problem;
  std::vector<Index> outputs;
  const Inheritance& inheritance;
  MergedRuns runs;
  ObservationSet observed;
  /// Whether the observations that are not of values wait until the hyperparameters are learned.
  bool waits;
  std::shared_ptr<const Inherited> belief;
  /// If the prior is a cheaper simulator's posterior and no more, the warp of that.
  std::vector<Warp> fixed_warps;
  /// Whether it may have no warp of its own.
  bool keeps_scale = false;
};

/// The part of a subject that is learned from. It is chosen once, so that all structures are
/// weighed on the same rows.
struct Sample {
  /// With at most so many rows; and besides, the sites of the `forced` runs.
  Sample(const Subject& subject, Index rows, const std::vector<Index>& forced);

  std::vector<bool> runs;       ///< (the problem's rows)
  std::vector<bool> gradients;  ///< The same.
  std::vector<Observation> observations;
  /// Places among the subject's outputs.
  std::vector<Index> columns;
  /// Outputs that share hyperparameters repeat each other. They count as this many.
  double weight;
  std::optional<Aliasing> aliasing;
};

/// A sample as the evidence sees it, without the runs that are doubted.
///
/// Its rows are sorted, and its numbers rounded far below the rounding floor. A sampler is chaotic,
/// and this keeps its draws the same whatever the order of the runs or the unit of the output.
struct Training {
  Training(const Subject& subject, std::shared_ptr<const Sample> given,
           std::vector<Index> doubted_rows);

  const Subject& subject;
  std::shared_ptr<const Sample> sample;
  std::vector<Index> doubted;
  MergedRuns runs;  ///< All but those.
  /// The sites of `runs` that are in `data`.
  std::vector<Index> chosen;
  /// Of every output, with no warp but a fixed one.
  OutputScale scale;
  /// For a differential equation alone, the degree that meets it; otherwise 0.
  int equation_degree = 0;

  std::shared_ptr<const Data> data;
  Seen standard;  ///< On that scale.
  Seen relative;  ///< Only divided by its units, for a warp to start from.
  /// What the energy leaves out, since no hyperparameter changes it: the Jacobian of the units, and
  /// minus the log density of the doubted runs and of their being so.
  double charge = 0;
};

/// To about 30 bits, but small values keep theirs, as a logarithm needs.
double rounded(double value);

}  // namespace bayeschaos
