#include "kernels/spectrum_prior.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "parts/hinge.hpp"

namespace bayeschaos {
namespace {

// The coordinates: those that all inputs share, then each input's own and one for each degree.
namespace shared {
enum : std::uint8_t { level, rate, power, size };
}
namespace own {
enum : std::uint8_t { amplitude, rate, power, parity, main, size };
}

struct Normal {
  double mean;
  double std;
  double at(double z) const { return mean + std * z; }
};

// All are of logarithms.
constexpr Normal level_prior{-3.3, 2.5};
constexpr Normal rate_prior{0.9, 0.35};
constexpr Normal power_prior{0, 0.25};

constexpr double amplitude_std = 2;
constexpr double own_rate_std = 0.35;
constexpr double own_power_std = 0.15;
constexpr double main_std = 1.2;
constexpr double degree_std = 1;
// An input of small effect spans little of its own scale, so its spectrum also falls faster.
constexpr double rate_per_amplitude = -0.05;
// Far below anything that matters, and far enough above underflow for products to stay fast.
constexpr double least_log_variance = -80;

Hinge parity_drop(double z) { return {z, 1.5, 8}; }
Hinge rate_drop(double z) { return {-z, 2, 3}; }  // for a response that oscillates

Hinge rate_rise(double z, bool gentle) { return {z, 1, gentle ? 2.0 : 0}; }

// The curve that one input's log variances follow over degree.
struct Curve {
  Curve(const Vector& z, Index block, double steepening)
      : deviation(amplitude_std * z[block + own::amplitude]),
        slow(rate_drop(z[block + own::rate])),
        rate(std::exp(steepening - slow.value + rate_prior.at(z[shared::rate]) +
                      own_rate_std * z[block + own::rate] + rate_per_amplitude * deviation)),
        power(std::exp(power_prior.at(z[shared::power]) + own_power_std * z[block + own::power])),
        first_step(std::exp2(power) - 1),
        even(parity_drop(z[block + own::parity])),
        odd(parity_drop(-z[block + own::parity])) {}

  // 0 at degree 1 and 1 at degree 2.
  double shape(double log_degree) const { return (std::exp(power * log_degree) - 1) / first_step; }

