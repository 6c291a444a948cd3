// All that was seen of a group of outputs, as rows.
#pragma once

#include "rows/merged_runs.hpp"
#include "rows/rows.hpp"

namespace bayeschaos {

/// The numbers that go with some rows, in the outputs' units or on some other scale.
struct Seen {
  Matrix values;          ///< (rows, outputs)
  Vector known_variance;  ///< (rows)
  Matrix deviations;      ///< As in PureError.
  Matrix repeated;        ///< The means that those are from.
  /// The logarithm of the Jacobian from this scale to the one that it came from, as a mean over the
  /// outputs.
  double log_stretch = 0;
};

/// The rows that are only known to lie beyond their values.
struct Censored {
  /// Those of other rows, which start at `first` among these.
  void append(const Censored& more, Index first);

  std::vector<Index> rows;
  std::vector<double> sides;  ///< 1 for above, and -1 for below.
};

/// The rows are the sites, then values that were observed, then each entry of the gradients, and
/// then the other observations.
struct Data {
  Data(const Inputs& inputs, Sites given, const std::vector<Observation>& observations);

  /// The rows, and the repeats that show noise.
  double count() const { return static_cast<double>(rows.size()) + sites.pure_error.freedom.sum(); }
  Index slopes() const { return sites.slope_count(); }
  /// The rows of a vector or matrix that are entries of gradients.
  template <class Array>
  auto of_slopes(Array& array) const {
    return array.middleRows(rows.x.rows(), slopes());
  }

  Sites sites;
  Rows rows;
  Seen seen;
  Censored censored;
};

/// One output's observations, each scaled to a typical size of 1, with repeats merged.
struct ObservationSet {
  ObservationSet(const Problem& problem, Index output);

  std::vector<Observation> all() const;
  /// Whether the others can wait until the runs are fitted, and be linearised about that fit.
  bool can_wait(const Sites& sites) const;

  std::vector<Observation> values;  ///< At one point.
  std::vector<Observation> others;
};

}  // namespace bayeschaos
