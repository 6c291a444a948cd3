"""Optimising a Python function within a budget of runs."""

import warnings
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import Any, Literal

import numpy as np

from bayeschaos._arrays import Array, seed_of, whole
from bayeschaos._errors import FailedRunsWarning
from bayeschaos._runs import outputs_of
from bayeschaos.goals import Minimum
from bayeschaos.inputs import Inputs, as_inputs
from bayeschaos.limits import Limits, limits_of, objectives_of
from bayeschaos.optimum import optimum_of
from bayeschaos.posterior import Posterior
from bayeschaos.running.strategy import LEAST_RUNS, Strategy, default_initial

_FEW_MEMBERS = 8


class _Guide:
    """The fit that chooses the next runs.

    One more run moves the hyperparameters of many runs little, so they are then held for a while.
    """

    def __init__(self, strategy: Strategy, names: Sequence[str]) -> None:
        self._strategy, self._names = strategy, names
        self._last: Posterior | None = None
        self._mark: float | None = None
        self._held_until = 0

    def _cleaned(self, x: Array, y: Array) -> tuple[Any, float | None]:
        columns, mark = self._strategy.without_crashes(x, dict(zip(self._names, y.T, strict=True)))
        return columns[self._names[0]] if len(self._names) == 1 else columns, mark

    def fitted(self, x: Array, y: Array) -> tuple[Posterior, float | None]:
        """Afresh, and with the value that marks a crash."""
        values, mark = self._cleaned(x, y)
        return self._strategy.fitted(x, values), mark

    def updated(self, x: Array, y: Array) -> Posterior:
        last, mark = self._last, self._cleaned(x, y)[1]
        if last is None or len(x) >= self._held_until or mark != self._mark:
            self._last, self._mark = self.fitted(x, y)
            self._held_until = len(x) + (len(x) - 24) // 3
            return self._last
        known = len(last.y)
        values = np.where((y[known:] == mark).any(axis=1, keepdims=True), np.nan, y[known:])
        few = Posterior(last._core.thinned(_FEW_MEMBERS), last._layout)
        with warnings.catch_warnings(action="ignore", category=FailedRunsWarning):
            self._last = few.update(x[known:], values.reshape(-1, *last.y.shape[1:]), refit=False)
        return self._last


def minimize(
    f: Callable[[Array], Any],
    inputs: Mapping[str, Any],
    budget: int,
    *,
    limits: Limits = (),
    initial: int | None = None,
    batch: int = 1,
    average_over: str | Sequence[str] = (),
    method: Literal["improvement", "knowledge"] | None = None,
    noise: float | Literal["learn", "random"] | None = None,
    seed: int = 0,
    threads: int | None = None,
    progress: Callable[[float], object] | None = None,
) -> Any:
    """Find where f is least, over the region where the inputs have probability.

    f: from (points, inputs) to (points,), which gives an Optimum; or to 2 to 4 objectives, which
        gives a Pareto front. NaN marks a failed run. For long runs that must survive a crash, use
        `study` with a Minimum as its goal.
    limits: on outputs of f. The outputs that no limit names are the objectives. With
        `average_over`, each limit needs the probability with which it may be broken.
    budget: how many runs in all. initial: how many of them fill the space first.
    batch: how many runs f is then given at a time.
    average_over, method: see Minimum. noise, threads: see `fit`.
    """
    inputs, budget = as_inputs(inputs), whole(budget, "the budget", LEAST_RUNS)
    initial = default_initial(inputs, budget) if initial is None else whole(initial, "initial", 1)
    batch, limits = whole(batch, "batch", 1), limits_of(limits)
    goal = Minimum(average_over=average_over, method=method, limits=limits)
    options = {"noise": noise, "threads": threads}
    unlimited = replace(goal, limits=())  # the outputs' names are not known yet
    strategy = Strategy(
        inputs, unlimited, None, min(initial, budget), budget, seed_of(seed), options
    )
    strategy.rehearse(("y",))
    x = strategy.first_points(np.empty((0, len(inputs))), strategy.initial)
    # With limits one run goes first, so that a wrong name costs no more.
    y, names = _evaluate(f, inputs, x[: 1 if limits else None], ())
    free = objectives_of(limits, strategy.layout(names))
    if len(y) < len(x):
        y = np.vstack([y, _evaluate(f, inputs, x[1:], names)[0]])
    if len(free) > 1 and (average_over or method):
        raise ValueError("average_over and method are for one objective")
    strategy = replace(strategy, goal="pareto" if len(free) > 1 and not limits else goal)

    guide = _Guide(strategy, names)
    while len(x) < budget:
        if progress:
            progress(len(x) / budget)
        count = min(batch, budget - len(x))
        if np.isfinite(y).all(axis=1).sum() < LEAST_RUNS:
            more = strategy.first_points(x, count)
        else:
            more = strategy.next_points(guide.updated(x, y), count)
        if not len(more):
            break
        x, y = np.vstack([x, more]), np.vstack([y, _evaluate(f, inputs, more, names)[0]])
    posterior, mark = guide.fitted(x, y)
    if len(free) > 1:
        return replace(posterior.pareto(limits=limits), crash_value=mark)
    return replace(optimum_of(posterior, goal, None), crash_value=mark)


def _real(result: Any) -> Any:
    """A complex value is a failed run, as NaN is."""
    if isinstance(result, Mapping):
        return {name: _real(values) for name, values in result.items()}
    if np.iscomplexobj(result):
        return np.real(result) + np.where(np.imag(result) == 0, 0, np.nan)
    return result


def _evaluate(
    f: Callable[[Array], Any], inputs: Inputs, x: Array, names: Sequence[str]
) -> tuple[Array, tuple[str, ...]]:
    values, found, _ = outputs_of(_real(f(inputs._shown(x.copy()))), names)
    if len(values) != len(x) or (names and values.shape[1] != len(names)):
        raise ValueError(f"f gave the shape {values.shape} for {len(x)} points; it takes rows")
    return np.where(np.isfinite(values), values, np.nan), tuple(names) or found
