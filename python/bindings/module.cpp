#include <cerrno>
#include <exception>
#include <filesystem>

#include "bindings.hpp"

namespace py = pybind11;

namespace {

void raise(const char* name, const py::tuple& arguments) {
  const py::object type = py::module_::import("bayeschaos._errors").attr(name);
  py::set_error(type, type(*arguments));
}

void translate(std::exception_ptr error) {  // NOLINT(performance-unnecessary-value-param)
  try {
    if (error) std::rethrow_exception(error);
  } catch (const bayeschaos::RowError& caught) {
    raise("RowError", py::make_tuple(caught.row(), caught.cause()));
  } catch (const bayeschaos::NumericalError& caught) {
    raise("NumericalError", py::make_tuple(caught.what()));
  } catch (const std::filesystem::filesystem_error& caught) {
    errno = caught.code().value();
    PyErr_SetFromErrnoWithFilename(PyExc_OSError, caught.path1().c_str());
  }
}

}  // namespace

PYBIND11_MODULE(_core, module) {
  py::register_local_exception_translator(translate);
  module.def("vector_instructions", &bayeschaos::vector_instructions,
             "The vector instructions in use: 'avx512', 'avx2' or 'portable'.");
  bayeschaos::python::cancel_at_exit();
  bayeschaos::python::bind_inputs(module);
  bayeschaos::python::bind_basis(module);
  bayeschaos::python::bind_estimate(module);
  bayeschaos::python::bind_functional(module);
  bayeschaos::python::bind_posterior(module);
  bayeschaos::python::bind_insights(module);
  bayeschaos::python::bind_fit(module);
  bayeschaos::python::bind_quadrature(module);
  bayeschaos::python::bind_distribution(module);
  bayeschaos::python::bind_derive(module);
  bayeschaos::python::bind_storage(module);
  bayeschaos::python::bind_decisions(module);
  bayeschaos::python::bind_description(module);
}
