// Every part of one draw, and all the rows, as one linear system.
#pragma once

#include <map>
#include <memory>

#include "mixing/coregional.hpp"
#include "parts/parts.hpp"
#include "solve/censoring.hpp"

namespace bayeschaos {

/// One output's share of a System.
struct Given {
  /// `seen` is standardised.
  Given(Parts draw, const std::shared_ptr<const Data>& data, const Seen& seen);

  Parts parts;
  std::shared_ptr<const Rows> rows;
  Matrix values;  ///< (rows, columns) Standardised.
  RowErrors errors;
  Censored censored;
};

/// Features at one set of points, of the kernels that all draws share.
using FeatureCache = std::map<std::pair<const IndexSet*, const Matrix*>, Matrix>;

/// Where a kernel acts.
struct Reach {
  const Rows* rows;
  Index first_row;
  Vector by_row;     ///< Its loading on each of those rows.
  Vector by_output;  ///< And on each output.
};

/// Features, as a range of the system's weights.
struct Piece : Reach {
  Features features;
  Index first = 0;
  /// Whether an exact covariance stands for it among the rows.
  bool covered = false;

  Index size() const { return features.std.size(); }
  /// (its rows, size) With the loadings and the standard deviations.
  Matrix design(const Execution& execution = {1}) const;
  /// (size, columns) That transposed, times (all rows, columns), without forming it.
  Matrix transposed_times(const Matrix& columns) const;
  /// (points, size) With neither.
  Matrix at(const Rows& points, FeatureCache& cache) const;
};

/// residuals = (each piece's design) * weights + errors, for standard normal weights.
struct System {
  explicit System(std::vector<Given> given);
  System(const System&) = delete;
  System& operator=(const System&) = delete;

  /// Lists the features of the kernels that have an exact covariance. Unless they are `covered` by
  /// that, their rest joins the errors.
  void list(Listing listing, bool covered);

  /// Puts stand-ins in the place of the censored rows.
  void censor(const Execution& execution);

  /// (rows, weights)
  Matrix design(const Execution& execution = {1}) const;
  /// (rows, rows) The lower triangle, given the design of the pieces that are not covered.
  Matrix covariance(const Matrix& finite, const Execution& execution) const;
  /// The prior of the sum of the outputs times `mix` at some points, but for the covered pieces.
  struct Prior {
    Matrix design;  ///< (points, their weights) They come first among all weights.
    Vector mean;
    double rest = 0;
  };
  Prior at(const Vector& mix, const Rows& points, FeatureCache& cache) const;

  struct Exact : Reach {
    const Kernel* kernel;
    std::unique_ptr<Covariance> covariance;
  };

  std::vector<Given> outputs;
  Chained chain;
  std::vector<Exact> exact;
  std::vector<Piece> pieces;
  Index weights = 0;
  Matrix residuals;  ///< (rows, columns)
  Vector variances;  ///< (rows) Of the errors.
  /// Those two hold these, if any row is censored.
  std::optional<StandIns> stand_ins;

 private:
  void add(const Reach& reach, Features features, bool covered);
};

}  // namespace bayeschaos
