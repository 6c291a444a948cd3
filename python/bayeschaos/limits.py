"""Limits on outputs, and the chance of breaking them."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import KW_ONLY, dataclass

import numpy as np
from numpy.typing import NDArray

from bayeschaos import _core
from bayeschaos._arrays import Array, number
from bayeschaos._frames import Frame, Tabular
from bayeschaos._layout import Layout
from bayeschaos._names import listed
from bayeschaos._text import (
    Quantity,
    estimates_table,
    notes_section,
    printable,
    quantities,
    text_table,
)
from bayeschaos.choices import cell
from bayeschaos.estimate import Estimate

_MOST_POINTS = 4
LEAST_CHANCE = 1e-12


@dataclass(frozen=True)
class Limit:
    """An output, by name or position, must not fall below `lower` or rise above `upper`.

    probability: for an optimum with `average_over`, the chance with which it may be broken.
    """

    output: str | int
    _: KW_ONLY
    lower: float | None = None
    upper: float | None = None
    probability: float | None = None

    def __post_init__(self) -> None:
        low, high = self._ends
        if not low < high or (low, high) == (-math.inf, math.inf):
            raise ValueError(
                f"the limit on {self.output!r} needs lower= or upper=; with both, lower < upper"
            )
        if self.probability is not None and not LEAST_CHANCE <= self._allowed <= 0.5:
            raise ValueError(
                "a limit's probability is the chance with which it may be broken, from 1e-12 to "
                f"0.5, not {self.probability}"
            )

    @property
    def _allowed(self) -> float:
        return 0 if self.probability is None else number(self.probability, "the probability")

    @property
    def _ends(self) -> tuple[float, float]:
        return (
            -math.inf if self.lower is None else number(self.lower, "lower"),
            math.inf if self.upper is None else number(self.upper, "upper"),
        )

    def _broken_by(self, y: Array) -> NDArray[np.bool_]:
        """A failed run does not break it."""
        low, high = self._ends
        return (y < low) | (y > high)

    def _words(self, layout: Layout) -> str:
        low, high = self._ends
        parts = [f"at least {low:g}"] * (low > -math.inf) + [f"at most {high:g}"] * (
            high < math.inf
        )
        return f"{printable(layout.outputs[layout.position(self.output)])} is {' and '.join(parts)}"


Limits = Limit | Sequence[Limit]


def limits_of(given: object) -> tuple[Limit, ...]:
    found = tuple(given) if isinstance(given, Sequence) else (given,)
    if not all(isinstance(each, Limit) for each in found):
        raise ValueError(f"limits are such as [Limit('stress', upper=300)], not {given!r}")
    return found


def core_limits(limits: Limits, layout: Layout) -> list[_core.Limit]:
    for each in limits_of(limits):
        if isinstance(each.output, str) and each.output not in (*layout.outputs, *layout.entries()):
            raise ValueError(
                f"there is a limit on {each.output!r}, which is not among the outputs: "
                f"{listed(layout.entries())}"
            )
    return [
        _core.Limit(layout.position(each.output), *each._ends, each._allowed)
        for each in limits_of(limits)
    ]


def check_probabilities(limits: Limits, averaged: bool) -> None:
    """Before any run is paid for."""
    for each in limits_of(limits):
        if averaged and each.probability is None:
            raise ValueError(
                f"inputs are averaged over, so the limit on {each.output!r} needs probability=, "
                "the chance with which it may be broken"
            )
        if not averaged and each.probability is not None:
            raise ValueError(
                f"the limit on {each.output!r} has a probability, so name the uncertain inputs "
                "in average_over; it is for one objective"
            )


def objectives_of(limits: Limits, layout: Layout) -> list[int]:
    """The outputs that no limit names."""
    core_limits(limits, layout)  # for its message
    named = {layout.position(each.output) for each in limits_of(limits)}
    if not (free := [k for k in range(len(layout.outputs)) if k not in named]):
        raise ValueError("every output has a limit, so none is left to optimise")
    return free


def kept_by(y: Array, limits: Limits, layout: Layout) -> Array:
    """The runs' outputs, with NaN throughout a run that breaks a limit."""
    kept = np.array(y).reshape(len(y), -1)
    for limit in limits_of(limits):
        (low, high), values = limit._ends, kept[:, layout.position(limit.output)]
        kept[~((low <= values) & (values <= high))] = np.nan
    return kept


