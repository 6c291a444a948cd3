#include "transforms/input_map.hpp"

#include "basis/encoding.hpp"
#include "basis/ranking.hpp"
#include "support/message.hpp"
#include "support/order.hpp"

namespace bayeschaos {
namespace {

// Most coordinates need none, and the rest level off at one or two standard deviations.
constexpr VariancePrior bend_prior{-1, 0.8, 0, 3};
// A sharper one would fold the runs on each side of a step into one point. Any direction that
// parted them would then fit exactly, wherever in the gap the step lay.
constexpr double sharpest_bend = 1;

// The bend at a coordinate of its prior, and the slope of its logarithm.
std::pair<double, double> bend_at(double z) {
  const double free = bend_prior.at(z);
  const double kept = 1 / (1 + std::pow(free / sharpest_bend, 4));
  return {free * std::pow(kept, 0.25), kept * bend_prior.slope(z)};
}

}  // namespace

Law InputMap::law(const Inputs& inputs, Index k) const {
  return mixes() ? Law::normal(0, width) : inputs.law(k);
}

Coordinates InputMap::coordinates(const Inputs& inputs, std::vector<Index>& used) const {
  Coordinates all{inputs, {}};
  used = natural_order(size(inputs));
  for (Index k = 0; k < size(inputs); ++k) {
    const Range range = limits.empty() ? Range() : limits[k];
    if (!mixes() && !range.bounded() && bend(k) == 0) continue;
    used[k] = all.size();
    all.combinations.push_back(
        {law(inputs, k), mixes() ? Vector(directions.col(k)) : Vector::Unit(inputs.size(), k),
         mixes(), range, bend(k)});
  }
  return all;
}

Basis InputMap::basis(const Inputs& inputs, const IndexSet& terms) const {
  if (identity()) return {inputs, terms};
  std::vector<Index> used;
  const Coordinates all = coordinates(inputs, used);
  return {inputs, renumbered(terms, used, all.size()), all.combinations};
}

InputMap::Values InputMap::at(const Inputs& inputs, const Matrix& t) const {
  Values out;
  out.sums = mixes() ? Matrix(dense::product(t, directions) / width) : t;
  out.slopes.setOnes(t.rows(), out.sums.cols());
  for (Index k = 0; k < static_cast<Index>(limits.size()); ++k) {
    const auto standard = [&](double limit) {
      return std::isinf(limit) ? limit : law(inputs, k).standardise(limit);
    };
    const Eigen::ArrayXd held =
        out.sums.col(k).max(standard(limits[k].lowest)).min(standard(limits[k].highest));
    out.slopes.col(k) = (held == out.sums.col(k)).cast<double>();
    out.sums.col(k) = held;
  }
  out.values = out.sums;
  for (Index k = 0; k < bends.size(); ++k) {
    if (bends[k] == 0) continue;
    const double gain = bend_gain(bends[k]);
    simd::kernels().saturate(bends[k], gain, out.values.col(k).data(), t.rows());
    out.slopes.col(k) *= gain * bends[k] * (1 - (out.values.col(k) / gain).square());
  }
  return out;
}

void InputMap::write(Writer& out) const {
  out.matrix(directions);
  out.real(width);
  out.matrix(bends);
  out.integer(static_cast<Index>(limits.size()));
  for (const Range range : limits) bayeschaos::write(out, range);
}

InputMap InputMap::read(Reader& in, const Inputs& inputs) {
  InputMap map{in.matrix(), in.variance(), in.vector()};
  const Index size = map.size(inputs);
  for (Index left = in.integer(0, size); left > 0; --left) map.limits.push_back(read_range(in));
  require((!map.mixes() || (map.directions.rows() == inputs.size() && size <= inputs.size())) &&
              map.directions.allFinite() && map.width > 0 &&
              (map.bends.size() == 0 || map.bends.size() == size) && map.bends.allFinite() &&
              (map.bends.array() >= 0).all() &&
              (map.limits.empty() || static_cast<Index>(map.limits.size()) == size),
          "a map of the inputs is out of range");
  return map;
}

Vector MapPrior::start() const {
  // A sum starts nearly straight. An input has a bend only where that is being tried.
  Vector z = Vector::Constant(size(), base.mixes() ? -0.5 : 0.7);
  // This is the length at which normal weights have most of their mass.
  if (learns_directions)
    z.tail(direction_size()) = std::sqrt(base.directions.rows()) *
                               Matrix(base.directions.colwise().normalized()).reshaped();
  return z;
}

InputMap MapPrior::decode(const Vector& z) const {
  InputMap map = base;
  for (std::size_t k = 0; k < bent.size(); ++k)
    map.bends[bent[k]] = map.width * bend_at(z[static_cast<Index>(k)]).first;
  if (!learns_directions) return map;
  map.directions.reshaped() = z.tail(direction_size());
  map.directions.colwise().normalize();
  return map;
}

Vector MapPrior::pull_back(const Vector& z, const MapGradient& by) const {
  Vector by_z(size());
  auto first = static_cast<Index>(bent.size());
  for (Index k = 0; k < first; ++k) by_z[k] = by.log_bends[bent[k]] * bend_at(z[k]).second;
  for (Index k = 0, inputs = base.directions.rows(); first < size(); ++k, first += inputs) {
    const Vector unit = z.segment(first, inputs).normalized();
    by_z.segment(first, inputs) = (by.directions.col(k) - by.directions.col(k).dot(unit) * unit) /
                                  z.segment(first, inputs).norm();
  }
  return by_z;
}

// A normal prior would draw the weights to zero, where they have no direction. This one keeps them
// near a sphere.
double MapPrior::penalty(const Vector& z, VectorRef by_z) const {
  double energy = 0;
  for (Index first = size() - direction_size(), inputs = base.directions.rows(); first < size();
       first += inputs) {
    const Vector weights = z.segment(first, inputs);
    const double excess = weights.norm() - std::sqrt(inputs);
    energy += excess * excess - weights.squaredNorm() / 2;
    by_z.segment(first, inputs) += (2 * excess / weights.norm() - 1) * weights;
  }
  return energy;
}

}  // namespace bayeschaos
