#include "bayeschaos/fit.hpp"

#include "bindings.hpp"

namespace bayeschaos::python {
namespace {

void bind_beliefs(py::module_& module) {
  py::class_<GaussianPrior>(module, "GaussianPrior")
      .def_static("independent", &GaussianPrior::independent)
      .def_static("correlated", &GaussianPrior::correlated, Unlocked());
  py::class_<Cheaper>(module, "Cheaper")
      .def(py::init<Posterior, std::optional<double>, bool, Matrix>());
  py::class_<Smoothness>(module, "Smoothness").def(py::init([](int kind, const Vector& periods) {
    return Smoothness{static_cast<Smoothness::Kind>(kind), periods};
  }));
  py::class_<Ridge>(module, "Ridge").def(py::init<Matrix, Index>());
}

}  // namespace

void bind_fit(py::module_& module) {
  bind_beliefs(module);

  py::class_<Noise>(module, "Noise")
      .def(py::init<>())
      .def_static("known", py::overload_cast<const Matrix&>(&Noise::known))
      .def_static("learned", &Noise::learned)
      .def_static("random", &Noise::random);

  py::class_<FitOptions>(module, "FitOptions")
      .def(py::init([] {
        FitOptions options;
        options.minimiser = wheel_minimiser();
        return options;
      }))
      .def_readwrite("noise", &FitOptions::noise)
      .def_readwrite("terms", &FitOptions::terms)
      .def_readwrite("prior", &FitOptions::prior)
      .def_readwrite("sparse", &FitOptions::sparse)
      .def_readwrite("transform", &FitOptions::transform)
      .def_readwrite("cheaper", &FitOptions::cheaper)
      .def_readwrite("smoothness", &FitOptions::smoothness)
      .def_readwrite("ridge", &FitOptions::ridge)
      .def_readwrite("coregional", &FitOptions::coregional)
      .def_readwrite("gradients", &FitOptions::gradients)
      .def_readwrite("observations", &FitOptions::observations)
      .def_readwrite("outputs", &FitOptions::outputs)
      .def_readwrite("series", &FitOptions::series)
      .def_readwrite("labels", &FitOptions::labels)
      .def_readwrite("seed", &FitOptions::seed);

  module.def("fit", [](const Inputs& inputs, const PointsRef& x, const Matrix& y,
                       const FitOptions& options, int threads, const py::object& progress) {
    return watched(
        threads, [&](const Execution& execution) { return fit(inputs, x, y, options, execution); },
        progress);
  });
}

}  // namespace bayeschaos::python