@dataclass(frozen=True, eq=False, repr=False)
class Failure(Tabular):
    """How likely it is that limits are broken, and how that would happen."""

    probability: Estimate
    beta: Estimate
    """The reliability index: how many standard deviations out a normal law has this probability."""
    design_points: Array
    """(regions, inputs) The most likely point of each region of failure, likeliest first."""
    importance: Estimate
    """(inputs) Each one's share in causing failures. Any rest is a random simulator's scatter."""
    notes: list[str]
    _question: str
    _layout: Layout

    def to_frame(self) -> Frame:
        """A row for each input: its importance, and its value at each design point."""
        frame = self.importance.to_frame()
        for k, point in enumerate(self.design_points):
            frame[f"design point {k}"] = point
        return frame

    def _rows(self) -> dict[str, Quantity]:
        (chance,), (beta,) = quantities(self.probability), quantities(self.beta)
        return {"probability of failure": chance, "reliability index": beta}

    def __repr__(self) -> str:
        table = estimates_table(self._rows())
        if self.probability.interval()[1] < LEAST_CHANCE:
            table = ["  The probability of failure is below 1e-12."]
        return "\n".join([self._question, "", *table, *self._causes(), *notes_section(self.notes)])

    def _causes(self) -> list[str]:
        if not len(self.design_points):
            return ["", "No point was found at which the fit expects a failure."]
        inputs, points = self._layout.inputs, self.design_points[:_MOST_POINTS]
        rows = [
            [
                printable(inputs._label(name)),
                f"{share.value:.3f}",
                *(cell(v, ".4g") for v in values),
            ]
            for name, share, values in zip(
                inputs, quantities(self.importance), points.T, strict=True
            )
        ]
        header = ["input", "importance", *(f"point {k}" for k in range(len(points)))]
        title = "What causes a failure, and the most likely points at which it happens"
        return ["", title, *text_table([header, *rows])]


def _notes(core: _core.Posterior, layout: Layout, limits: Limits) -> Iterator[str]:
    for limit in limits_of(limits):
        output = layout.position(limit.output)
        breaks = limit._broken_by(core.y[:, output])
        if len(breaks) and not breaks.any():
            yield (
                f"In every run {limit._words(layout)}, so the chance of breaking that limit is an "
                "extrapolation. Do the runs that `suggest` gives for it."
            )
        if broken := [row for row in core.report(output).doubted if breaks[row]]:
            yield (
                f"The runs at {listed(broken)}, counted from 0, break a limit, but are set aside "
                "as far from all others. If they are right, failures are far likelier than this."
            )
    if layout.inputs._core.sampled:
        count = len(layout.inputs._core.samples)
        yield f"The inputs are {count} samples, which cannot show a chance below 1 in {count}."
    if core.failed():
        yield "Runs that crashed do not count as failures here."


def failure_of(core: _core.Posterior, layout: Layout, limits: Limits, every: bool) -> Failure:
    found = _core.failure(core, core_limits(limits, layout), every, layout.threads)
    words = [limit._words(layout) for limit in limits_of(limits)]
    which = "the limit" if len(words) == 1 else "all the limits" if every else "any of the limits"
    return Failure(
        Estimate._shaped(found.probability, ()),
        Estimate._shaped(found.beta, ()),
        layout.inputs._shown(found.design_points),
        Estimate._shaped(found.importance, (len(layout.inputs),), (layout.inputs.names,)),
        list(_notes(core, layout, limits)),
        f"Breaking {which} that {' and that '.join(words)}",
        layout,
    )
