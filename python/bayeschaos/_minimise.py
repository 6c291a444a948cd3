"""The minimiser that the core is given: NLopt's, from its wheel."""

from collections.abc import Callable
from contextlib import suppress

import nlopt

from bayeschaos._arrays import Array

_LBFGS, _SLSQP_IN_BOX = 0, 2  # Method, in minimiser.hpp


def minimise(
    objective: Callable[[Array, Array], float | None],
    start: Array,
    evaluations: int,
    tolerance: float,
    method: int,
) -> None:
    """Search downhill. The objective keeps the best point, and returns None to stop."""
    optimiser = nlopt.opt(nlopt.LD_SLSQP if method == _SLSQP_IN_BOX else nlopt.LD_LBFGS, len(start))
    if method != _LBFGS:
        optimiser.set_lower_bounds(-1.0)
        optimiser.set_upper_bounds(1.0)

    def evaluate(point: Array, gradient: Array) -> float:
        value = objective(point, gradient)
        if value is None:
            optimiser.force_stop()
            return 0.0
        return value

    optimiser.set_min_objective(evaluate)
    optimiser.set_maxeval(evaluations)
    optimiser.set_ftol_abs(tolerance)
    optimiser.set_vector_storage(20)
    # A failed line search is NLopt's "generic failure", whose type differs between its releases.
    gave_up = getattr(nlopt, "runtime_error", RuntimeError)
    with suppress(nlopt.RoundoffLimited, nlopt.ForcedStop, gave_up):
        optimiser.optimize(start)
