#include "bayeschaos/estimate.hpp"

#include "bindings.hpp"

namespace bayeschaos::python {

void bind_estimate(py::module_& module) {
  py::class_<Estimate>(module, "Estimate")
      .def_property_readonly("value", &Estimate::value)
      .def_property_readonly("std", &Estimate::std)
      .def_property_readonly("draws", &Estimate::draws)
      .def(
          "interval",
          [](const Estimate& estimate, double level) {
            Interval interval = estimate.interval(level);
            return std::pair(std::move(interval.low), std::move(interval.high));
          },
          Unlocked());
}

}  // namespace bayeschaos::python
