#include "bayeschaos/estimate.hpp"

#include "bindings.hpp"

namespace bayeschaos::python {

namespace {

using Numbers = std::vector<double>;

py::tuple state_of(const Estimate& estimate) {
  const Estimate::Warped* warped = estimate.warped();
  const auto [lowest, highest] = estimate.range();
  std::vector<Numbers> warps;
  if (warped == nullptr)
    return py::make_tuple(estimate.value(), estimate.std(), estimate.draws(), lowest, highest,
                          warps);
  warps.reserve(warped->warps.size());
  for (const Warp& w : warped->warps)
    warps.push_back({w.origin, w.size, w.power, w.lowest, w.highest, static_cast<double>(w.kind),
                     w.bounds.lowest, w.bounds.highest});
  return py::make_tuple(warped->value, warped->std, Matrix(), lowest, highest, warps,
                        warped->unevenness);
}

// A pickle of release 0.1.0 has five numbers for a warp, and no unevenness.
Estimate restored(const py::tuple& state) {
  const auto value = state[0].cast<Vector>();
  const auto std = state[1].cast<Vector>();
  if (auto draws = state[2].cast<Matrix>(); draws.rows() > 0)
    return Estimate(std::move(draws), {state[3].cast<double>(), state[4].cast<double>()})
        .with_moments(value, std);
  std::vector<Warp> warps;
  for (const Numbers& n : state[5].cast<std::vector<Numbers>>()) {
    Warp& warp = warps.emplace_back(Warp{n.at(0), n.at(1), n.at(2), n.at(3), n.at(4)});
    if (n.size() == 5) continue;
    warp.kind = static_cast<Warp::Kind>(n.at(5));
    warp.bounds = {n.at(6), n.at(7)};
  }
  if (warps.empty()) return {value, std};
  return Estimate(
      Estimate::Warped{value, std, warps, state.size() > 6 ? state[6].cast<Vector>() : Vector()});
}

}  // namespace

void bind_estimate(py::module_& module) {
  py::class_<Estimate>(module, "Estimate")
      .def(py::init([](const Matrix& draws) { return Estimate(draws); }))
      .def(py::pickle(&state_of, &restored))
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
