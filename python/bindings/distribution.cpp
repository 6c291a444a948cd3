#include "bayeschaos/distribution.hpp"

#include "bindings.hpp"

namespace bayeschaos::python {
namespace {

// The same function, taking a thread count in place of its last argument, the execution.
template <class... Arguments, class Function>
auto threaded(Function function) {
  return [function](const Posterior& posterior, const Arguments&... arguments, int threads) {
    return watched(threads, [&](const Execution& execution) {
      return function(posterior, arguments..., execution);
    });
  };
}

}  // namespace

void bind_distribution(py::module_& module) {
  module.def("quantile", threaded<Vector>(&quantile));
  module.def("probability", threaded<Vector, Vector>(&probability));
  module.def("density", threaded<Vector, double>(&density));
  module.def("skewness", threaded<>(&skewness));
  module.def("kurtosis", threaded<>(&kurtosis));
  module.def("main_effect", threaded<Index, Vector>(&main_effect));
}

}  // namespace bayeschaos::python
