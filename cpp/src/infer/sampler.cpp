#include "bayeschaos/sampler.hpp"

#include <algorithm>
#include <atomic>
#include <cmath>

#include "infer/metric.hpp"
#include "support/message.hpp"
#include "support/parallel.hpp"
#include "support/random.hpp"

namespace bayeschaos {
namespace {

constexpr double target_acceptance = 0.8;
// Keeping part of the momentum lets short trajectories travel like long ones.
constexpr double persistence = 0.85;
constexpr double divergent_error = 50;

struct State {
  Vector point;
  Vector gradient;
  double energy = 0;
};

// What a chain met in one stage.
struct Trail {
  std::vector<State> states;
  std::vector<Vector> gradients;  // Of the likelihood's part, along the accepted trajectories.
  double acceptances = 0;
  Index divergences = 0;
};

class Walker {
 public:
  Walker(const Chain& chain, const Random& random) : energy_(chain.energy), random_(random) {
    state_.point = chain.start;
    state_.gradient.resize(chain.start.size());
    state_.energy = energy_(state_.point, state_.gradient);
    if (!std::isfinite(state_.energy))
      throw NumericalError("the sampler cannot start: the density is zero");
  }

  const Trail& trail() const { return trail_; }

  void begin_stage(double least_step) {
    trail_ = {};
    step_ = std::max(step_, least_step);
    momentum_ = random_.normals(state_.point.size(), 1);
  }

  // The step goes on adapting, ever less: a chain that strays where its step is too long would
  // otherwise stay there for good.
  void advance(const Metric& metric, int leapfrog_steps, double gain) {
    const double acceptance = move(metric, leapfrog_steps);
    step_ *= std::exp(gain * (acceptance - target_acceptance) /
                      (2 + static_cast<double>(trail_.states.size())));
    trail_.acceptances += acceptance;
    trail_.states.push_back(state_);
  }

 private:
  // One trajectory; returns the probability with which it was accepted.
  double move(const Metric& metric, int leapfrog_steps) {
    const double step = step_ * (0.6 + 0.8 * random_.uniform());
    Vector momentum = persistence * momentum_ + std::sqrt(1 - persistence * persistence) *
                                                    random_.normals(momentum_.size(), 1);
    momentum_ = -momentum;
    const double start = state_.energy + momentum.squaredNorm() / 2;
    State next = state_;
    Vector force = metric.force(next.gradient);
    std::vector<Vector> passed;
    double error = 0;
    for (int step_number = 0; step_number < leapfrog_steps; ++step_number) {
      momentum -= step / 2 * force;
      next.point += step * metric.velocity(momentum);
      next.energy = energy_(next.point, next.gradient);
      force = metric.force(next.gradient);
      momentum -= step / 2 * force;
      error = next.energy + momentum.squaredNorm() / 2 - start;
      if (!(error < divergent_error)) {
        ++trail_.divergences;
        return 0;
      }
      passed.emplace_back(next.gradient - next.point);
    }
    const double acceptance = std::exp(std::min(0.0, -error));
    if (random_.uniform() < acceptance) {
      state_ = std::move(next);
      momentum_ = std::move(momentum);
      trail_.gradients.insert(trail_.gradients.end(), passed.begin(), passed.end());
    }
    return acceptance;
  }

