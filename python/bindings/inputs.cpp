#include "bayeschaos/inputs.hpp"

#include <pybind11/functional.h>
#include <pybind11/numpy.h>

#include "bayeschaos/storage.hpp"
#include "bindings.hpp"

namespace bayeschaos::python {

void bind_inputs(py::module_& module) {
  py::class_<Law>(module, "Law")
      .def_static("uniform", &Law::uniform)
      .def_static("log_uniform", &Law::log_uniform)
      .def_static("normal", &Law::normal)
      .def_static("log_normal", &Law::log_normal)
      .def_static("log_normal_from_moments", &Law::log_normal_from_moments)
      .def_static("fixed", &Law::fixed)
      .def_static("discrete", &Law::discrete, Unlocked())
      .def_static(
          "named_categories",
          py::overload_cast<const std::vector<std::string>&, const Vector&>(&Law::categorical))
      .def_static("numbered_categories",
                  py::overload_cast<const Vector&, const Vector&>(&Law::categorical))
      .def_static("integer", &Law::integer)
      .def_property_readonly("categories",
                             [](const Law& law) { return law.definition().categories; })
      .def_property_readonly("chances", [](const Law& law) { return law.definition().values; })
      .def_static("empirical", &Law::empirical, Unlocked())
      .def_static("from_density",
                  [](const std::function<Vector(Vector)>& log_density, double lower, double upper,
                     const Vector& landmarks, const std::string& description) {
                    return Law::from_density({log_density, {lower, upper}, landmarks}, description);
                  })
      .def("truncated", &Law::truncated)
      .def("labelled", &Law::labelled)
      .def("admits", py::vectorize([](const Law* law, double x) { return law->admits(x); }))
      .def("quantile", py::vectorize([](const Law* law, double p) { return law->quantile(p); }))
      .def("cdf", py::vectorize([](const Law* law, double x) { return law->cdf(x); }))
      .def_property_readonly("atoms", &Law::atoms)
      .def_property_readonly("heavy_tailed",
                             [](const Law& law) {
                               using Kind = LawDefinition::Kind;
                               return law.definition().kind == Kind::heavy_density ||
                                      law.definition().kind == Kind::heavy_discrete;
                             })
      .def_property_readonly("kind",
                             [](const Law& law) { return static_cast<int>(law.definition().kind); })
      .def_property_readonly("points", [](const Law& law) { return law.definition().points; })
      .def_property_readonly("description", &Law::description)
      .def_property_readonly("unit", &Law::unit)
      .def(py::pickle([](const Law& law) { return py::bytes(to_bytes(Inputs({{"law", law}}))); },
                      [](const py::bytes& bytes) {
                        return inputs_from_bytes(std::string_view(bytes)).law(0);
                      }));

  py::class_<Inputs>(module, "Inputs")
      .def(py::init<std::vector<std::pair<std::string, Law>>, const Matrix&>())
      .def_static("from_samples", &Inputs::from_samples, Unlocked())
      .def_property_readonly("sampled", &Inputs::sampled)
      .def_property_readonly("samples", &Inputs::samples)
      .def("sample", &Inputs::sample, Unlocked())
      .def("from_scores", &Inputs::from_scores, Unlocked())
      .def("check", &Inputs::check)
      .def("name", &Inputs::name)
      .def("law", &Inputs::law)
      .def("__len__", &Inputs::size)
      .def_property_readonly("dependent", &Inputs::dependent)
      .def_property_readonly("correlation", &Inputs::correlation);
}

}  // namespace bayeschaos::python
