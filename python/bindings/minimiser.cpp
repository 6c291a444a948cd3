#include <exception>

#include "bindings.hpp"

namespace bayeschaos::python {
namespace {

void minimise(const Objective& objective, const Vector& start, StopRule stop) {
  std::exception_ptr failure;
  const auto evaluate = [&](const Vector& point,
                            Eigen::Ref<Vector> gradient) -> std::optional<double> {
    const WithoutGil unlocked;
    try {
      Vector slope(point.size());
      const double value = objective(point, slope);
      if (gradient.size() > 0) gradient = slope;
      return value;
    } catch (...) {
      failure = std::current_exception();
      return std::nullopt;
    }
  };
  {
    const py::gil_scoped_acquire locked;
    py::module_::import("bayeschaos._minimise")
        .attr("minimise")(py::cpp_function(evaluate), Vector(start), stop.evaluations,
                          stop.tolerance, static_cast<int>(stop.method));
  }
  if (failure) std::rethrow_exception(failure);
}

}  // namespace

Minimiser wheel_minimiser() { return minimise; }

}  // namespace bayeschaos::python
