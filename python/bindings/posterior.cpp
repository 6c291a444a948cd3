#include "bayeschaos/posterior.hpp"

#include "bindings.hpp"

namespace bayeschaos::python {
namespace {

// A method whose only argument is the execution, as one that takes a thread count.
template <class Owner, class Result>
auto threaded(Result (Owner::*method)(const Execution&) const) {
  return [method](const Owner& owner, int threads) {
    return watched(threads, [&](const Execution& execution) { return (owner.*method)(execution); });
  };
}

void bind_results(py::module_& module) {
  py::class_<Convergence>(module, "Convergence")
      .def_readonly("r_hat", &Convergence::r_hat)
      .def_readonly("effective_size", &Convergence::effective_size)
      .def_readonly("acceptance", &Convergence::acceptance)
      .def_readonly("divergences", &Convergence::divergences)
      .def_readonly("draws", &Convergence::draws)
      .def_property_readonly("converged", &Convergence::converged);
  py::class_<Labels>(module, "Labels")
      .def(py::init<std::vector<std::string>, bool>())
      .def_readonly("outputs", &Labels::outputs)
      .def_readonly("flat", &Labels::flat);
  py::class_<Series>(module, "Series")
      .def(py::init<std::string, Index, Matrix>())
      .def_readonly("name", &Series::name)
      .def_readonly("first", &Series::first)
      .def_readonly("positions", &Series::positions);
  py::class_<Warp>(module, "Warp")
      .def_readonly("origin", &Warp::origin)
      .def_readonly("size", &Warp::size)
      .def_readonly("power", &Warp::power)
      .def_property_readonly("kind", [](const Warp& warp) { return static_cast<int>(warp.kind); })
      .def_property_readonly("bounds", [](const Warp& warp) {
        return std::pair(warp.bounds.lowest, warp.bounds.highest);
      });
  py::class_<Output>(module, "Output")
      .def(py::init([](double lower, double upper, double period, const std::string& unit) {
        return Output{{lower, upper}, period, unit};
      }))
      .def_property_readonly("fields", [](const Output& output) {
        return std::tuple(output.bounds.lowest, output.bounds.highest, output.period, output.unit);
      });
  py::class_<Break>(module, "Break")
      .def_readonly("inputs", &Break::inputs)
      .def_readonly("point", &Break::point)
      .def_readonly("low", &Break::low)
      .def_readonly("high", &Break::high)
      .def_readonly("probability", &Break::probability);
  py::class_<Report>(module, "Report")
      .def_readonly("failed", &Report::failed)
      .def_readonly("distinct_runs", &Report::distinct_runs)
      .def_readonly("gradients", &Report::gradients)
      .def_readonly("observations", &Report::observations)
      .def_readonly("warp", &Report::warp)
      .def_readonly("directions", &Report::directions)
      .def_readonly("doubted", &Report::doubted)
      .def_readonly("rough", &Report::rough)
      .def_readonly("censored", &Report::censored)
      .def_readonly("breaks", &Report::breaks)
      .def_readonly("latents", &Report::latents)
      .def_readonly("timings", &Report::timings)
      .def_readonly("too_short", &Report::too_short)
      .def_readonly("random", &Report::random)
      .def_readonly("known_noise", &Report::known_noise)
      .def_readonly("limited", &Report::limited)
      .def_readonly("constant", &Report::constant)
      .def_readonly("repeats_disagree", &Report::repeats_disagree)
      .def_readonly("convergence", &Report::convergence);
  py::class_<LeaveOneOut>(module, "LeaveOneOut")
      .def_readonly("residuals", &LeaveOneOut::residuals)
      .def_readonly("variances", &LeaveOneOut::variances);
  py::class_<Extras>(module, "Extras").def(py::init<Matrix, Points, std::vector<Observation>>());
  py::class_<Indices>(module, "Indices")
      .def_readonly("first", &Indices::first)
      .def_readonly("total", &Indices::total);
}

}  // namespace

void bind_posterior(py::module_& module) {
  bind_results(module);

  py::class_<Sobol>(module, "Sobol")
      .def("each", threaded(&Sobol::each))
      .def("shapley", threaded(&Sobol::shapley))
      .def("scatter", threaded(&Sobol::scatter))
      .def("aggregated", &Sobol::aggregated)
      .def("within_limit", threaded(&Sobol::within_limit))
      .def("pairs", threaded(&Sobol::pairs))
      .def("group", [](const Sobol& sobol, const std::vector<Index>& inputs, int threads) {
        return watched(threads,
                       [&](const Execution& execution) { return sobol.group(inputs, execution); });
      });

  py::class_<Posterior>(module, "Posterior")
      .def_property_readonly("inputs", &Posterior::inputs)
      .def_property_readonly("labels", &Posterior::labels)
      .def_property_readonly("series", &Posterior::series)
      .def_property_readonly("x", &Posterior::x)
      .def_property_readonly("y", &Posterior::y)
      .def("check_mean", &Posterior::check_mean)
      .def_property_readonly("mean_function", &Posterior::mean_function)
      .def_property_readonly("coregional", &Posterior::coregional)
      .def("projections", of_posterior<std::vector<Index>>(std::mem_fn(&Posterior::projections)))
      .def("output", &Posterior::output)
      .def("report", &Posterior::report)
      .def("failed", &Posterior::failed)
      .def("mean", threaded(&Posterior::mean))
      .def("variance", threaded(&Posterior::variance))
      .def("std", threaded(&Posterior::std))
      .def("noise", py::overload_cast<>(&Posterior::noise, py::const_), Unlocked())
      .def("noise_at", py::overload_cast<const PointsRef&>(&Posterior::noise, py::const_),
           Unlocked())
      .def("predict_covariance",
           [](const Posterior& posterior, const PointsRef& x, int threads) {
             return watched(threads, [&](const Execution& execution) {
               return posterior.predict_covariance(x, execution);
             });
           })
      .def("gradient_error", &Posterior::gradient_error)
      .def("predict_functionals",
           [](const Posterior& posterior, const std::vector<Functional>& functionals, int threads) {
             return watched(threads, [&](const Execution& execution) {
               return posterior.predict(functionals, execution);
             });
           })
      .def("leave_one_out", threaded(&Posterior::leave_one_out))
      .def("sobol", &Posterior::sobol)
      .def("predict",
           [](const Posterior& posterior, const PointsRef& x, int threads) {
             return watched_if_many(x.rows(), threads, [&](const Execution& execution) {
               return posterior.predict(x, execution);
             });
           })
      .def("draw",
           [](const Posterior& posterior, Index count, Seed seed, int threads) {
             return watched(threads, [&](const Execution& execution) {
               return posterior.draw(count, seed, execution);
             });
           })
      .def("thinned", &Posterior::thinned)
      .def("update", [](const Posterior& posterior, const PointsRef& x, const Matrix& y,
                        const Extras& extras, bool refit, int threads, const py::object& progress) {
        const auto update = [&](const Execution& execution) {
          return posterior.update(x, y, extras, refit ? Refit::all : Refit::none, execution);
        };
        return watched(threads, update, progress);
      });
}

}  // namespace bayeschaos::python
