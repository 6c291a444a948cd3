#include "fusion/output_prior.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "inference/hinge.hpp"

namespace bayeschaos {
namespace {

namespace slope {
enum : std::uint8_t { scatter, bias, gain, input_power, run_power, size };
}

// The logarithm of a variance that may be as good as zero.
struct Vanishing {
  Vanishing(double z, double mean, double start) {
    const Hinge drop(-z, start, 7);
    log = std::max(mean + 2 * z - drop.value, -60.0);
    slope = log > -60 ? 2 + drop.slope : 0;
  }
  double log;
  double slope;
};

Vanishing own_scale(double z, bool may_vanish) { return {z, 0, may_vanish ? 0.6 : 50}; }
Vanishing slope_variance(double z) { return {z, -5, 0.3}; }

constexpr double power_mean = 0.5;
constexpr double power_std = 0.3;
constexpr double shared_length_std = 1;
constexpr double own_length_std = 1.2;
constexpr double period_std = 1;

// Two simulators of one quantity are expected to have a scale near 1. If their spreads are too
// unlike for that, they are in other units, and even the sign is open. The curve is flat at 0, so
// that a useless simulator can be switched off altogether.
struct CheaperScale {
  static double shift(double natural) { return std::exp(-std::pow(std::log(natural) / 1.5, 2)); }

