#include "bayeschaos/quadrature.hpp"

#include "bindings.hpp"

namespace bayeschaos::python {

void bind_quadrature(py::module_& module) {
  using quadrature::Family;
  using quadrature::Grid;
  py::enum_<Family>(module, "Family")
      .value("gauss", Family::gauss)
      .value("lobatto", Family::lobatto)
      .value("clenshaw_curtis", Family::clenshaw_curtis)
      .value("leja", Family::leja);

  module.def(
      "rule",
      [](const Law& law, Family family, int size) {
        Rule rule = quadrature::rule(law, family, size);
        return std::pair(std::move(rule.nodes), std::move(rule.weights));
      },
      Unlocked());

  py::class_<Grid>(module, "Grid")
      .def_static("tensor", &Grid::tensor, Unlocked())
      .def_static("sparse", &Grid::sparse, Unlocked())
      .def_property_readonly("nodes", &Grid::nodes)
      .def_property_readonly("weights", &Grid::weights)
      .def("project", &Grid::project, Unlocked())
      .def("subsample", &Grid::subsample, Unlocked());
}

}  // namespace bayeschaos::python
