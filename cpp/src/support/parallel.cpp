#include "support/parallel.hpp"

#include <algorithm>
#include <cstdlib>
#include <exception>
#include <future>
#include <mutex>
#include <thread>
#include <vector>

#ifdef __linux__
#include <sched.h>
#endif

namespace bayeschaos {
namespace {

int available_cores() {
#ifdef __linux__
  // A batch job is often confined to a few of the machine's cores.
  cpu_set_t allowed;
  if (sched_getaffinity(0, sizeof allowed, &allowed) == 0) return CPU_COUNT(&allowed);
#endif
  return std::max(1, static_cast<int>(std::thread::hardware_concurrency()));
}

}  // namespace

int Execution::thread_count() const {
  if (threads < 0) throw std::invalid_argument("threads must be 1 or more, or 0 for every core");
  if (threads > 0) return threads;
  const char* setting = std::getenv("OMP_NUM_THREADS");
  const long asked = setting != nullptr ? std::strtol(setting, nullptr, 10) : 0;
  return asked > 0 ? static_cast<int>(std::min(asked, 1024L)) : available_cores();
}

Execution Execution::shared_among(int tasks) const {
  return {std::max(1, thread_count() / tasks), monitor};
}

void Execution::check() const {
  if (monitor != nullptr && monitor->cancelled) throw Cancelled();
}

void Execution::report(double done) const {
  if (monitor != nullptr && done > monitor->done) monitor->done = done;
}

void parallel_for(Index count, const Execution& execution, const std::function<void(Index)>& task) {
  std::atomic<Index> next{0};
  std::mutex mutex;
  Index failed = count;
  std::exception_ptr failure;
  const auto work = [&] {
    for (Index index = next++; index < count; index = next++) {
      try {
        execution.check();
        task(index);
      } catch (...) {
        next = count;
        const std::scoped_lock lock(mutex);
        if (index < failed) {
          failed = index;
          failure = std::current_exception();
        }
      }
    }
  };
  {
    // Threads live for one call: a pool would not survive the fork of a multiprocessing parent.
    std::vector<std::future<void>> helpers;
    const Index threads = count > 1 ? std::min<Index>(count, execution.thread_count()) : 1;
    for (Index k = 1; k < threads; ++k) helpers.push_back(std::async(std::launch::async, work));
    work();
  }
  if (failure) std::rethrow_exception(failure);
}

void parallel_ranges(Index count, Index grain, const Execution& execution,
                     const std::function<void(Index, Index)>& task) {
  parallel_for((count + grain - 1) / grain, execution,
               [&](Index range) { task(range * grain, std::min(grain, count - range * grain)); });
}

}  // namespace bayeschaos
