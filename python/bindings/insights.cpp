#include "bayeschaos/insights.hpp"

#include "bindings.hpp"

namespace bayeschaos::python {

void bind_insights(py::module_& module) {
  py::class_<ActiveDirections>(module, "ActiveDirections")
      .def_readonly("directions", &ActiveDirections::directions)
      .def_readonly("shares", &ActiveDirections::shares)
      .def_readonly("angles", &ActiveDirections::angles);
  py::class_<CheaperCheck>(module, "CheaperCheck")
      .def_readonly("scale", &CheaperCheck::scale)
      .def_readonly("discrepancy", &CheaperCheck::discrepancy)
      .def_readonly("error", &CheaperCheck::error)
      .def_readonly("error_alone", &CheaperCheck::error_alone)
      .def_readonly("contradicted", &CheaperCheck::contradicted);
  module.def("active_directions", of_posterior<Index, Index>(&active_directions));
  module.def("check_cheaper", of_posterior<>(&check_cheaper));
  module.def("observation_surprises", of_posterior<>(&observation_surprises));
}

}  // namespace bayeschaos::python
