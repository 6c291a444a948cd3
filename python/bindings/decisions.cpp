#include <pybind11/functional.h>

#include "bayeschaos/calibrate.hpp"
#include "bayeschaos/suggest.hpp"
#include "bindings.hpp"

namespace bayeschaos::python {
namespace {

void bind_optimum(py::module_& module) {
  py::class_<Limit>(module, "Limit")
      .def(py::init([](Index output, double lower, double upper, double probability) {
        return Limit{output, {lower, upper}, probability};
      }));
  py::class_<Failure>(module, "Failure")
      .def_readonly("probability", &Failure::probability)
      .def_readonly("beta", &Failure::beta)
      .def_readonly("design_points", &Failure::design_points)
      .def_readonly("importance", &Failure::importance);
  module.def("failure", of_posterior<std::vector<Limit>, bool>(&failure));
  module.def("crash_chance", &crash_chance, Unlocked());
  module.def("crash_probability", &crash_probability, Unlocked());
  py::class_<Target>(module, "Target")
      .def(py::init<bool, std::vector<Index>, std::vector<Limit>, bool>());
  py::class_<Optimum>(module, "Optimum")
      .def_readonly("x", &Optimum::x)
      .def_readonly("value", &Optimum::value)
      .def_readonly("location", &Optimum::location)
      .def_readonly("feasible", &Optimum::feasible)
      .def_readonly("predicted", &Optimum::predicted)
      .def_readonly("probabilities", &Optimum::probabilities)
      .def_readonly("extreme", &Optimum::extreme);
  py::class_<Front>(module, "Front")
      .def_readonly("x", &Front::x)
      .def_readonly("values", &Front::values);
  module.def("optimum", of_posterior<Target, Index>(&optimum));
  module.def("pareto_front", &pareto_front);
  module.def("pareto_draws", [](const Posterior& posterior, Index count, Seed seed,
                                const std::vector<Limit>& limits, int threads) {
    return watched(threads, [&](const Execution& execution) {
      return pareto_draws(posterior, count, seed, execution, limits);
    });
  });
  module.def("log_expected_improvement", py::vectorize(&log_expected_improvement));
}

void bind_suggest(py::module_& module) {
  py::class_<Goal>(module, "Goal")
      .def(py::init([](int kind, std::optional<Index> output, double threshold,
                       const Points& points, const Vector& weights, const Target& target,
                       const std::vector<Limit>& limits) {
        return Goal{
            static_cast<Goal::Kind>(kind), output, threshold, points, weights, target, limits};
      }));
  py::class_<SuggestOptions>(module, "SuggestOptions")
      .def(py::init<Goal, Points, Points, std::function<Vector(const Points&)>, Vector, Seed>());
  module.def("suggest", [](const Posterior& posterior, Index count, const SuggestOptions& options,
                           int threads, const py::object& progress) {
    Suggestions found = watched(
        threads,
        [&](const Execution& execution) { return suggest(posterior, count, options, execution); },
        progress);
    return std::pair(std::move(found.x), std::move(found.levels));
  });
}

void bind_calibrate(py::module_& module) {
  py::class_<CalibrateOptions>(module, "CalibrateOptions")
      .def(py::init<Vector, Vector, bool, Matrix, std::optional<Inputs>, bool, Index, Seed>());
  py::class_<Calibration>(module, "Calibration")
      .def_readonly_static("chains", &Calibration::chains)
      .def_readonly("samples", &Calibration::samples)
      .def_readonly("noise", &Calibration::noise)
      .def_readonly("discrepancy", &Calibration::discrepancy)
      .def_readonly("r_hat", &Calibration::r_hat)
      .def_readonly("effective_size", &Calibration::effective_size)
      .def_readonly("log_evidence", &Calibration::log_evidence)
      .def_readonly("spreads", &Calibration::spreads)
      .def_readonly("misfit", &Calibration::misfit);
  module.def("calibrate",
             [](const Posterior& posterior, const Matrix& measured, const CalibrateOptions& options,
                int threads, const py::object& progress) {
               return watched(
                   threads,
                   [&](const Execution& execution) {
                     return calibrate(posterior, measured, options, execution);
                   },
                   progress);
             });
}

}  // namespace

void bind_decisions(py::module_& module) {
  bind_optimum(module);
  bind_suggest(module);
  bind_calibrate(module);
}

}  // namespace bayeschaos::python
