#include "bayeschaos/warp.hpp"

#include <algorithm>
#include <cmath>

#include "simd/kernels.hpp"

namespace bayeschaos {
namespace {

// Both are for a positive size.
double from_log(double u, double power) { return power == 0 ? u : std::expm1(power * u) / power; }
double to_log(double z, double power) { return power == 0 ? z : std::log1p(power * z) / power; }

// (y - origin) / size between the straight ends, as a function of sign(size) z.
struct WarpCurve {
  explicit WarpCurve(const Warp& warp)
      : kind(warp.kind),
        power(warp.power),
        least(from_log(warp.lowest, power)),
        most(from_log(warp.highest, power)) {}

  double at(double z) const {
    return kind == Warp::Kind::power  ? std::exp(to_log(z, power))
           : kind == Warp::Kind::sinh ? std::sinh(z)
                                      : std::tanh(z);
  }

  double inverse(double ratio) const {
    return kind == Warp::Kind::power  ? from_log(std::log(ratio), power)
           : kind == Warp::Kind::sinh ? std::asinh(ratio)
                                      : std::atanh(ratio);
  }

  double derivative(double z, int order) const {
    if (kind == Warp::Kind::sinh) return order % 2 == 0 ? std::sinh(z) : std::cosh(z);
    if (kind == Warp::Kind::power) {
      double value = at(z) / (1 + power * z);
      for (int k = 1; k < order; ++k) value *= (1 - k * power) / (1 + power * z);
      return value;
    }
    if (order == 1) return std::pow(std::cosh(z), -2);
    // Leibniz's rule on tanh'' = -2 tanh tanh'.
    double sum = std::tanh(z) * derivative(z, order - 1);
    double ways = 1;
    for (int k = 1; k <= order - 2; ++k) {
      ways *= static_cast<double>(order - 1 - k) / k;
      sum += ways * derivative(z, k) * derivative(z, order - 1 - k);
    }
    return -2 * sum;
  }

  double held(double z) const { return std::clamp(z, least, most); }

  Warp::Kind kind;
  double power;
  double least;
  double most;
};

double confined(const Warp& warp, double y) {
  const auto [low, high] = warp.bounds;
  if (warp.periodic && !(y >= low && y < high))
    y -= (high - low) * std::floor((y - low) / (high - low));
  return std::clamp(y, low, high);
}

}  // namespace

double Warp::fitted(double y) const {
  if (!curved()) return y;
  const WarpCurve curve(*this);
  const double ratio = (y - origin) / size;
  const double held = std::clamp(ratio, curve.at(curve.least), curve.at(curve.most));
  const double z = curve.inverse(held);
  return std::copysign(1.0, size) *
         (held == ratio ? z : z + (ratio - held) / curve.derivative(z, 1));
}

double Warp::physical(double z) const {
  if (!curved()) return confined(*this, z);
  const WarpCurve curve(*this);
  const double own = std::copysign(1.0, size) * z;
  const double held = curve.held(own);
  // As one product, a value far below the straight end keeps its digits.
  if (kind == Kind::power)
    return confined(*this,
                    origin + size * curve.at(held) * (1 + (own - held) / (1 + power * held)));
  const double beyond = own == held ? 0 : (own - held) * curve.derivative(held, 1);
  return confined(*this, origin + size * (curve.at(held) + beyond));
}

double Warp::slope(double z) const {
  if (!curved()) return 1;
  const WarpCurve curve(*this);
  return std::abs(size) * curve.derivative(curve.held(std::copysign(1.0, size) * z), 1);
}

double Warp::derivative(double z, int order) const {
  if (bounds.bounded() && !periodic && !bounds.holds(unbounded().physical(z))) return 0;
  if (order == 1) return slope(z);
  const WarpCurve curve(*this);
  const double sign = std::copysign(1.0, size);
  if (!curved() || curve.held(sign * z) != sign * z) return 0;
  return size * std::pow(sign, order) * curve.derivative(sign * z, order);
}

bool Warp::covers(const Vector& y) const {
  const WarpCurve curve(*this);
  const Eigen::ArrayXd ratios = (y.array() - origin) / size;
  return !curved() || (ratios >= curve.at(curve.least) && ratios <= curve.at(curve.most)).all();
}

void Warp::to_physical(Eigen::Ref<Vector> values) const {
  if (curved() && kind != Kind::power) {
    for (double& value : values) value = physical(value);
    return;
  }
  if (const WarpCurve curve(*this); curved())
    simd::kernels().unwarp({origin, size, power, curve.least, curve.most}, values.data(),
                           values.size());
  if (!bounds.bounded()) return;
  for (double& value : values) value = confined(*this, value);
}

bool Warp::valid() const {
  if (!(bounds.lowest < bounds.highest) || (periodic && std::isinf(bounds.highest - bounds.lowest)))
    return false;
  const double reach = std::max(-lowest, highest);
  return !curved() ||
         (std::isfinite(origin) && std::isnormal(size) && lowest < highest && !periodic &&
          (kind == Kind::power
               ? std::abs(power) <= 10 && reach * std::max(std::abs(power), 0.1) < 30
               : power == 0 && reach < (kind == Kind::sinh ? 100 : 17)));
}

}  // namespace bayeschaos
