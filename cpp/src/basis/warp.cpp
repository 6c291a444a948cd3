#include "bayeschaos/warp.hpp"

#include <algorithm>
#include <cmath>

#include "simd/kernels.hpp"

namespace bayeschaos {
namespace {

// Both are for a positive size.
double from_log(double u, double power) { return power == 0 ? u : std::expm1(power * u) / power; }
double to_log(double z, double power) { return power == 0 ? z : std::log1p(power * z) / power; }

double within(const Warp& warp, double z) {
  return std::clamp(z, from_log(warp.lowest, warp.power), from_log(warp.highest, warp.power));
}

}  // namespace

double Warp::fitted(double y) const {
  if (identity()) return y;
  const double ratio = (y - origin) / size;
  const double held = std::clamp(ratio, std::exp(lowest), std::exp(highest));
  return std::copysign(1.0, size) *
         (from_log(std::log(held), power) + (ratio - held) * std::pow(held, power - 1));
}

double Warp::physical(double z) const {
  if (identity()) return z;
  const double own = std::copysign(1.0, size) * z;
  const double held = within(*this, own);
  return origin + size * std::exp(to_log(held, power)) * (1 + (own - held) / (1 + power * held));
}

double Warp::slope(double z) const {
  if (identity()) return 1;
  return std::abs(size) *
         std::exp((1 - power) * to_log(within(*this, std::copysign(1.0, size) * z), power));
}

double Warp::derivative(double z, int order) const {
  const double sign = std::copysign(1.0, size);
  if (order > 1 && (identity() || within(*this, sign * z) != sign * z)) return 0;
  double value = slope(z);
  for (int k = 1; k < order; ++k) value *= sign * (1 - k * power) / (1 + power * sign * z);
  return value;
}

bool Warp::covers(const Vector& y) const {
  const Eigen::ArrayXd ratios = (y.array() - origin) / size;
  return identity() || (ratios >= std::exp(lowest) && ratios <= std::exp(highest)).all();
}

void Warp::to_physical(Eigen::Ref<Vector> values) const {
  if (identity()) return;
  simd::kernels().unwarp({origin, size, power, from_log(lowest, power), from_log(highest, power)},
                         values.data(), values.size());
}

bool Warp::valid() const {
  return identity() || (std::isfinite(origin) && std::isnormal(size) && lowest < highest &&
                        std::abs(power) <= 10 &&
                        std::max(-lowest, highest) * std::max(std::abs(power), 0.1) < 30);
}

}  // namespace bayeschaos
