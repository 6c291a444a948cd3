#include "bayeschaos/minimiser.hpp"

#ifdef BAYESCHAOS_WITH_NLOPT
#include <nlopt.h>

#include <exception>
#include <memory>
#include <new>
#endif

namespace bayeschaos {

#ifdef BAYESCHAOS_WITH_NLOPT
namespace {

struct Call {
  const Objective& objective;
  nlopt_opt optimiser;
  std::exception_ptr failure;
};

// An exception must not cross NLopt's C frames.
double evaluate(unsigned size, const double* point, double* gradient, void* data) {
  Call& call = *static_cast<Call*>(data);
  try {
    Vector slope(size);
    const double value = call.objective(Eigen::Map<const Vector>(point, size), slope);
    if (gradient != nullptr) Eigen::Map<Vector>(gradient, size) = slope;
    return value;
  } catch (...) {
    call.failure = std::current_exception();
    nlopt_force_stop(call.optimiser);
    return 0;
  }
}

void minimise(const Objective& objective, const Vector& start, StopRule stop) {
  const std::unique_ptr<nlopt_opt_s, decltype(&nlopt_destroy)> optimiser(
      nlopt_create(stop.method == Method::slsqp_in_box ? NLOPT_LD_SLSQP : NLOPT_LD_LBFGS,
                   static_cast<unsigned>(start.size())),
      nlopt_destroy);
  if (!optimiser) throw std::bad_alloc();
  Call call{objective, optimiser.get(), nullptr};
  nlopt_set_min_objective(optimiser.get(), evaluate, &call);
  nlopt_set_maxeval(optimiser.get(), stop.evaluations);
  nlopt_set_ftol_abs(optimiser.get(), stop.tolerance);
  nlopt_set_vector_storage(optimiser.get(), 20);
  if (stop.method != Method::lbfgs) {
    nlopt_set_lower_bounds1(optimiser.get(), -1);
    nlopt_set_upper_bounds1(optimiser.get(), 1);
  }
  Vector point = start;
  double value = 0;
  const nlopt_result result = nlopt_optimize(optimiser.get(), point.data(), &value);
  if (call.failure) std::rethrow_exception(call.failure);
  if (result == NLOPT_INVALID_ARGS) throw NumericalError("this build of NLopt has no L-BFGS");
}

}  // namespace

Minimiser default_minimiser() { return minimise; }
#else
Minimiser default_minimiser() { return {}; }
#endif

}  // namespace bayeschaos
