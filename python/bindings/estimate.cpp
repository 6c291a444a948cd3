#include "bayeschaos/estimate.hpp"

#include "bindings.hpp"

namespace bayeschaos::python {

void bind_estimate(py::module_& module) {
  using Numbers = std::vector<double>;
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
              warps.push_back({w.origin, w.size, w.power, w.lowest, w.highest,
                               static_cast<double>(w.kind), w.bounds.lowest, w.bounds.highest});
            return State(warped->value, warped->std, Matrix(), range.lowest, range.highest, warps);
          },
          [](const State& state) {
            const auto& [value, std, draws, lowest, highest, numbers] = state;
            if (draws.rows() > 0)
              return Estimate(draws, {lowest, highest}).with_moments(value, std);
            std::vector<Warp> warps;
            for (const Numbers& n : numbers) {
              Warp& warp = warps.emplace_back(Warp{n.at(0), n.at(1), n.at(2), n.at(3), n.at(4)});
              // A pickle of release 0.1.0 ends there.
              if (n.size() == 5) continue;
              warp.kind = static_cast<Warp::Kind>(n.at(5));
              warp.bounds = {n.at(6), n.at(7)};
            }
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
