#include "bayeschaos/derive.hpp"

#include <pybind11/functional.h>

#include "bindings.hpp"

namespace bayeschaos::python {

void bind_derive(py::module_& module) {
  module.def("derive", &derive, Unlocked());
  module.def("select_outputs", &select_outputs, Unlocked());
  module.def("under", of_posterior<Inputs>(&under));
  module.def("resample", &resample);
  module.def("at_positions", &at_positions, Unlocked());
}

}  // namespace bayeschaos::python
