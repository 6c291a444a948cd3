"""The best point, and the best trade-offs."""

from dataclasses import dataclass, field
from typing import Any, Generic, TypeVar

import numpy as np
from numpy.typing import ArrayLike

from bayeschaos import _core
from bayeschaos._arrays import Array, floats, frozen, seed_of, whole
from bayeschaos._crash_values import crash_note
from bayeschaos._fit import Fit
from bayeschaos._frames import Frame, Tabular
from bayeschaos._names import listed
from bayeschaos._text import (
    Quantity,
    estimates_table,
    notes_section,
    printable,
    quantities,
    text_table,
)
from bayeschaos.choices import Chances, category_chances, cell, chance_lines
from bayeschaos.estimate import Estimate
from bayeschaos.goals import Maximum, Minimum
from bayeschaos.laws import Categorical, Law
from bayeschaos.limits import (
    Limits,
    check_probabilities,
    core_limits,
    kept_by,
    limits_of,
    objectives_of,
)

F = TypeVar("F", bound=Fit)


@dataclass(frozen=True, eq=False)
class Optimum(Tabular, Generic[F]):
    """The best design that was found, and where the true optimum may lie."""

    x: Array
    """The best run, if there is no noise and no average; otherwise the best point of the fit.
    An input that is averaged over is NaN."""
    value: float
    """There."""
    location: Estimate
    """(inputs) Of the true optimum. With several rivals, look at its draws."""
    extreme: Estimate
    """The value of the true optimum."""
    posterior: F = field(repr=False)
    output: str
    maximised: bool
    limits: Limits = ()
    feasible: bool = True
    """False if nothing is known to keep the limits. Then `x` is nearest to keeping them."""
    predicted: bool = False
    """Whether `x` is the fit's prediction, and not a run."""
    probabilities: Estimate | None = None
    """(limits) If those have probabilities, the chance of breaking each at `x`."""
    crash_value: float | None = None
    """A repeated extreme value that was taken to mark a crash."""

    def to_frame(self) -> Frame:
        """A row for each input and for the output: the best so far, and the true optimum."""
        import pandas as pd  # slow to import

        frame = pd.concat(
            [self.location.to_frame(), self.extreme.to_frame().set_axis([self.output])]
        )
        frame.insert(0, "best so far", [*self.x, self.value])
        return frame

    @property
    def categories(self) -> Chances:
        """For each categorical input, the probability that each value is the true optimum's."""
        return category_chances(self.posterior.inputs, np.asarray(self.location.draws))

    def _locations(self) -> dict[str, Quantity]:
        """Of the inputs that have an order, and are not averaged over."""
        places = zip(self.posterior.inputs.items(), quantities(self.location), strict=True)
        return {
            name: place
            for (name, law), place in places
            if not (np.isnan(place.value) or isinstance(law, Categorical))
        }

    def __str__(self) -> str:
        x, places = dict(zip(self.posterior.inputs, self.x, strict=True)), self._locations()
        inputs = self.posterior.inputs
        chosen = (name for name in inputs if name in places or name in self.categories)
        best = ", ".join(f"{n} = {cell(x[n])} {inputs[n].unit}".strip() for n in chosen)
        if not self.feasible:
            wanted = "; ".join(
                each._words(self.posterior._layout) for each in limits_of(self.limits)
            )
            subject = "No design is known to keep" if self.predicted else "No run keeps"
            first = f"{subject} the limits ({wanted}). The nearest is at {best}."
            advice = "Do more runs, relax a limit, or widen the inputs' ranges."
            return "\n".join([first, advice, *self._chances_table()])
        rows = {inputs._label(name): place for name, place in places.items()}
        rows |= {"its value": quantities(self.extreme)[0]}
        lines = [f"Best so far: {self.value:.8g} at {best}"]
        lines += ["This is the fit's prediction, and was not run."] * self.predicted
        lines += [*self._chances_table(), "", "The true optimum"]
        return "\n".join(
            lines
            + estimates_table(rows)
            + chance_lines(self.categories)
            + notes_section(self._notes())
        )

    def _chances(self) -> dict[str, Quantity]:
        if self.probabilities is None:
            return {}
        pairs = zip(limits_of(self.limits), quantities(self.probabilities), strict=True)
        layout = self.posterior._layout
        return {f"{each._words(layout)} (allowed {each.probability:g})": p for each, p in pairs}

    def _chances_table(self) -> list[str]:
        rows = self._chances()
        return (
            ["", "The chance of breaking each limit there", *estimates_table(rows)] if rows else []
        )

    def _notes(self) -> list[str]:
        checks, inputs, notes = self.posterior.diagnostics(self.output), self.posterior.inputs, []
        if failed := len(checks.failed):
            notes.append(
                f"{failed} runs failed. Points where a run is likely to fail are left out."
            )
        if self.crash_value is not None:
            notes.append(crash_note(self.crash_value))
        if checks.doubted:
            notes.append(
                f"The runs at {listed(checks.doubted)}, counted from 0, are far from what the "
                "others predict. They may have diverged, so they do not count as the best so far."
            )
        places = self._locations()
        if split := [name for name in places if _is_split(inputs[name], self.location[name])]:
            notes.append(
                f"There may be several separate optima, which differ in {listed(split)}. The "
                "estimate of the place then lies between them, so use the best run."
            )
        if edges := [name for name in places if _far_out(inputs[name], places[name].value)]:
            notes.append(
                f"The search stops where {listed(edges)} becomes improbable, and the optimum is at "
                "that edge. Give a uniform law to search a range of your own."
            )
        return notes


