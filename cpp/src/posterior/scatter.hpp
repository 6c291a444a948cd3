// The scatter of a random simulator, as more inputs: one standard normal score for each function.
//
//   run = map(function(x) + size(x) * shape(score))
//
// The size is the learned noise, in the output's own units. The shape is that of the runs'
// residuals about the same draw of the function, so the errors of the two are drawn together. The
// rising map holds what a shift and a stretch cannot, such as a ceiling or two kinds of outcome: it
// gives the model's runs at the sites the distribution of the real ones.
#pragma once

#include "noise/quantile_map.hpp"
#include "noise/scatter_shape.hpp"
#include "posterior/model.hpp"

namespace bayeschaos {

class GroupDraws;

/// Of a plain model, to which it refers.
class Scatter {
 public:
  /// Past this many functions, their scatters are taken as independent, and share scores in turn.
  static constexpr Index most_scores = 64;

  explicit Scatter(const Model& model);

  /// How many scores a point needs.
  Index size() const { return std::min(functions_, most_scores); }
  bool is_joint() const { return functions_ <= most_scores; }
  /// From independent scores to ones that are correlated as the residuals are.
  Matrix correlated(const Matrix& scores) const;
  /// (points, outputs) Runs about the posterior mean, for independent scores.
  Matrix central(const Points& x, const Matrix& scores) const;

 private:
  friend class ScatterDraws;

  // One draw of a function's scatter.
  struct Drawn {
    Matrix quantiles;
    QuantileMap map;
    Range bounds;
  };
  // One that no run passes, and the probability that none can.
  struct Bound {
    double value;
    double probability;
  };
  struct Function {
    Index score = 0;
    ScatterShape shape;
    Bound lower{-HUGE_VAL, 0};
    Bound upper{HUGE_VAL, 0};
    bool whole = false;  // Whether every run is a whole number.
    Drawn central;
  };
  // Some runs of a group.
  struct Source {
    const Group* group;
    Sites sites;
    std::vector<Index> rows;
    std::vector<Index> of_rows;  // Their sites.
    std::vector<Function> functions;
    Matrix scores;  // (runs, any) At which the model makes its own runs there.
  };

  Source source_of(const Group& group) const;
  /// Finds the shape of one function, and returns its central residuals.
  Vector learn(Source& source, Index place, const Vector& z, const Vector& sizes) const;
  Vector typical_sizes(const Group& group, const Points& x) const;
  /// Given the function's (sites) values and the scatter's sizes there, in the output's units.
  /// Without `random`, the centre of such draws.
  Drawn drawn(const Source& source, Index place, const Vector& centres, const Vector& sizes,
              Random* random) const;
  static Bound floor_of(const Vector& y, const Vector& simulated);
  /// From values of one function on the scale of its warp to runs, in place.
  static void add(const Function& function, const Drawn& drawn, const Warp& warp, const Points& x,
                  const Vector& sizes, const Matrix& scores, Eigen::Ref<Vector> values);

  const Model& model_;
  std::vector<Source> sources_;
  Index functions_ = 0;
  Matrix root_;
};

/// For the draws of one member of a random group, at some points. It refers to its arguments.
class ScatterDraws {
 public:
  ScatterDraws(const Scatter& scatter, const Group& group, const Member& member,
               const GroupDraws& draws, const Points& x);

  /// From the (points, outputs) of draw k on the scales of these warps to runs, in place. The
  /// scores are correlated ones.
  void to_runs(const GroupDraws& draws, Index k, const OutputScale& scale, const Matrix& scores,
               Random& random, Matrix& values) const;

 private:
  const Scatter& scatter_;
  const Scatter::Source* source_;
  const Points& x_;
  Matrix design_;  // At the sites.
  Vector at_sites_;
  Vector at_points_;
};

/// (points, outputs) Of any model: its central runs, or if there are no scores, its mean.
Matrix central_runs(const Model& model, const Points& x, const Matrix& scores,
                    const Execution& execution = {1});
/// How many scores those need.
Index scatter_size(const Model& model);

}  // namespace bayeschaos
