"""Estimates as plain numbers, and as lines for a terminal."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from bayeschaos.estimate import Estimate

_MOST_NOTES = 10


@dataclass(frozen=True, slots=True)
class Quantity:
    value: float
    std: float
    low: float
    high: float


def quantities(estimate: Estimate) -> list[Quantity]:
    """Flat, with 95% intervals."""
    parts = (estimate.value, estimate.std, *estimate.interval())
    return [
        Quantity(*numbers) for numbers in zip(*(np.ravel(p).tolist() for p in parts), strict=True)
    ]


def text_table(rows: Sequence[Sequence[str]]) -> list[str]:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return [("  " + "   ".join(map(str.ljust, row, widths))).rstrip() for row in rows]


def printable(name: str) -> str:
    return name if name.isprintable() else repr(name)


def figures(quantity: Quantity) -> tuple[str, str]:
    """The value and the interval, to as many digits as tell the interval's ends apart."""
    size, width = max(abs(quantity.low), abs(quantity.high)), quantity.high - quantity.low
    form = ".10g"
    if 0 < width < math.inf:
        digits = 2 + math.floor(math.log10(size)) - math.floor(math.log10(width))
        form = f"#.{min(max(digits, 3), 15)}g"
    elif width:
        form = ".3g"
    value, low, high = (
        format(x, form).rstrip(".") if x else "0"
        for x in (quantity.value, quantity.low, quantity.high)
    )
    return value, f"{low} to {high}"


def estimates_table(found: Mapping[str, Quantity]) -> list[str]:
    rows = [(printable(label), *figures(quantity)) for label, quantity in found.items()]
    return text_table([("", "estimate", "95% interval"), *rows])


def notes_section(notes: Sequence[str]) -> list[str]:
    lines = [f"  - {printable(note)}" for note in notes[:_MOST_NOTES]]
    if len(notes) > _MOST_NOTES:
        lines.append(f"  - and {len(notes) - _MOST_NOTES} more")
    return ["", "Notes", *lines] if notes else []