def _is_split(law: Law, place: Estimate) -> bool:
    """Whether the draws of a place lie far apart, with hardly any near their mean."""
    draws = np.asarray(place.draws)
    near = np.mean(abs(draws - place.value) < place.std / 2)
    return bool(near < 0.05 and not law._core.atoms and np.ptp(law.cdf(draws)) > 0.1)


def _far_out(law: Law, value: float) -> bool:
    """In a tail of a law that has no bounds to search within."""
    share = float(law.cdf(value))
    unbounded = np.isinf(law.quantile([0, 1])).any()
    return min(share, 1 - share) < 0.002 and bool(unbounded)


@dataclass(frozen=True, eq=False)
class Front:
    """Points that no other beats in every output, by rising first output."""

    x: Array
    value: Array


@dataclass(frozen=True, eq=False)
class Pareto(Front, Tabular, Generic[F]):
    """The front of the runs that keep the limits, with every other output minimised."""

    posterior: F = field(repr=False)
    limits: Limits = ()
    crash_value: float | None = None
    """A repeated extreme value that was taken to mark a crash."""

    @property
    def objectives(self) -> tuple[str, ...]:
        """The names of the outputs that are minimised."""
        names = self.posterior.outputs
        return tuple(names[k] for k in objectives_of(self.limits, self.posterior._layout))

    def __str__(self) -> str:
        if self.limits and not len(self.x):
            return str(optimum_of(self.posterior, Minimum(limits=self.limits), self.objectives[0]))
        header = [printable(name) for name in (*self.posterior.inputs, *self.objectives)]
        rows = [[cell(v) for v in (*x, *y)] for x, y in zip(self.x, self.value, strict=True)]
        notes = [] if self.crash_value is None else [crash_note(self.crash_value)]
        title = "The runs that no other beats in every objective"
        return "\n".join([title, *text_table([header, *rows]), *notes_section(notes)])

    def to_frame(self) -> Frame:
        """A row for each run on the front, with its inputs and objectives."""
        frame = self.posterior.inputs._frame(self.x)
        frame[list(self.objectives)] = self.value
        return frame

    def draw(self, count: int = 50, seed: int = 0) -> list[Front]:
        """Fronts that the simulator could have."""
        core, layout = self.posterior._core, self.posterior._layout
        count, limits = whole(count, "count", 1), core_limits(self.limits, layout)
        fronts = _core.pareto_draws(core, count, seed_of(seed), limits, layout.threads)
        return [Front(layout.inputs._shown(front.x), front.values) for front in fronts]


def optimum_of(posterior: F, goal: Minimum, output: str | int | None) -> Optimum[F]:
    layout = posterior._layout
    if output is None and goal.limits:
        output, *others = objectives_of(goal.limits, layout)
        if others:
            free = listed([layout.outputs[k] for k in (output, *others)])
            raise ValueError(f"{free} have no limit; name the output to optimise, or use `pareto`")
    core = _core.optimum(
        posterior._core, goal._target(layout), layout.position(output), layout.threads
    )
    location = Estimate._shaped(core.location, (len(layout.inputs),), (layout.inputs.names,))
    extreme, name = Estimate._shaped(core.extreme, ()), layout.outputs[layout.position(output)]
    return Optimum(
        layout.inputs._shown(core.x),
        core.value,
        location,
        extreme,
        posterior,
        name,
        isinstance(goal, Maximum),
        goal.limits,
        core.feasible,
        core.predicted,
        Estimate._shaped(chances, (len(chances.value),))
        if (chances := core.probabilities)
        else None,
    )


def pareto_of(posterior: F, limits: Limits) -> Pareto[F]:
    check_probabilities(limits, False)
    free = objectives_of(limits, posterior._layout)
    if len(free) < 2:
        raise ValueError("a Pareto front needs two or more outputs that have no limit")
    x, y = posterior._core.x, kept_by(posterior.y, limits, posterior._layout)[:, free]
    y[~posterior.inputs._admit(x).all(axis=1)] = np.nan
    front = _core.pareto_front(x, y)
    return Pareto(posterior.inputs._shown(front.x), front.values, posterior, limits)


def expected_improvement(
    mean: ArrayLike, std: ArrayLike, best: ArrayLike, *, log: bool = False
) -> Any:
    """The mean of max(best - y, 0) for a normal y; or its logarithm, which never underflows."""
    given = np.broadcast_arrays(floats(mean, "mean"), floats(std, "std"), floats(best, "best"))
    logs = _core.log_expected_improvement(*given)
    return frozen(logs if log else np.exp(logs))