  CheaperScale(double z, double natural) {
    const double w = z + shift(natural);
    const double gate = std::pow(w, 4) / (std::pow(w, 4) + 0.5);
    value = natural * w * gate;
    slope = natural * gate * (5 - 4 * gate);
  }
  double value;
  double slope;
};

bool has_spectrum(const OutputPlan& plan) {
  return plan.source != nullptr && !plan.source->smoothness;
}

Index smooth_size(const OutputPlan& plan) {
  return plan.source != nullptr && plan.source->smoothness ? plan.source->size() : 0;
}

Vector given_periods(const OutputPlan& plan) {
  const bool any = plan.source != nullptr && plan.source->smoothness &&
                   plan.source->smoothness->periods.size() > 0;
  return any ? plan.source->smoothness->periods : Vector::Zero(smooth_size(plan));
}

}  // namespace

OutputPrior::OutputPrior(OutputPlan plan, const std::vector<int>& degrees)
    : plan_(std::move(plan)),
      degrees_(degrees),
      common_(FactorLayout(has_spectrum(plan_) ? degrees : std::vector<int>()), plan_.unknowns),
      scale_(common_.size()),
      cheaper_(scale_ + 1),
      loadings_(cheaper_ + (plan_.inherits && !plan_.fixed_scale ? 1 : 0)),
      slopes_(loadings_ + plan_.earlier),
      lengths_(slopes_ + (plan_.slopes ? slope::size : 0)),
      periods_(lengths_ + (smooth_size(plan_) > 0 ? smooth_size(plan_) + 1 : 0)),
      directions_(periods_ + given_periods(plan_).array().isNaN().count()),
      end_(directions_ + plan_.first_directions.size()) {}

std::vector<Index> OutputPrior::period_coordinates() const {
  std::vector<Index> places;
  for (Index k = periods_; k < directions_; ++k) places.push_back(k);
  return places;
}

void OutputPrior::decode_source(const Source& source, const Vector& z, Hyperparameters& hyper,
                                Fused& fused) const {
  if (source.smoothness) {
    const FactorLayout layout(degrees_);
    hyper.spectrum = {layout, Vector::Zero(layout.size()), Vector::Zero(layout.inputs())};
    // The more inputs there are, the less each one can do.
    fused.lengths =
        std::sqrt(source.size()) * (shared_length_std * z[lengths_] +
                                    own_length_std * z.segment(lengths_ + 1, source.size()).array())
                                       .exp();
    fused.periods = given_periods(plan_);
    for (Index i = 0, k = periods_; i < source.size(); ++i) {
      if (!std::isnan(fused.periods[i])) continue;
      const double span = source.law(i).quantile(0.99) - source.law(i).quantile(0.01);
      fused.periods[i] = span / 2 * std::exp(period_std * z[k++]);
    }
  }
  if (source.ridge) {
    fused.directions =
        source.learns_directions()
            ? z.tail(end_ - directions_).reshaped(source.inputs.size(), source.size())
            : source.ridge->directions;
    for (auto direction : fused.directions.colwise()) direction /= dense::length(direction);
  }
  const double scale = std::exp(own_scale(z[scale_], may_vanish()).log);
  hyper.spectrum.main *= scale;
  hyper.spectrum.interaction *= scale;
  hyper.remainder *= scale;
}

Hyperparameters OutputPrior::decode(const Vector& z) const {
  Hyperparameters hyper = common_.decode(z.head(scale_));
  hyper.scale = 1;
  Fused fused;
  if (plan_.source != nullptr) decode_source(*plan_.source, z, hyper, fused);
  fused.cheaper_scale = plan_.fixed_scale.value_or(0);
  if (cheaper_ < loadings_) {
    fused.cheaper_scale = CheaperScale(z[cheaper_], plan_.natural_scale).value;
    // The runs may fix the scale to many digits. That is left to the conditioning, which unlike the
    // sampler does not mind.
    fused.cheaper_spread = 0.12;
  }
  fused.loadings = z.segment(loadings_, plan_.earlier);
  if (plan_.slopes) {
    const auto own = z.segment(slopes_, slope::size);
    const double bias = std::exp(slope_variance(own[slope::bias]).log);
    fused.slopes = {std::sqrt(bias) * own[slope::gain],
                    bias,
                    std::exp(slope_variance(own[slope::scatter]).log),
                    power_mean + power_std * own[slope::input_power],
                    power_mean + power_std * own[slope::run_power],
                    plan_.flipped ? -1.0 : 1.0};
  }
  hyper.fused = std::move(fused);
  return hyper;
}

Vector OutputPrior::pull_back(const Vector& z, const Fused& fused, OutputGradient by) const {
  Vector by_z = Vector::Zero(size());
  if (plan_.source != nullptr) {
    const double by_scale =
        by.source.spectrum.tail(plan_.source->size() + 1).sum() + by.common.remainder;
    by_z[scale_] = by_scale * own_scale(z[scale_], may_vanish()).slope;
  }
  by.common.spectrum = has_spectrum(plan_) ? by.source.spectrum : Vector::Zero(1);
  by_z.head(scale_) =
      common_.pull_back(z.head(scale_), common_.decode(z.head(scale_)), std::move(by.common));
  if (cheaper_ < loadings_)
    by_z[cheaper_] = by.cheaper_scale * CheaperScale(z[cheaper_], plan_.natural_scale).slope;
  by_z.segment(loadings_, plan_.earlier) = by.loadings;
  if (plan_.slopes) {
    const auto own = z.segment(slopes_, slope::size);
    by_z.segment(slopes_, slope::size)
        << by.slopes.scatter * slope_variance(own[slope::scatter]).slope,
        (by.slopes.bias + by.slopes.log_gain * fused.slopes.log_gain / 2) *
            slope_variance(own[slope::bias]).slope,
        by.slopes.log_gain * std::sqrt(fused.slopes.bias), by.slopes.input_power * power_std,
        by.slopes.run_power * power_std;
  }
  if (lengths_ < periods_) {
    by_z.segment(lengths_, periods_ - lengths_) << shared_length_std * by.source.log_lengths.sum(),
        own_length_std * by.source.log_lengths;
    const Vector given = given_periods(plan_);
    for (Index i = 0, k = periods_; i < given.size(); ++i) {
      if (std::isnan(given[i])) by_z[k++] = period_std * by.source.log_periods[i];
    }
  }
  for (Index k = 0, inputs = fused.directions.rows(); k < plan_.first_directions.cols(); ++k) {
    const Vector direction = fused.directions.col(k);
    const Vector slope = by.source.directions.col(k);
    by_z.segment(directions_ + k * inputs, inputs) =
        (slope - slope.dot(direction) * direction) /
        z.segment(directions_ + k * inputs, inputs).norm();
  }
  return by_z;
}

Vector OutputPrior::own_start_point(bool trusting) const {
  Vector z = Vector::Zero(size());
  if (may_vanish() && trusting) z[scale_] = -1;
  if (cheaper_ < loadings_)
    z[cheaper_] = (plan_.opposed ? -1 : 1) * (trusting ? 1.2 : 0.2) -
                  CheaperScale::shift(plan_.natural_scale);
  z.segment(loadings_, plan_.earlier).setConstant(0.1);
  if (plan_.slopes) z.segment(slopes_, 2).setConstant(trusting ? -0.7 : 1);
  if (lengths_ < periods_ && !trusting) z[lengths_] = -1;
  // Only the direction counts, and this is the length at which the prior has most of its mass.
  z.tail(end_ - directions_) =
      std::sqrt(plan_.first_directions.rows()) * plan_.first_directions.reshaped();
  return z.tail(size() - scale_);
}

}  // namespace bayeschaos
