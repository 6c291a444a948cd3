#include "bayeschaos/estimate.hpp"

#include "bindings.hpp"

namespace bayeschaos::python {

void bind_estimate(py::module_& module) {
  using Numbers = std::array<double, 5>;
  using State = std::tuple<Vector, Vector, Matrix, double, double, std::vector<Numbers>>;
  py::class_<Estimate>(module, "Estimate")
      .def(py::init([](const Matrix& draws) { return Estimate(draws); }))
      .def(py::pickle(
          [](const Estimate& estimate) {
            const Estimate::Warped* warped = estimate.warped();
            const Range range = estimate.range();
            if (warped == nullptr)
              return State(estimate.value(), estimate.std(), estimate.draws(), range.lowest,
                           range.highest, {});
            std::vector<Numbers> warps;
            warps.reserve(warped->warps.size());
            for (const Warp& w : warped->warps)
              warps.push_back({w.origin, w.size, w.power, w.lowest, w.highest});
            return State(warped->value, warped->std, Matrix(), range.lowest, range.highest, warps);
          },
          [](const State& state) {
            const auto& [value, std, draws, lowest, highest, numbers] = state;
            if (draws.rows() > 0)
              return Estimate(draws, {lowest, highest}).with_moments(value, std);
            std::vector<Warp> warps;
            for (const Numbers& n : numbers) warps.push_back({n[0], n[1], n[2], n[3], n[4]});
            return warps.empty() ? Estimate(value, std)
                                 : Estimate(Estimate::Warped{value, std, warps});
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
