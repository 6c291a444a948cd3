#include "bayeschaos/inputs.hpp"

#include <pybind11/numpy.h>

#include "bindings.hpp"

namespace bayeschaos::python {

void bind_inputs(py::module_& module) {
  py::class_<Law>(module, "Law")
      .def_static("uniform", &Law::uniform)
      .def_static("log_uniform", &Law::log_uniform)
      .def_static("normal", &Law::normal)
      .def_static("log_normal", &Law::log_normal)
      .def_static("log_normal_from_moments", &Law::log_normal_from_moments)
      .def("quantile", py::vectorize([](const Law* law, double p) { return law->quantile(p); }))
      .def("cdf", py::vectorize([](const Law* law, double x) { return law->cdf(x); }))
      .def_property_readonly("centre", &Law::centre)
      .def_property_readonly("scale", &Law::scale)
      .def_property_readonly("description", &Law::description);

  py::class_<Inputs>(module, "Inputs")
      .def(py::init<std::vector<std::pair<std::string, Law>>>())
      .def("sample", &Inputs::sample, Unlocked());
}

}  // namespace bayeschaos::python
