"""What a page has a section for: one output, or a curve, a field or many outputs together."""

import math
from collections.abc import Collection
from dataclasses import dataclass

import numpy as np

from bayeschaos._arrays import Array
from bayeschaos._report.findings import MOST_ALONE, Findings, Influence, Output
from bayeschaos._text import Quantity
from bayeschaos.posterior import Posterior


@dataclass(frozen=True)
class Entry:
    name: str
    outputs: list[Output]
    """Of a large field, only some."""
    places: list[int]
    """Theirs, among the posterior's outputs."""
    dependent: bool

    @property
    def single(self) -> bool:
        return len(self.outputs) == 1

    @property
    def unit(self) -> str:
        units = {each.unit for each in self.outputs}
        return units.pop() if len(units) == 1 else ""

    @property
    def label(self) -> str:
        return f"{self.name} [{self.unit}]" if self.unit else self.name

    @property
    def positions(self) -> Array:
        """(outputs, dimensions) Or else their numbers."""
        if (first := self.outputs[0].position) and first[1]:
            return np.array([each.position[1] for each in self.outputs if each.position])
        return np.array([[place - self.places[0]] for place in self.places], dtype=float)

    @property
    def axis(self) -> str:
        first = self.outputs[0].position
        return "position" if first and first[1] else "number of the output"

    @property
    def constant(self) -> bool:
        return all(each.std.high == 0 or each.diagnostics.constant for each in self.outputs)

    def shares(self, influence: Influence) -> dict[str, Quantity]:
        return influence.shapley if self.dependent else influence.total

    def ranked(self) -> list[tuple[str, Quantity]]:
        """The inputs by their share of the variance. That of several outputs has no interval."""
        shares = self.shares(self.outputs[0].influence)
        if not self.single:
            weights = np.array([each.std.value for each in self.outputs])
            weights = np.nan_to_num(weights, posinf=0)
            weights = (weights / (weights.max() or 1)) ** 2
            table = [[s.value for s in self.shares(o.influence).values()] for o in self.outputs]
            means = weights @ np.nan_to_num(table) / (weights.sum() or math.nan)
            shares = {name: Quantity(m, 0, m, m) for name, m in zip(shares, means, strict=True)}
        known = [(name, share) for name, share in shares.items() if not math.isnan(share.value)]
        return sorted(known, key=lambda item: -item[1].value)

    def check(self) -> tuple[float, float]:
        """The typical miss as a share of the runs' spread, and the share inside their intervals."""
        own = [each for each in self.outputs if not math.isnan(each.relative_error)]
        if not own:
            return math.nan, math.nan
        errors = np.array([each.error for each in own])
        spreads = errors / np.maximum([each.relative_error for each in own], 1e-300)
        alike = bool(self.outputs[0].position) and spreads.any()
        relative = (
            math.hypot(*errors) / math.hypot(*spreads)
            if alike
            else max(each.relative_error for each in own)
        )
        return relative, float(np.mean([each.coverage for each in own]))


def entries_of(posterior: Posterior, found: Findings, limited: Collection[str]) -> list[Entry]:
    """An output that has a limit always stands alone."""
    numbers = [each for each in found.outputs if not each.position]
    together = f"{len(posterior.outputs) - len(found.outputs) + len(numbers)} outputs"
    together = f"{len(numbers)} other outputs" if posterior._layout.series else together
    groups: dict[tuple[str, bool], list[Output]] = {}
    for each in found.outputs:
        if each.name in limited or not (each.position or len(numbers) > MOST_ALONE):
            groups[each.name, True] = [each]
        if each.position or len(numbers) > MOST_ALONE:
            groups.setdefault((each.position[0] if each.position else together, False), []).append(
                each
            )
    place = posterior._layout.position
    return [
        Entry(name, own, [place(each.name) for each in own], found.dependent)
        for (name, _), own in groups.items()
    ]
