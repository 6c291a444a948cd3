#include "bayeschaos/fit.hpp"

#include "bindings.hpp"

namespace bayeschaos::python {

void bind_fit(py::module_& module) {
  py::class_<GaussianPrior>(module, "GaussianPrior")
      .def_static("independent", &GaussianPrior::independent)
      .def_static("correlated", &GaussianPrior::correlated, Unlocked());

  py::class_<Noise>(module, "Noise")
      .def(py::init<>())
      .def_static("known", py::overload_cast<const Matrix&>(&Noise::known))
      .def_static("learned", &Noise::learned);

  module.def("fit", [](const Inputs& inputs, const PointsRef& x, const Matrix& y,
                       const Noise& noise, const std::optional<IndexSet>& terms,
                       const std::optional<GaussianPrior>& prior, bool sparse, const Labels& labels,
                       Seed seed, int threads, const py::object& progress) {
    const FitOptions options{noise, terms, prior, sparse, labels, seed, wheel_minimiser()};
    return watched(
        threads, [&](const Execution& execution) { return fit(inputs, x, y, options, execution); },
        progress);
  });
}

}  // namespace bayeschaos::python