  const Objective& energy_;
  Random random_;
  State state_;
  Vector momentum_;
  double step_ = 0;
  Trail trail_;
};

// From the last stage of every chain; about as many gradients as dimensions are enough.
Metric learn_metric(const std::vector<Walker>& walkers, const Vector& scales) {
  std::vector<const Vector*> pool;
  for (const Walker& walker : walkers) {
    for (const Vector& gradient : walker.trail().gradients) pool.push_back(&gradient);
  }
  const auto available = static_cast<Index>(pool.size());
  const Index count = std::min(available, std::clamp<Index>(scales.size(), 96, 192));
  if (count == 0) return Metric(scales);
  Matrix gradients(scales.size(), count);
  for (Index k = 0; k < count; ++k) gradients.col(k) = *pool[k * available / count];
  return Metric::from_gradients(scales, std::move(gradients));
}

Samples gather(const std::vector<Walker>& walkers, const std::vector<Index>& monitored) {
  const auto chains = static_cast<Index>(walkers.size());
  const auto length = static_cast<Index>(walkers[0].trail().states.size());
  Samples samples{Matrix(walkers[0].trail().states[0].point.size(), chains * length), {}};
  Convergence& convergence = samples.convergence;
  convergence.draws = chains * length;
  convergence.acceptance = 0;
  Matrix watched(chains * length, monitored.size() + 1);
  Index draw = 0;
  for (const Walker& walker : walkers) {
    convergence.acceptance += walker.trail().acceptances / static_cast<double>(convergence.draws);
    convergence.divergences += walker.trail().divergences;
    for (const State& state : walker.trail().states) {
      watched.row(draw) << state.point(monitored).transpose(),
          state.energy - state.point.squaredNorm() / 2;
      samples.points.col(draw++) = state.point;
    }
  }
  convergence.effective_size = static_cast<double>(convergence.draws);
  for (const auto& quantity : watched.colwise()) {
    const Matrix trace = quantity.reshaped(length, chains);
    convergence.r_hat = std::max(convergence.r_hat, split_r_hat(trace));
    convergence.effective_size = std::min(convergence.effective_size, effective_size(trace));
  }
  return samples;
}

}  // namespace

Samples sample(const std::vector<Chain>& chains, const SamplerOptions& options, Seed seed,
               const Execution& execution, const std::function<void(double)>& progress) {
  require(!chains.empty(), "the sampler needs a chain");
  const Index dimension = chains[0].start.size();
  require(options.warmup >= 0 && options.length >= 4 && options.leapfrog_steps > 0 &&
              options.retries >= 0 &&
              std::all_of(options.monitored.begin(), options.monitored.end(),
                          [&](Index k) { return k >= 0 && k < dimension; }),
          "the sampler's options are out of range");
  std::vector<Walker> walkers;
  for (const Chain& chain : chains) {
    require(chain.start.size() == dimension, "the chains' starts differ in size");
    walkers.emplace_back(chain, Random(seed, Stream::chain, static_cast<Index>(walkers.size())));
  }
  const Vector scales =
      options.step_scales.size() > 0 ? options.step_scales : Vector::Ones(dimension);
  require(scales.size() == dimension, "each coordinate needs one step scale");

  // Every stage runs with the metric that the one before it suggests.
  Metric metric(scales);
  const auto begin_stage = [&](double least_step) {
    metric = learn_metric(walkers, scales);
    for (Walker& walker : walkers) walker.begin_stage(least_step);
  };
  double reached = 0;
  const auto run = [&](int trajectories, double gain, double share) {
    const auto count = static_cast<Index>(walkers.size());
    std::atomic<int> finished{0};
    parallel_for(count, execution, [&](Index chain) {
      for (int k = 0; k < trajectories; ++k) {
        execution.check();
        walkers[chain].advance(metric, options.leapfrog_steps, gain);
        if (progress)
          progress(reached + share * ++finished / static_cast<double>(count * trajectories));
      }
    });
    reached += share;
  };
  for (const double least_step : {0.08, 0.15, 0.0}) {
    begin_stage(least_step);
    run(options.warmup / 3, 3, 0.08);
  }
  for (int attempt = 0, length = options.length;; ++attempt, length *= 2) {
    // Short chains mostly disagree because they are short, so every other retry only goes on.
    const bool afresh = attempt % 2 == 0;
    if (afresh) begin_stage(0);
    run(afresh ? length : length / 2, 1, (1 - reached) / (attempt < options.retries ? 2 : 1));
    Samples samples = gather(walkers, options.monitored);
    const Convergence& found = samples.convergence;
    if ((found.converged() && found.effective_size >= options.least_effective_size) ||
        attempt == options.retries)
      return samples;
  }
}

}  // namespace bayeschaos
