#include "bayeschaos/basis.hpp"

#include "bayeschaos/function.hpp"
#include "bindings.hpp"

namespace bayeschaos::python {

void bind_basis(py::module_& module) {
  py::class_<IndexSet>(module, "IndexSet")
      .def_static("total_degree", &IndexSet::total_degree)
      .def_static("tensor", &IndexSet::tensor)
      .def_static("hyperbolic", &IndexSet::hyperbolic)
      .def_static("ranked", &IndexSet::ranked)
      .def_static("from_degrees", &IndexSet::from_degrees)
      .def("within", &IndexSet::within)
      .def("degrees", &IndexSet::degrees)
      .def("__len__", &IndexSet::size);

  py::class_<Basis>(module, "Basis")
      .def(py::init<const Inputs&, IndexSet>())
      .def(
          "design", [](const Basis& basis, const PointsRef& x) { return basis.design(x); },
          Unlocked());

  py::class_<Polynomial>(module, "Polynomial")
      .def_property_readonly("terms",
                             [](const Polynomial& polynomial) { return polynomial.basis.terms(); })

      .def_readonly("coefficients", &Polynomial::coefficients)
      .def_property_readonly("mean", &Polynomial::mean)
      .def_property_readonly("variance", &Polynomial::variance)
      .def(
          "values", [](const Polynomial& polynomial, const PointsRef& x) { return polynomial(x); },
          Unlocked())
      .def(
          "gradient",
          [](const Polynomial& polynomial, const PointsRef& x) { return polynomial.gradient(x); },
          Unlocked());

  py::class_<Function>(module, "Function")
      .def("values",
           [](const Function& function, const PointsRef& x, int threads) {
             return watched_if_many(x.rows(), threads, [&](const Execution& execution) {
               return function(x, execution);
             });
           })
      .def("gradient", [](const Function& function, const PointsRef& x, int threads) {
        return watched_if_many(x.rows(), threads, [&](const Execution& execution) {
          return function.gradient(x, execution);
        });
      });
}

}  // namespace bayeschaos::python
