// The least of an energy, and its shape there.
#pragma once

#include <functional>
#include <vector>

#include "bayeschaos/execution.hpp"
#include "bayeschaos/minimiser.hpp"

namespace bayeschaos {

struct Learner {
  Minimiser minimiser;
  Seed seed;
  Execution execution;
  /// Told the share that is done, from any thread.
  std::function<void(double)> progress;
  /// How far the structure is behind the best, in energy. Its modes are found that much more
  /// roughly.
  double behind = 0;
};

struct Mode {
  Vector point;
  double energy;
};

/// The best point that the minimiser meets.
Mode find_mode(const Objective& energy, const Vector& start, StopRule stop,
               const Minimiser& minimiser);

/// (coordinates, coordinates) The energy's second derivatives in some coordinates, by differences.
Matrix curvature_at(const Objective& energy, const Vector& point,
                    const std::vector<Index>& coordinates);

/// Eigenvalues of that matrix, and how many of them each stands for.
struct Curvatures {
  Eigen::ArrayXd values;
  Eigen::ArrayXd counts;
};

/// With over a hundred coordinates they are nodes of Lanczos' quadrature, which takes 36
/// evaluations and gives the sum of a smooth function of them to within a few percent.
Curvatures principal_curvatures(const Objective& energy, const Vector& point,
                                const std::vector<Index>& coordinates);

}  // namespace bayeschaos
