"""Which runs a study does next, and when it knows enough."""

import warnings
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from bayeschaos._arrays import Array
from bayeschaos._crash_values import crash_value
from bayeschaos._errors import FailedRunsWarning, RowError
from bayeschaos._layout import Layout
from bayeschaos.estimate import Estimate
from bayeschaos.fitting import fit
from bayeschaos.goals import Exceedance, Goal, Maximum, Minimum, resolved
from bayeschaos.inputs import Inputs
from bayeschaos.limits import LEAST_CHANCE, limits_of, objectives_of
from bayeschaos.optimum import optimum_of
from bayeschaos.posterior import Posterior

LEAST_RUNS = 3
_LEAST_FOR_LIMITS = 4  # chosen runs; until then a chance of failure is an extrapolation
_SHRINKS = 1, 0.3, 0.1, 0.03, 0.01  # of a sample of the inputs, towards a point


def default_initial(inputs: Inputs, budget: int) -> int:
    """Enough to see every input, and no more than half of the budget."""
    return min(budget, max(LEAST_RUNS, min(max(2 * len(inputs) + 6, budget // 4), budget // 2)))


@dataclass(frozen=True)
class Strategy:
    inputs: Inputs
    goal: Goal
    output: str | int | None
    initial: int
    budget: int
    seed: int
    options: dict[str, Any]
    """For `fit`."""
    as_read: Callable[[Array], Array] = np.array
    """From points to those that the simulator would really get."""
    _designs: dict[int, Array] = field(default_factory=dict)

    def _design(self, attempt: int) -> Array:
        if attempt not in self._designs:
            design = self.inputs._sample(self.initial, (self.seed + attempt) % 2**64)
            self._designs[attempt] = self.as_read(design)
        return self._designs[attempt]

    def first_points(self, taken: Array, count: int) -> Array:
        """From the initial design, and from further ones while too few runs have finished."""
        known = {tuple(point) for point in taken}
        fresh: list[Array] = []
        for attempt in range(len(taken) + count + 10):
            # The first design's leading points are taken, though perhaps rounded otherwise.
            for point in self._design(attempt)[0 if attempt else len(taken) :]:
                if tuple(point) not in known and len(fresh) < count:
                    known.add(tuple(point))
                    fresh.append(point)
            if len(fresh) == count:
                break
        if self.options.get("noise") and len(fresh) < count:  # a repeat teaches something too
            fresh += list(self._design(len(taken))[: count - len(fresh)])
        return np.reshape(fresh, (-1, len(self.inputs)))

    def fitted(self, x: Array, y: Any) -> Posterior:
        with warnings.catch_warnings(action="ignore", category=FailedRunsWarning):
            return fit(self.inputs, x, y, seed=self.seed, **self.options)

    def without_crashes(
        self, x: Array, columns: dict[str, Any]
    ) -> tuple[dict[str, Any], float | None]:
        """For an optimum: NaN for the runs in which an output marks a crash, and that mark."""
        goal = Minimum() if self.goal == "pareto" else resolved(self.goal)
        if not isinstance(goal, Minimum) or not all(
            isinstance(each, np.ndarray) and each.ndim == 1 for each in columns.values()
        ):
            return columns, None
        layout, y, mark = self.layout(list(columns)), np.column_stack(list(columns.values())), None
        own = None if self.output is None else [layout.position(self.output)]
        bad = [(k, isinstance(goal, Maximum)) for k in own or objectives_of(goal.limits, layout)]
        for limit in limits_of(goal.limits):
            ends = (False, limit.upper), (True, limit.lower)
            bad += [(layout.position(limit.output), low) for low, end in ends if end is not None]
        for k, low in bad:
            if (value := crash_value(x, y[:, k], low)) is not None:
                y[y[:, k] == value], mark = np.nan, value

        return dict(zip(columns, y.T, strict=True)), mark

    def layout(self, outputs: Sequence[str]) -> Layout:
        """Before there is a fit."""
        return Layout(self.inputs, tuple(outputs), False, 1)

    def next_points(self, posterior: Posterior, count: int, pending: Array | None = None) -> Array:
        """Fewer than `count` only if the inputs have no more points."""
        if not self.options.get("noise") and all(law._core.atoms for law in self.inputs.values()):
            taken = len(np.unique(posterior._core.x, axis=0)) + (
                0 if pending is None else len(pending)
            )
            possible = np.prod([float(law._core.atoms) for law in self.inputs.values()])
            count = int(min(count, possible - taken))
        if count <= 0:
            return np.empty((0, len(self.inputs)))
        subject, output = subject_of(posterior, self.output)
        goal = self.goal
        if isinstance(goal, Minimum) and len(posterior._core.x) > 0.8 * self.budget:
            goal = replace(goal, explore=False)

        def suggest(count: int, **options: Any) -> Array:
            found = subject.suggest(count, goal, output=output, seed=self.seed, **options)
            return self.inputs._points(found)[0]

        best = suggest(count, pending=pending)
        points = self.as_read(best)
        if self.options.get("noise") or np.array_equal(points, best):
            return points
        # A template's format may have rounded one onto a run that is known.
        known = {
            tuple(point) for point in (*posterior._core.x, *(() if pending is None else pending))
        }
        if len({tuple(point) for point in points} - known) == count:
            return points
        nearby = [p + s * (self.inputs._sample(50, len(known)) - p) for p in best for s in _SHRINKS]
        fresh = sorted({tuple(p) for p in self._admitted(np.vstack(nearby))} - known)
        if not fresh:
            return points[:0]
        return suggest(min(count, len(fresh)), pending=pending, candidates=np.array(fresh))

    def _admitted(self, points: Array) -> Array:
        """With each value of a discrete input moved to one that it can take."""
        for column, law in zip(points.T, self.inputs.values(), strict=True):
            if law._core.atoms:
                column[:] = law.quantile(law.cdf(column))
        return self.as_read(points)

    def rehearse(self, outputs: Sequence[str], with_width: bool = False) -> None:
        """Try the goal and the options on made-up runs, before any real run is paid for."""
        goal = resolved(self.goal)
        x = self.inputs._sample(LEAST_RUNS + 2)
        y = dict.fromkeys(
            outputs,
            np.array([law.cdf(c) for law, c in zip(self.inputs.values(), x.T, strict=True)]).sum(
                axis=0
            ),
        )
        if len(np.unique(x, axis=0)) >= LEAST_RUNS and len(outputs) <= 16:
            with suppress(RowError):  # a chosen prior need not suit made-up values
                self.next_points(self.fitted(x, y), 1)
        if (
            with_width
            and isinstance(goal, Minimum)
            and goal._is_front(self.layout(outputs), self.output)
        ):
            raise ValueError("a Pareto front has no interval whose width could be asked for")
        if with_width and not (
            isinstance(goal, Exceedance | Minimum | tuple) or self.goal in _ANSWERS
        ):
            raise ValueError(
                f"the goal {self.goal!r} has no interval whose width could be asked for"
            )

    def width(self, posterior: Posterior, relative: bool = False) -> float:
        """Of the 95% interval that the goal is about: the widest, if there are several."""
        goal = resolved(self.goal)
        posterior, output = subject_of(posterior, self.output)
        if isinstance(goal, Minimum):
            best = optimum_of(posterior, goal, output)
            if not best.feasible:
                return np.inf
            found = best.extreme
        elif isinstance(goal, Exceedance):
            found = posterior.probability(above=goal.threshold)
        elif isinstance(goal, tuple):
            found = posterior.failure(goal).probability
            if len(posterior._core.x) < self.initial + _LEAST_FOR_LIMITS:
                return np.inf
            if found.interval()[1] < LEAST_CHANCE:
                return 0
        else:
            found = _ANSWERS[str(self.goal)](posterior)
        low, high = found.interval()
        widths = np.asarray(high - low)
        sizes = np.abs(found.value) if relative else np.ones_like(widths)
        if self.goal == "surrogate":
            widths, sizes = (np.sqrt(np.mean(each**2, axis=0)) for each in (widths, sizes))
        with np.errstate(divide="ignore", invalid="ignore"):
            widths = widths / sizes
        if output is not None and posterior._layout.shape and not isinstance(goal, Minimum | tuple):
            widths = widths[posterior._layout.position(output)]
        return float(np.max(np.nan_to_num(widths, nan=np.inf)))


def subject_of(posterior: Posterior, output: str | int | None) -> tuple[Posterior, Any]:
    """A goal for a curve is about all the outputs of that curve alone."""
    if output is not None and isinstance(posterior._layout.span(output), slice):
        return posterior[output], None
    return posterior, output


def _predictions(posterior: Posterior) -> Estimate:
    return posterior.predict(posterior.inputs._sample(256))


_ANSWERS: dict[str, Any] = {
    "surrogate": _predictions,
    "mean": Posterior.mean,
    "variance": Posterior.variance,
    "sobol": lambda posterior: posterior.sobol().total,
}
