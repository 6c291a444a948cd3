#include "transforms/warp_prior.hpp"

#include <algorithm>

#include "support/order.hpp"

namespace bayeschaos {
namespace {

// Whether a quarter of the runs crowd at the end that is furthest from the origin, where a warp
// would be steepest.
bool levels_off(const Extent& extent, bool rising) {
  const double crowd =
      rising ? extent.highest - extent.upper_quartile : extent.lower_quartile - extent.lowest;
  return crowd < 0.12 * (extent.highest - extent.lowest);
}

// A negative power has a pole and a positive one a zero, so their straight ends come sooner.
Warp warp_about(const Extent& extent, double origin, double power, double reach_factor) {
  const bool rising = origin < extent.lowest;
  const double nearest = std::log(rising ? extent.lowest - origin : origin - extent.highest);
  const double furthest = std::log(rising ? extent.highest - origin : origin - extent.lowest);
  const double half = (furthest - nearest) / 2;
  // It would press the largest values into one, from which any error leads far past them.
  if (!(power * half > -3)) return {};
  const double reach = reach_factor * std::min(2 * half, 6.0);
  // Runs that crowd at the steep end show an output that levels off there.
  const double crowding =
      furthest - std::log(rising ? extent.upper_quartile - origin : origin - extent.lower_quartile);
  const double rise = std::min(reach, 8 * crowding);
  const Warp warp{origin, (rising ? 1 : -1) * std::exp(nearest + half), power,
                  -half - std::min(reach, power > 0 ? 1 / power : reach),
                  half + std::min(rise, power < 0 ? -0.5 * reach_factor / power : rise)};
  return warp.valid() ? warp : Warp();
}

// Whether it goes far beyond its typical size on both sides of 0.
bool spans_decades(const Extent& extent) {
  const auto [shorter, longer] = std::minmax({-extent.lowest, extent.highest});
  return extent.size > 1e-9 * longer && shorter > 3 * extent.size && longer > 8 * extent.size;
}
Warp two_sided_warp(const Extent& extent, Warp warp, double reach_factor) {
  const double share = warp.kind == Warp::Kind::sinh ? 0.5 : 0.25;
  const double most = warp.kind == Warp::Kind::sinh ? 90 : 16;
  std::tie(warp.lowest, warp.highest) = std::pair(-most, most);
  const double low = warp.fitted(extent.lowest);
  const double high = warp.fitted(extent.highest);
  const double reach = reach_factor * std::min(share * (high - low), 6.0);
  std::tie(warp.lowest, warp.highest) =
      std::pair(std::max(low - reach, -most), std::min(high + reach, most));
  return std::max(-low, high) < most && warp.valid() ? warp : Warp();
}

// The curve turns straight at this share of the way from its flattest run to its steepest.
void bend_knee(const Extent& extent, double share, Warp& warp) {
  if (warp.kind == Warp::Kind::sinh) {
    const double reach = share * std::max(-warp.fitted(extent.lowest), warp.fitted(extent.highest));
    std::tie(warp.lowest, warp.highest) = std::pair(-reach, reach);
    return;
  }
  // The runs lie evenly about 0 in the logarithm.
  const double half = std::abs(std::log((extent.highest - warp.origin) / warp.size));
  warp.highest = (2 * share - 1) * half;
}

}  // namespace

Extent::Extent(const Vector& y)
    : lowest(y.minCoeff()),
      highest(y.maxCoeff()),
      lower_quartile(order_statistic(y, 0.25)),
      upper_quartile(-order_statistic(-y, 0.25)),
      size(order_statistic(y.cwiseAbs(), 0.5)),
      lower_step(order_statistic(y, 2.5 / static_cast<double>(y.size())) - lowest),
      upper_step(order_statistic(-y, 2.5 / static_cast<double>(y.size())) + highest) {
  const double range = highest - lowest;
  short_end = ((y.array() - y.mean()) / range).cube().sum() > 0 ? -1 : 1;
  // An output that piles up at its end would gain without limit from an origin next to it.
  if (((y.array() - (short_end < 0 ? lowest : highest)).abs() <= 1e-6 * range).count() > 1)
    short_end = 0;
}

bool WarpFamily::suits(const Extent& extent) const {
  const double range = extent.highest - extent.lowest;
  if (kind == Kind::decades) return spans_decades(extent);
  if (kind == Kind::levelling)
    return std::min(extent.lower_step, extent.upper_step) > 1e-11 * range &&
           std::max(extent.lower_quartile - extent.lowest, extent.highest - extent.upper_quartile) <
               0.2 * range;
  if (kind == Kind::logarithm)
    return extent.short_end != 0 && !levels_off(extent, extent.short_end < 0);
  const double ratio = extent.lowest > 0    ? extent.highest / extent.lowest
                       : extent.highest < 0 ? extent.lowest / extent.highest
                                            : 1;
  return ratio > 1.05 && !levels_off(extent, extent.lowest > 0);
}

std::vector<Warp> WarpFamily::at(const std::vector<Extent>& extents, const Vector& z) const {
  const double parameter = mean + std * z[0];
  const double reach_factor = std::exp(0.3 + 0.7 * z[WarpPrior::reach]);
  std::vector<Warp> warps(extents.size());
  for (std::size_t k = 0; k < extents.size(); ++k) {
    const Extent& extent = extents[k];
    if (!suits(extent)) continue;
    if (kind == Kind::power) {
      warps[k] = warp_about(extent, 0, parameter, reach_factor);
    } else if (kind == Kind::logarithm) {
      const double end = extent.short_end < 0 ? extent.lowest : extent.highest;
      const double gap = (extent.highest - extent.lowest) * std::exp(parameter);
      warps[k] = warp_about(extent, end + extent.short_end * gap, 0, reach_factor);
    } else if (kind == Kind::decades) {
      warps[k] = two_sided_warp(
          extent, {0, extent.size * std::exp(parameter), 0, 0, 0, Warp::Kind::sinh}, reach_factor);
    } else {
      const double low = extent.lowest - extent.lower_step * std::exp(parameter);
      const double high = extent.highest + extent.upper_step * std::exp(mean + std * z[2]);
      warps[k] = two_sided_warp(
          extent, {(low + high) / 2, (high - low) / 2, 0, 0, 0, Warp::Kind::tanh}, reach_factor);
    }
  }
  for (std::size_t k = 0; k < extents.size() && knee; ++k) {
    if (warps[k].curved()) bend_knee(extents[k], 1 / (1 + std::exp(-z[2])), warps[k]);
  }
  return warps;
}

std::vector<WarpFamily> warp_families(const std::vector<Extent>& extents, const Warp& cheaper) {
  std::vector<WarpFamily> families{{WarpFamily::Kind::power, 0, 0.6},
                                   {WarpFamily::Kind::logarithm, -1, 1.5},
                                   {WarpFamily::Kind::decades, 0, 1.5},
                                   {WarpFamily::Kind::levelling, -0.5, 1.5}};
  if (cheaper.curved() && cheaper.kind == Warp::Kind::power && cheaper.origin == 0)
    families[0] = {WarpFamily::Kind::power, cheaper.power, 0.25};
  const auto unsuited = [&](const WarpFamily& family) {
    const auto suits = [&](const Extent& extent) { return family.suits(extent); };
    return 2 * static_cast<std::size_t>(std::count_if(extents.begin(), extents.end(), suits)) <=
           extents.size();
  };
  families.erase(std::remove_if(families.begin(), families.end(), unsuited), families.end());
  return families;
}

WarpPrior::WarpPrior(WarpFamily family, std::vector<Extent> extents, Matrix runs,
                     std::vector<Extent> learned)
    : family_(family),
      extents_(std::move(extents)),
      runs_(std::move(runs)),
      learned_(std::move(learned)) {}

void WarpPrior::decode(const Vector& z, double /*variance*/, const DrawNumber* /*number*/,
                       Parts& parts) const {
  std::vector<Warp> warps = family_.at(extents_, z);
  Matrix values = runs_;
  for (Index k = 0; k < values.cols(); ++k) values.col(k) = WarpedValues(warps[k], runs_.col(k)).z;
  parts.scale = scale_about(values, values.rows(), std::move(warps));
}

std::optional<Seen> WarpPrior::apply(const Vector& z, const Data& data, const Seen& seen) const {
  const std::vector<Warp> warps = family_.at(learned_, z);
  for (std::size_t k = 0; k < warps.size(); ++k) {
    if (std::abs(z[0]) > 10 || (warps[k].identity() && family_.suits(learned_[k])))
      return std::nullopt;
  }
  Seen out = warped(data, seen, warps);
  const OutputScale scale = scale_about(out.values, data.sites.size(), {});
  return standardised(data, std::move(out), scale);
}

}  // namespace bayeschaos
