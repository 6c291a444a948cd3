// How work is run: threads, progress and cancellation. None of it changes a result.
#pragma once

#include <atomic>
#include <stdexcept>
#include <string>

namespace bayeschaos {

/// Thrown by a call whose Monitor was cancelled.
class Cancelled : public std::runtime_error {
 public:
  Cancelled() : std::runtime_error("cancelled") {}
};

/// Shared between a long call and another thread that watches it.
struct Monitor {
  std::atomic<bool> cancelled{false};  ///< Set by the watcher.
  std::atomic<double> done{0.0};       ///< The share of a fit that is finished; never falls.
};

struct Execution {
  int threads = 0;  ///< 0 takes OMP_NUM_THREADS, or else every core that the process may use.
  Monitor* monitor = nullptr;

  int thread_count() const;
  /// The execution left to each of `tasks` tasks that run side by side.
  Execution shared_among(int tasks) const;
  /// Throws Cancelled if the watcher asked for it.
  void check() const;
  void report(double done) const;
};

/// "avx512", "avx2" or "portable": the best that the processor has, unless the environment
/// variable BAYESCHAOS_SIMD names a lower one.
std::string vector_instructions();

}  // namespace bayeschaos
