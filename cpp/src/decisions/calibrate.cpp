#include <algorithm>
#include <atomic>
#include <cmath>

#include "decisions/measurements.hpp"
#include "infer/tempering.hpp"
#include "support/message.hpp"
#include "support/parallel.hpp"

namespace bayeschaos {

Calibration calibrate(const Posterior& posterior, const Matrix& measured,
                      const CalibrateOptions& options, const Execution& execution) {
  constexpr Index chains = Calibration::chains;
  require(options.samples >= 400 && options.samples <= 1'000'000 && options.samples % chains == 0 &&
              options.samples * posterior.outputs() <= 100'000'000,
          "the samples must be a multiple of ", chains,
          " from 400 to a million, and at most 100 million values, not ", options.samples);
  const Measurements measurements(posterior, measured, options);
  // Taken as exact, the surrogate shows cheaply where the measurements are met.
  CalibrateOptions exact = options;
  exact.surrogate_error = false;
  const Measurements plain(posterior, measured, exact);
  const Index each = options.samples / chains;
  Matrix z(options.samples, measurements.dimension());
  Vector evidences(chains);
  std::atomic<int> finished{0};
  parallel_for(chains, execution, [&](Index chain) {
    const auto run = [&](const Measurements& given, const StartLaw& start, Index count, int stages,
                         Index stream) {
      return temper([&](const Matrix& at) { return given.at(at).log_likelihood; }, start, count,
                    stages, Random(options.seed, Stream::chain, stream), execution);
    };
    const Index inputs = posterior.inputs().size();
    const Population pilot =
        run(plain, StartLaw(z.cols()), 200, 6 + 2 * static_cast<int>(inputs), chains + chain);
    const Population population =
        run(measurements, {z.cols(), pilot.points.topLeftCorner(48, inputs)}, each, 400, chain);
    if (population.power < 1)
      throw NumericalError("the measurements pin the inputs too tightly to sample");
    z.middleRows(chain * each, each) = population.points;
    evidences[chain] = population.log_evidence;
    execution.report(static_cast<double>(++finished) / chains);
  });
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