  double deviation;
  Hinge slow;
  double rate;
  double power;
  double first_step;
  Hinge even;
  Hinge odd;
};

}  // namespace

const Index SpectrumPrior::shared_size = shared::size;

SpectrumPrior::SpectrumPrior(const std::vector<int>& top_degrees, Shape shape)
    : layout_(top_degrees),
      shape_(std::move(shape)),
      log_degrees_(Eigen::ArrayXd::LinSpaced(IndexSet::max_degree, 1, IndexSet::max_degree).log()) {
}

SpectrumPrior SpectrumPrior::of_inputs(const Inputs& inputs, std::vector<int> top_degrees,
                                       Shape shape) {
  shape.unordered.clear();
  for (Index i = 0; i < inputs.size(); ++i) {
    if (!inputs.law(i).is_categorical() || top_degrees[i] == 0) continue;
    shape.unordered.push_back(i);
    top_degrees[i] = inputs.law(i).max_degree();
  }
  return {top_degrees, std::move(shape)};
}

bool SpectrumPrior::is_unordered(Index input) const {
  return std::count(shape_.unordered.begin(), shape_.unordered.end(), input) > 0;
}

Index SpectrumPrior::block(Index input) const {
  return shared::size + input * own::size + layout_.first(input);
}

Spectrum SpectrumPrior::decode(const Vector& z) const {
  Spectrum spectrum{layout_, Vector(layout_.size()), Vector(layout_.inputs())};
  // Interactions outnumber main effects ever more as inputs are added, so each must be weaker.
  const double level =
      level_prior.at(z[shared::level]) - 0.7 * std::log(static_cast<double>(layout_.inputs()) / 8);
  const Hinge rise = rate_rise(z[shared::rate], shape_.gentle);
  for (Index i = 0; i < layout_.inputs(); ++i) {
    const Curve curve(z, block(i), rise.value);
    const bool unordered = is_unordered(i);
    const double log_main = main_std * z[block(i) + own::main];
    for (int n = 0; n < layout_.top(i); ++n) {
      const double first = level + curve.deviation - log_main;
      const double log_variance = unordered ? first - std::log(layout_.top(i))
                                            : first - curve.rate * curve.shape(log_degrees_[n]) -
                                                  (n % 2 == 0 ? curve.odd : curve.even).value +
                                                  degree_std * z[block(i) + own::size + n];
      spectrum.factor[layout_.first(i) + n] = std::exp(std::max(log_variance, least_log_variance));
    }
    spectrum.main[i] = std::exp(log_main);
  }
  spectrum.interaction = shape_.interactions ? 1 : 0;
  const double total = layout_.size() > 0 ? spectrum.total() : 1;
  spectrum.interaction /= total;
  spectrum.main /= total;
  return spectrum;
}

Vector SpectrumPrior::pull_back(const Vector& z, const Spectrum& spectrum,
                                const SpectrumGradient& gradient) const {
  const Vector masses = spectrum.masses();
  const Vector main_shares = spectrum.main.cwiseProduct(masses);
  const Vector total_shares = spectrum.variances_from(1);
  // Raising any variance lowers all of them, because their sum is held at 1.
  const double by_all = gradient.tail(layout_.inputs() + 1).sum();
  Vector by_z = Vector::Zero(size());
  const Hinge rise = rate_rise(z[shared::rate], shape_.gentle);
  for (Index i = 0; i < layout_.inputs(); ++i) {
    const Curve curve(z, block(i), rise.value);
    auto by_own = by_z.segment(block(i), own::size + layout_.top(i));
    const bool unordered = is_unordered(i);
    double by_amplitude = 0;
    double by_log_rate = 0;
    double by_log_power = 0;
    for (int n = 0; n < layout_.top(i); ++n) {
      const int position = layout_.first(i) + n;
      if (spectrum.factor[position] <= std::exp(least_log_variance)) continue;
      const double slope =
          gradient[position] - by_all * total_shares[i] * spectrum.factor[position] / masses[i];
      by_amplitude += slope;
      if (unordered) continue;
      const double shape = curve.shape(log_degrees_[n]);
      const double shape_slope = (shape + 1 / curve.first_step) * log_degrees_[n] -
                                 shape * std::log(2.0) * (1 + 1 / curve.first_step);
      by_log_rate -= slope * curve.rate * shape;
      by_log_power -= slope * curve.rate * shape_slope * curve.power;
      by_own[own::parity] += slope * (n % 2 == 0 ? curve.odd.slope : -curve.even.slope);
      by_own[own::size + n] = slope * degree_std;
    }
    by_own[own::amplitude] = amplitude_std * (by_amplitude + rate_per_amplitude * by_log_rate);
    by_own[own::rate] = (own_rate_std + curve.slow.slope) * by_log_rate;
    by_own[own::power] = own_power_std * by_log_power;
    by_own[own::main] =
        main_std * (gradient[layout_.size() + i] - by_all * main_shares[i] - by_amplitude);
    by_z[shared::level] += level_prior.std * by_amplitude;
    by_z[shared::rate] += (rate_prior.std + rise.slope) * by_log_rate;
    by_z[shared::power] += power_prior.std * by_log_power;
  }
  return by_z;
}

Vector SpectrumPrior::start(Start kind) const {
  Vector z = Vector::Zero(size());
  if (kind == Start::smooth && shape_.gentle) z[shared::rate] = 1;
  if (kind != Start::flat) return z;
  z[shared::power] = 2;
  for (Index i = 0; i < layout_.inputs(); ++i) z[block(i) + own::rate] = -3.5;
  return z;
}

// A parity's hinge is a steep wall.
Vector SpectrumPrior::step_scales() const {
  Vector scales = Vector::Ones(size());
  for (Index i = 0; i < layout_.inputs(); ++i) scales[block(i) + own::parity] = 0.5;
  return scales;
}

Vector SpectrumPrior::carry_over(const SpectrumPrior& other, const Vector& z) const {
  Vector carried = Vector::Zero(size());
  carried.head(shared::size) = z.head(shared::size);

  for (Index i = 0; i < layout_.inputs(); ++i) {
    const Index common = own::size + std::min(layout_.top(i), other.layout_.top(i));
    carried.segment(block(i), common) = z.segment(other.block(i), common);
  }
  return carried;
}

}  // namespace bayeschaos
