#include <algorithm>
#include <cmath>
#include <mutex>

#include "decisions/measurements.hpp"
#include "infer/tempering.hpp"
#include "support/message.hpp"
#include "support/parallel.hpp"

namespace bayeschaos {

namespace {

// A short run, which shows cheaply where the measurements are met.
Population pilot_of(Measurements& measurements, Index inputs, Random random,
                    const Execution& execution) {
  return temper([&](const Matrix& at) { return measurements.at(at).log_likelihood; },
                StartLaw(measurements.dimension()), 200, 6 + 2 * static_cast<int>(inputs), random,
                execution);
}

// The surrogate's error is first taken over the prior, and then twice over what a pilot finds.
void pool_error(const Posterior& posterior, Measurements& measurements, Seed seed,
                const Execution& execution) {
  const ErrorSamples samples(posterior, seed, execution);
  Matrix z = Random(seed, Stream::design).normals(200, measurements.dimension());
  for (int round = 0; round < 3; ++round) {
    if (round > 0)
      z = pilot_of(measurements, posterior.inputs().size(), {seed, Stream::subset, round},
                   execution)
              .points;
    measurements.pool_error(samples, z, execution);
    execution.report(0.03 * (round + 1));
  }
}

}  // namespace

Calibration calibrate(const Posterior& posterior, const Matrix& measured,
                      const CalibrateOptions& options, const Execution& execution) {
  constexpr Index chains = Calibration::chains;
  require(options.samples >= 400 && options.samples <= 1'000'000 && options.samples % chains == 0 &&
              options.samples * posterior.outputs() <= 100'000'000,
          "the samples must be a multiple of ", chains,
          " from 400 to a million, and at most 100 million values, not ", options.samples);
  Measurements measurements(posterior, measured, options);
  const bool local = options.surrogate_error && !measurements.pools();
  if (measurements.pools()) pool_error(posterior, measurements, options.seed, execution);
  const Index each = options.samples / chains;
  Matrix z(options.samples, measurements.dimension());
  Vector evidences(chains);
  Vector done = Vector::Zero(chains);
  std::mutex mutex;
  parallel_for(chains, execution, [&](Index chain) {
    const auto report = [&](double share) {
      const std::scoped_lock lock(mutex);
      done[chain] = share;
      execution.report(0.1 + 0.9 * done.mean());
    };
    Measurements own = measurements;
    const Index inputs = posterior.inputs().size();
    const Population pilot =
        pilot_of(own, inputs, {options.seed, Stream::chain, chains + chain}, execution);
    if (local) own.surrogate().make_local();
    const Population population =
        temper([&](const Matrix& at) { return own.at(at).log_likelihood; },
               {z.cols(), pilot.points.topLeftCorner(48, inputs)}, each, 400,
               {options.seed, Stream::chain, chain}, execution, report);
    if (population.power < 1)
      throw NumericalError("the measurements pin the inputs too tightly to sample");
    z.middleRows(chain * each, each) = population.points;
    evidences[chain] = population.log_evidence;
    report(1);
  });
  if (local) measurements.surrogate().make_local();
  Calibration out{measurements.inputs_at(z),
                  measurements.noise_at(z),
                  measurements.discrepancy_at(z),
                  1,
                  static_cast<double>(options.samples),
                  0,
                  0,
                  measurements.spreads()};
  // The chains are independent, so the spread of their means shows how many samples they are worth.
  double ratios = 0;
  for (const auto& coordinate : z.colwise()) {
    const Matrix trace = coordinate.reshaped(each, chains);
    out.r_hat = std::max(out.r_hat, split_r_hat(trace));
    ratios += (trace.colwise().mean().array() - trace.mean()).square().sum() / (chains - 1) /
              (trace.array() - trace.mean()).square().mean();
  }
  out.effective_size =
      std::min(out.effective_size, static_cast<double>(chains * z.cols()) / ratios);
  out.log_evidence =
      evidences.maxCoeff() + std::log((evidences.array() - evidences.maxCoeff()).exp().mean());
  Vector misfits = measurements.at(z.topRows(std::min<Index>(each, 500))).misfit;
  std::nth_element(misfits.begin(), misfits.begin() + misfits.size() / 10, misfits.end());
  out.misfit = misfits[misfits.size() / 10];
  return out;
}

}  // namespace bayeschaos
