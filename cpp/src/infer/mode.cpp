#include "infer/mode.hpp"

#include <cmath>

#include "support/dense.hpp"
#include "support/message.hpp"
#include "support/random.hpp"

namespace bayeschaos {
namespace {

// In some coordinates, by differences of the gradient.
class Hessian {
 public:
  Hessian(const Objective& energy, const Vector& point, const std::vector<Index>& coordinates)
      : energy_(energy),
        point_(point),
        coordinates_(coordinates),
        least_(energy(point, gradient_)) {}

  // The runs may pin a direction to many digits, so a step shrinks until it stays near the mode.
  Vector times(const Vector& unit) const {
    Vector direction = Vector::Zero(point_.size());
    direction(coordinates_) = unit;
    Vector there;
    double step = 1e-3;
    while (!(energy_(point_ + step * direction, there) < least_ + 1) && step > 1e-8) step /= 10;
    return (there - gradient_)(coordinates_) / step;
  }

 private:
  const Objective& energy_;
  const Vector& point_;
  const std::vector<Index>& coordinates_;
  Vector gradient_;
  double least_;
};

}  // namespace

Mode find_mode(const Objective& energy, const Vector& start, StopRule stop,
               const Minimiser& minimiser) {
  Mode best{start, HUGE_VAL};
  const Objective keeping = [&](const Vector& point, Vector& gradient) {
    const double value = energy(point, gradient);
    if (value < best.energy) best = {point, value};
    // A line search backs away from a high wall, but not from infinity.
    return std::isfinite(value) ? value : 1e10;
  };
  if (start.size() == 0) {
    Vector none;
    keeping(start, none);
    return best;
  }
  require(static_cast<bool>(minimiser), "this build has no NLopt; set FitOptions::minimiser");
  minimiser(keeping, start, stop);
  return best;
}

Matrix curvature_at(const Objective& energy, const Vector& point,
                    const std::vector<Index>& coordinates) {
  const auto count = static_cast<Index>(coordinates.size());
  Matrix curvature(count, count);
  if (count == 0) return curvature;
  const Hessian hessian(energy, point, coordinates);
  for (Index k = 0; k < count; ++k) curvature.col(k) = hessian.times(Vector::Unit(count, k));
  return (curvature + curvature.transpose()) / 2;
}

Curvatures principal_curvatures(const Objective& energy, const Vector& point,
                                const std::vector<Index>& coordinates) {
  constexpr Index probes = 3;
  constexpr Index steps = 12;
  const auto count = static_cast<Index>(coordinates.size());
  if (count <= 100)
    return {dense::eigenpairs(curvature_at(energy, point, coordinates)).values,
            Eigen::ArrayXd::Ones(count)};
  const Hessian hessian(energy, point, coordinates);
  Random random(0, Stream::chain);
  Curvatures found{Eigen::ArrayXd(probes * steps), Eigen::ArrayXd(probes * steps)};
  for (Index probe = 0; probe < probes; ++probe) {
    Matrix basis = Matrix::Zero(count, steps);
    Matrix images(count, steps);
    Vector next = random.normals(count, 1).cwiseSign();
    for (Index k = 0; k < steps; ++k) {
      for (int pass = 0; pass < 2; ++pass)
        next -= dense::product(basis, dense::product(basis.transpose(), next));
      basis.col(k) = next.normalized();
      images.col(k) = next = hessian.times(basis.col(k));
    }
    const Matrix projected = dense::product(basis.transpose(), images);
    const dense::Eigenpairs pairs = dense::eigenpairs((projected + projected.transpose()) / 2);
    found.values.segment(probe * steps, steps) = pairs.values;
    found.counts.segment(probe * steps, steps) =
        static_cast<double>(count) / probes * pairs.vectors.row(0).transpose().array().square();
  }
  return found;
}

}  // namespace bayeschaos
