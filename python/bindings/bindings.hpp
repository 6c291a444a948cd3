// What the files of the extension share.
#pragma once

#include <pybind11/eigen.h>
#include <pybind11/pybind11.h>
#include <pybind11/stl.h>

#include <functional>
#include <optional>

#include "bayeschaos/execution.hpp"
#include "bayeschaos/minimiser.hpp"
#include "bayeschaos/posterior.hpp"

namespace bayeschaos::python {

namespace py = pybind11;

/// Lets other Python threads run while it lives. pybind11's own aborts the program if a daemon
/// thread is inside it when Python exits.
class WithoutGil {
 public:
  WithoutGil() : state_(PyEval_SaveThread()) {}
  WithoutGil(const WithoutGil&) = delete;
  WithoutGil& operator=(const WithoutGil&) = delete;
  ~WithoutGil();

 private:
  PyThreadState* state_;
};
using Unlocked = py::call_guard<WithoutGil>;

void bind_inputs(py::module_& module);
void bind_basis(py::module_& module);
void bind_estimate(py::module_& module);
void bind_posterior(py::module_& module);
void bind_functional(py::module_& module);
void bind_insights(py::module_& module);
void bind_decisions(py::module_& module);
void bind_fit(py::module_& module);
void bind_quadrature(py::module_& module);
void bind_distribution(py::module_& module);
void bind_derive(py::module_& module);
void bind_storage(py::module_& module);
void bind_description(py::module_& module);

/// Has Python cancel the work of daemon threads before it exits.
void cancel_at_exit();

/// NLopt's L-BFGS from its wheel. It holds no Python object, so any thread may copy or drop it.
Minimiser wheel_minimiser();

/// Runs `work` on another thread, while this one handles Ctrl-C and tells `progress` (if it is not
/// None) the share that is done.
void watch(int threads, const py::object& progress,
           const std::function<void(const Execution&)>& work);

template <class Work>
auto watched(int threads, const Work& work, const py::object& progress = py::none()) {
  std::optional<decltype(work(Execution{}))> result;
  watch(threads, progress, [&](const Execution& execution) { result.emplace(work(execution)); });
  return std::move(result).value();  // NOLINT(bugprone-unchecked-optional-access)
}

/// For calls that are often tiny: starting a thread would cost more than a few points do.
template <class Work>
auto watched_if_many(Index points, int threads, const Work& work) {
  if (points > 64) return watched(threads, work);
  const WithoutGil unlocked;
  return work(Execution{threads});
}

/// The same function, taking a thread count in place of its last argument, the execution.
template <class... Arguments, class Function>
auto of_posterior(Function function) {
  return [function](const Posterior& posterior, const Arguments&... arguments, int threads) {
    return watched(threads, [&](const Execution& execution) {
      return function(posterior, arguments..., execution);
    });
  };
}

}  // namespace bayeschaos::python
