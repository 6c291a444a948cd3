#include "bayeschaos/estimate.hpp"

#include "bindings.hpp"

namespace bayeschaos::python {

void bind_estimate(py::module_& module) {
  using State = std::tuple<Vector, Vector, Matrix, double, double>;
  py::class_<Estimate>(module, "Estimate")
      .def(py::init([](const Matrix& draws) { return Estimate(draws); }))
      .def(py::pickle(
          [](const Estimate& estimate) {
            return State(estimate.value(), estimate.std(), estimate.draws(),
                         estimate.range().lowest, estimate.range().highest);
          },
          [](const State& state) {
            const auto& [value, std, draws, lowest, highest] = state;
            return draws.rows() == 0 ? Estimate(value, std)
                                     : Estimate(draws, {lowest, highest}).with_moments(value, std);
          }))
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
