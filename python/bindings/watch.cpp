#include <chrono>
#include <future>

#include "bindings.hpp"

namespace bayeschaos::python {

void watch(int threads, const py::object& progress,
           const std::function<void(const Execution&)>& work) {
  Monitor monitor;
  std::future<void> result = std::async(std::launch::async, work, Execution{threads, &monitor});
  const auto finished = [&] {
    const py::gil_scoped_release unlocked;
    return result.wait_for(std::chrono::milliseconds(50)) == std::future_status::ready;
  };
  try {
    for (bool last = false; !last;) {
      last = finished();
      if (PyErr_CheckSignals() != 0) throw py::error_already_set();
      if (!progress.is_none()) progress(monitor.done.load());
    }
  } catch (...) {
    monitor.cancelled = true;
    // The work may need the GIL to leave the minimiser.
    const py::gil_scoped_release unlocked;
    result.wait();
    throw;
  }
  result.get();
}

}  // namespace bayeschaos::python
