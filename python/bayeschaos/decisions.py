"""The part of a posterior that says what to run next, and where the best point is."""

from collections.abc import Callable, Sequence
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from bayeschaos._arrays import Array
from bayeschaos.distribution import Distribution
from bayeschaos.goals import Goal, Maximum, Minimum, suggestions
from bayeschaos.limits import Limits
from bayeschaos.optimum import Optimum, Pareto, optimum_of, pareto_of


class Decisions(Distribution):
    __slots__ = ()

    def suggest(
        self,
        count: int = 1,
        goal: Goal = "surrogate",
        *,
        output: str | int | None = None,
        pending: Any = None,
        candidates: Any = None,
        cost: Callable[[Array], ArrayLike] | ArrayLike | None = None,
        seed: int = 0,
        progress: Callable[[float], object] | None = None,
    ) -> Array:
        """(count, inputs) The runs to do next, best first.

        goal: "surrogate", "information", "mean", "variance", "sobol", "minimum", "maximum" or
            "pareto"; an Exceedance, a Minimum or a Maximum; a list of limits, for the chance of
            breaking any; or the result of `calibrate`.
        output: by default all of them.
        pending: runs that are under way.
        candidates: the only points that may be chosen.
        cost: of a run, as a function of (points, inputs), or one for each candidate.
        """
        return suggestions(
            self._core,
            self._layout,
            count,
            goal,
            output=output,
            pending=pending,
            candidates=candidates,
            cost=cost,
            level_costs=None,
            seed=seed,
            progress=progress,
        )[0]

    def suggest_levels(
        self,
        count: int,
        costs: ArrayLike,
        goal: Goal = "surrogate",
        *,
        output: str | int | None = None,
        pending: Any = None,
        candidates: Any = None,
        seed: int = 0,
    ) -> tuple[Array, NDArray[np.intp]]:
        """The runs to do next, and which simulator to use for each, where 0 is the cheapest.

        costs: of one run at each level, cheapest first. Pending runs are of the costliest.
        """
        x, levels = suggestions(
            self._core,
            self._layout,
            count,
            goal,
            output=output,
            pending=pending,
            candidates=candidates,
            cost=None,
            level_costs=costs,
            seed=seed,
            progress=None,
        )
        return x, np.array(levels, dtype=np.intp)

    def minimum(
        self,
        *,
        average_over: str | Sequence[str] = (),
        output: str | int | None = None,
        limits: Limits = (),
    ) -> Optimum[Self]:
        """The best point so far that keeps the limits, and the posterior of the true one."""
        return optimum_of(self, Minimum(average_over=average_over, limits=limits), output)

    def maximum(
        self,
        *,
        average_over: str | Sequence[str] = (),
        output: str | int | None = None,
        limits: Limits = (),
    ) -> Optimum[Self]:
        """Where an output is greatest. It takes the same options as `minimum`."""
        return optimum_of(self, Maximum(average_over=average_over, limits=limits), output)

    def pareto(self, *, limits: Limits = ()) -> Pareto[Self]:
        """The runs that keep the limits, and that no other such run beats in every other output."""
        return pareto_of(self, limits)
