"""A posterior in words and small tables, for a terminal."""

import math
from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from bayeschaos.findings import Findings, Quantity, findings

if TYPE_CHECKING:
    from bayeschaos.posterior import Posterior

_MOST_INPUTS = 12
_MOST_OUTPUTS = 6


def summary(posterior: "Posterior", rows: Sequence[int] | None = None) -> str:
    """`rows` gives the number by which each run is named; by default its place, from 0."""
    return render(findings(posterior, rows))


def render(outputs: Sequence[Findings]) -> str:
    if len(outputs) <= _MOST_OUTPUTS:
        return "\n\n".join(map(_one_output, outputs))
    return _many_outputs(outputs)


def _count(number: int, noun: str) -> str:
    return f"{number} {noun}" + ("" if number == 1 else "s")


def _table(rows: Sequence[Sequence[str]]) -> list[str]:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return [("  " + "   ".join(map(str.ljust, row, widths))).rstrip() for row in rows]


def _printable(name: str) -> str:
    return name if name.isprintable() else repr(name)


def _figures(quantity: Quantity) -> tuple[str, str]:
    """The value and the interval, to as many digits as tell the interval's ends apart."""
    size, width = max(abs(quantity.low), abs(quantity.high)), quantity.high - quantity.low
    digits = (
        min(10, 2 + math.floor(math.log10(size)) - math.floor(math.log10(width))) if width else 10
    )
    form = f"#.{max(digits, 3)}g" if width else ".10g"
    value, low, high = (
        format(x, form).rstrip(".") if x else "0"
        for x in (quantity.value, quantity.low, quantity.high)
    )
    return value, f"{low} to {high}"


def _share(quantity: Quantity) -> tuple[str, str]:
    return f"{quantity.value:.3f}", f"{quantity.low:.3f} to {quantity.high:.3f}"


def _one_output(found: Findings) -> str:
    failed = f" ({len(found.failed)} more failed)" if found.failed else ""
    moments = {"mean": found.mean, "standard deviation": found.std, "variance": found.variance}
    if found.noise:
        moments["noise (std)"] = found.noise
    lines = [
        f"{_printable(found.name)}: {_count(found.runs, 'run')}{failed}, "
        f"{_count(len(found.total), 'input')}",
        "",
        *_table(
            [("", "estimate", "95% interval"), *((k, *_figures(v)) for k, v in moments.items())]
        ),
        "",
        *_influence(found),
        "",
        *_check(found),
    ]
    return "\n".join(lines + _notes(found.notes))


def _influence(found: Findings) -> list[str]:
    if any(math.isnan(index.value) for index in found.total.values()):
        return ["Sobol' indices are undefined, because the output does not vary."]
    ranked = sorted(found.total, key=lambda name: -found.total[name].value)
    shown = ranked if len(ranked) <= _MOST_INPUTS + 1 else ranked[:_MOST_INPUTS]
    rows = [(_printable(n), *_share(found.first[n]), *_share(found.total[n])) for n in shown]
    lines = [
        "Inputs by share of the variance (Sobol' indices: first-order alone, total with others)",
        *_table([("input", "first", "95% interval", "total", "95% interval"), *rows]),
    ]
    if rest := ranked[len(shown) :]:
        largest = found.total[rest[0]].value
        lines.append(f"  and {len(rest)} more, with total indices of {largest:.3f} or less")
    return lines


def _check(found: Findings) -> list[str]:
    relative = found.relative_error
    share = (
        "" if math.isnan(relative) else f", {100 * relative:.2g}% of the runs' standard deviation"
    )
    return [
        "Each run left out, and predicted from the others",
        f"  typical error {found.error:.3g}{share.replace('1e+02', '100')}",
        f"  {round(found.coverage * found.runs)} of {found.runs} inside their 95% intervals",
    ]


def _notes(notes: Sequence[str]) -> list[str]:
    return ["", "Notes", *(f"  - {_printable(note)}" for note in notes)] if notes else []


def _many_outputs(outputs: Sequence[Findings]) -> str:
    places = np.unique(np.linspace(0, len(outputs) - 1, 12).round().astype(int))
    rows = [("output", "mean", "95% interval", "std", "95% interval", "main input")]
    for found in (outputs[place] for place in places):
        main = max(found.total, key=lambda name: found.total[name].value)
        lead = "" if math.isnan(found.total[main].value) else _printable(main)
        rows.append((_printable(found.name), *_figures(found.mean), *_figures(found.std), lead))
    return "\n".join([f"{len(outputs)} outputs", "", *_table(rows)])
