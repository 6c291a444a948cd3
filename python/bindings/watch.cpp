// Long calls, beside the interpreter: Ctrl-C, progress, and Python's exit.
#include <chrono>
#include <future>
#include <set>
#include <thread>

#include "bindings.hpp"

namespace bayeschaos::python {
namespace {

// The GIL guards these two.
std::set<Monitor*> under_way;
std::thread::id exiting_thread;

// Python ends a daemon thread that asks for the GIL during the exit by unwinding its stack, which a
// destructor does not survive. The thread sleeps here instead, until the process ends.
[[gnu::noinline]] void take_gil(PyThreadState* state) {
  struct Sleeper {
    bool unwinding = true;
    ~Sleeper() {
      while (unwinding) std::this_thread::sleep_for(std::chrono::hours(1));
    }
  } sleeper;
  PyEval_RestoreThread(state);
  sleeper.unwinding = false;
}

// SystemExit ends a thread in silence.
void leave_if_exiting() {
  if (exiting_thread == std::thread::id() || exiting_thread == std::this_thread::get_id()) return;
  PyErr_SetNone(PyExc_SystemExit);
  throw py::error_already_set();
}

}  // namespace

WithoutGil::~WithoutGil() { take_gil(state_); }

void cancel_at_exit() {
  py::module_::import("atexit").attr("register")(py::cpp_function([] {
    exiting_thread = std::this_thread::get_id();
    for (Monitor* monitor : under_way) monitor->cancelled = true;
    while (!under_way.empty()) {
      const WithoutGil unlocked;
      std::this_thread::sleep_for(std::chrono::milliseconds(5));
    }
  }));
  // A forked child has none of its parent's threads to wait for.
  const py::module_ os = py::module_::import("os");
  if (!py::hasattr(os, "register_at_fork")) return;
  os.attr("register_at_fork")(py::arg("after_in_child") =
                                  py::cpp_function([] { under_way.clear(); }));
}

void watch(int threads, const py::object& progress,
           const std::function<void(const Execution&)>& work) {
  leave_if_exiting();
  Monitor monitor;
  std::future<void> result = std::async(std::launch::async, work, Execution{threads, &monitor});
  const auto finished = [&] {
    const WithoutGil unlocked;
    return result.wait_for(std::chrono::milliseconds(50)) == std::future_status::ready;
  };
  // Work that nobody follows gets a line on the terminal, once it has taken a second.
  py::object shown = progress;
  const auto close = [&] {
    if (!shown.is(progress)) shown.attr("close")();
  };
  try {
    under_way.insert(&monitor);
    int waits = 0;
    for (bool last = false; !last;) {
      last = finished();
      leave_if_exiting();
      if (PyErr_CheckSignals() != 0) throw py::error_already_set();
      if (shown.is_none() && !last && ++waits == 20)
        shown = py::module_::import("bayeschaos._progress").attr("Bar")("bayeschaos", 1);
      if (!shown.is_none()) shown(monitor.done.load());
    }
  } catch (...) {
    monitor.cancelled = true;
    {
      // The work may need the GIL to leave the minimiser.
      const WithoutGil unlocked;
      result.wait();
    }
    under_way.erase(&monitor);
    close();
    throw;
  }
  under_way.erase(&monitor);
  close();
  result.get();
}

}  // namespace bayeschaos::python
