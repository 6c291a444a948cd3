"""What the next runs are for. The simplest goals are given by name; see `Posterior.suggest`."""

from collections.abc import Callable, Sequence
from dataclasses import KW_ONLY, dataclass
from enum import IntEnum
from typing import Any, Literal

import numpy as np

from bayeschaos import _core
from bayeschaos._arrays import Array, flat, number, seed_of, whole
from bayeschaos._labels import check_alignment
from bayeschaos._layout import Layout
from bayeschaos._names import listed
from bayeschaos.calibration import Calibration
from bayeschaos.limits import (
    Limit,
    Limits,
    check_probabilities,
    core_limits,
    limits_of,
    objectives_of,
)


class _Kind(IntEnum):
    """Goal::Kind, in suggest.hpp."""

    SURROGATE = 0
    INFORMATION = 1
    MEAN = 2
    VARIANCE = 3
    SOBOL = 4
    EXCEEDANCE = 5
    REGION = 6
    IMPROVEMENT = 7
    KNOWLEDGE = 8
    PARETO = 9


@dataclass(frozen=True)
class Exceedance:
    """The probability that the output is above this threshold, or below it."""

    threshold: float


@dataclass(frozen=True)
class Minimum:
    """Where the output is least.

    average_over: inputs that are not chosen; the objective is the output's mean over their laws.
    method: "improvement" or "knowledge". By default the first, unless inputs are averaged over.
    limits: on other outputs, which the optimum must keep. With `average_over`, each needs the
        probability with which it may be broken over those inputs.
    explore: under limits, False keeps the last few runs of a search near the best design.
    """

    _: KW_ONLY
    average_over: str | Sequence[str] = ()
    method: Literal["improvement", "knowledge"] | None = None
    limits: Limits = ()
    explore: bool = True

    def __post_init__(self) -> None:
        check_probabilities(self.limits, bool(len(self.average_over)))
        if self.limits and self.method == "knowledge" and not len(self.average_over):
            raise ValueError("limits are kept by expected improvement, not the knowledge gradient")

    def _target(self, layout: Layout) -> _core.Target:
        names = [self.average_over] if isinstance(self.average_over, str) else self.average_over
        averaged = [layout.inputs._position(name) for name in names]
        limits = core_limits(self.limits, layout)
        return _core.Target(isinstance(self, Maximum), averaged, limits, self.explore)

    def _is_front(self, layout: Layout, output: str | int | None) -> bool:
        """Whether its limits leave several objectives."""
        return bool(self.limits) and output is None and len(objectives_of(self.limits, layout)) > 1

    @property
    def _kind(self) -> _Kind:
        if self.method not in (None, "improvement", "knowledge"):
            raise ValueError(f"the method is 'improvement' or 'knowledge', not {self.method!r}")
        default = "knowledge" if len(self.average_over) else "improvement"
        return _Kind[(self.method or default).upper()]


class Maximum(Minimum):
    """Where the output is greatest."""


Goal = str | Exceedance | Minimum | Calibration | Limits

NAMED: dict[str, _Kind | Minimum] = {
    "surrogate": _Kind.SURROGATE,
    "information": _Kind.INFORMATION,
    "mean": _Kind.MEAN,
    "variance": _Kind.VARIANCE,
    "sobol": _Kind.SOBOL,
    "minimum": Minimum(),
    "maximum": Maximum(),
    "pareto": _Kind.PARETO,
}


def resolved(goal: object) -> _Kind | Exceedance | Minimum | Calibration | tuple[Limit, ...]:
    if isinstance(goal, Limit | list | tuple) and goal:
        return limits_of(goal)
    if isinstance(goal, Exceedance | Minimum | Calibration):
        return goal
    if isinstance(goal, str) and goal in NAMED:
        return NAMED[goal]
    raise ValueError(
        f"the goal is one of {listed(map(repr, NAMED))}, an Exceedance(), a Minimum(), "
        f"limits or a calibration, not {goal!r}"
    )


def _core_goal(goal: Goal, output: str | int | None, layout: Layout) -> _core.Goal:
    found = resolved(goal)
    threshold, points, weights = 0.0, np.empty((0, 0)), np.empty(0)
    target, limits = _core.Target(False, [], [], True), []
    if isinstance(found, Exceedance):
        kind, threshold = _Kind.EXCEEDANCE, number(found.threshold, "the threshold")
    elif isinstance(found, Minimum):
        kind, target = found._kind, found._target(layout)
        if found._is_front(layout, output):
            if kind != _Kind.IMPROVEMENT or isinstance(found, Maximum):
                raise ValueError("several outputs have no limit; name the one to optimise")
            kind = _Kind.PARETO
    elif isinstance(found, tuple):
        kind, limits = _Kind.EXCEEDANCE, core_limits(found, layout)
    elif isinstance(found, Calibration):
        kind, points, weights = _Kind.REGION, found._samples, found._weights
        if found._layout.series and found._layout.outputs != layout.outputs:
            weights = weights[:0]  # it was measured at positions of its own
    else:
        kind = found
    position = None if output is None else layout.position(output)
    return _core.Goal(kind, position, threshold, points, weights, target, limits)


def suggestions(
    core: _core.Posterior,
    layout: Layout,
    count: int,
    goal: Goal,
    *,
    output: str | int | None,
    pending: Any,
    candidates: Any,
    cost: Any,
    level_costs: Any,
    seed: int,
    progress: Callable[[float], object] | None,
) -> tuple[Array, list[int]]:
    check_alignment(candidates=candidates, cost=cost)
    waiting, choices = (
        np.empty((0, 0)) if x is None or len(x) == 0 else layout.inputs._points(x)[0]
        for x in (pending, candidates)
    )
    if candidates is not None and not len(choices):
        raise ValueError("there are no candidates")
    options = _core.SuggestOptions(
        _core_goal(goal, output, layout),
        waiting,
        choices,
        _cost_function(cost, len(choices), layout),
        flat(() if level_costs is None else level_costs, "the costs"),
        seed_of(seed),
    )
    count = whole(count, "the number of runs", 1)
    x, levels = _core.suggest(core, count, options, layout.threads, progress)
    return layout.inputs._shown(x), levels


def _cost_function(cost: Any, candidates: int, layout: Layout) -> Callable[[Array], Array] | None:
    if cost is None:
        return None
    if callable(cost):
        return lambda x: flat(cost(layout.inputs._shown(np.array(x))), "the cost")
    costs = flat(cost, "the cost")
    if len(costs) != candidates:
        raise ValueError("the cost is a function of the points, or one number for each candidate")
    return lambda _: costs
