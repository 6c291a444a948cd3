"""Sobol' indices: shares of the output's variance."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from bayeschaos import _core
from bayeschaos._frames import Frame, Tabular, joined
from bayeschaos._layout import Layout
from bayeschaos.estimate import Estimate


@dataclass(frozen=True)
class GroupIndices:
    """The shares of the variance of several inputs that are taken as one."""

    first: Estimate
    """The share that the inputs explain on their own, their interactions with each other too."""
    total: Estimate
    """The share that any of them takes part in."""


class Sobol(Tabular):
    """Indices, with outputs first if there are several. They are NaN for a constant output.

    With dependent inputs, `first` includes what an input explains through its correlations, and
    `total` leaves out what others could explain in its place. Rank those inputs by `shapley`.
    """

    def __init__(self, core: _core.Sobol, layout: Layout) -> None:
        self._core = core
        self._layout = layout

    @property
    def first(self) -> Estimate:
        """(inputs) The share that each input explains alone."""
        return self._by_input(self._each.first)

    @property
    def total(self) -> Estimate:
        """(inputs) The share that each input takes any part in."""
        return self._by_input(self._each.total)

    @property
    def shapley(self) -> Estimate:
        """(inputs) Shapley effects: with the scatter's share they sum to 1, whatever the laws."""
        return self._by_input(self._core.shapley(self._layout.threads))

    @property
    def scatter(self) -> Estimate:
        """The share of a random simulator's scatter. No input has any of it."""
        layout = self._layout
        return Estimate._shaped(self._core.scatter(layout.threads), layout.shape, layout.names)

    @property
    def aggregated(self) -> "Sobol":
        """The indices of all outputs as one: shares of the sum of their variances."""
        return Sobol(self._core.aggregated(), replace(self._layout, flat=True))

    @property
    def pairs(self) -> Estimate:
        """(inputs, inputs) What two explain beyond their first-order indices; 0 on the diagonal."""
        layout, size = self._layout, len(self._layout.inputs)
        later, earlier = np.tril_indices(size, -1)
        places = np.full((*layout.shape, size, size), -1)
        flat = np.arange(len(self._pairs.value)).reshape(*layout.shape, len(later))
        places[..., later, earlier] = places[..., earlier, later] = flat
        return Estimate(self._pairs, places, (*layout.names, *[layout.inputs.names] * 2))

    def group(self, *inputs: str | int) -> GroupIndices:
        """The indices of several inputs taken as one, by name or position."""
        layout = self._layout
        names = inputs[0] if len(inputs) == 1 and isinstance(inputs[0], list | tuple) else inputs
        core = self._core.group([layout.inputs._position(name) for name in names], layout.threads)
        first, total = (
            Estimate._shaped(part, layout.shape, layout.names) for part in (core.first, core.total)
        )
        return GroupIndices(first, total)

    def to_frame(self) -> Frame:
        """A row for each input, with its first-order and total index and its Shapley effect."""
        return joined(
            {kind: getattr(self, kind).to_frame() for kind in ("first", "total", "shapley")}, 1
        )

    def __repr__(self) -> str:
        return f"Sobol(first={self.first!r}, total={self.total!r})"

    @property
    def _within_limit(self) -> bool:
        """Whether there are few enough indices to draw."""
        return self._core.within_limit(self._layout.threads)

    @cached_property
    def _each(self) -> _core.Indices:
        return self._core.each(self._layout.threads)

    @cached_property
    def _pairs(self) -> _core.Estimate:
        return self._core.pairs(self._layout.threads)

    def _by_input(self, core: _core.Estimate) -> Estimate:
        layout = self._layout
        shape = (*layout.shape, len(layout.inputs))
        return Estimate._shaped(core, shape, (*layout.names, layout.inputs.names))
