"""Gradients at runs, from arrays and from columns named dA/dB."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from bayeschaos._arrays import Array, floats
from bayeschaos._layout import Layout
from bayeschaos._names import candidates, listed, match_columns

_QUOTIENT = re.compile(r"\s*[dD∂]\s*(\()?(.+?)(?(1)\))\s*/\s*[dD∂]\s*(\()?(.+?)(?(3)\)(?:.*))")


def is_gradient(heading: str, outputs: Sequence[str]) -> bool:
    """Whether it names a derivative of one of these."""
    found = _QUOTIENT.fullmatch(heading)
    return found is not None and any(candidates([found[2]], outputs))


def gradient_columns(
    outputs: Sequence[str], inputs: Sequence[str], headings: Sequence[str]
) -> dict[tuple[int, int], int]:
    """The column of each (output, input) that has one."""
    spelled = [
        f"d{found[2]}/d{found[4]}" if (found := _QUOTIENT.fullmatch(h)) else "" for h in headings
    ]
    if not any(spelled):
        return {}
    wanted = {f"d{a}/d{b}": (q, i) for q, a in enumerate(outputs) for i, b in enumerate(inputs)}
    matched = match_columns(list(wanted), spelled, optional=wanted)
    return {wanted[name]: column for name, column in matched.items()}


def gradients_of(gradients: Any, runs: int, layout: Layout) -> Array:
    """(runs, outputs * inputs), or empty."""
    if gradients is None:
        return np.empty((0, 0))
    shape = (runs, len(layout.outputs), len(layout.inputs))
    if isinstance(gradients, Mapping) or hasattr(gradients, "columns"):
        gradients = _by_name(gradients, layout)
    values = floats(gradients, "gradients")
    # Only an axis of length 1 may be left out.
    if [n for n in values.shape if n != 1] != [n for n in shape if n != 1]:
        wanted = (runs, *layout.shape, shape[2])
        raise ValueError(f"gradients has the shape {values.shape}, and must have {wanted}")
    return values.reshape(runs, shape[1] * shape[2])


def _by_name(table: Any, layout: Layout) -> Any:
    keys = list(table.keys())
    headings, outputs = [str(key) for key in keys], layout.outputs
    owners = {found[2] for heading in headings if (found := _QUOTIENT.fullmatch(heading))}
    if not owners and len(outputs) == 1:
        return layout.inputs._by_name(table)
    if outputs == ("y",) and len(owners) == 1:  # y was given no name
        outputs = tuple(owners)
    columns = gradient_columns(outputs, layout.inputs.names, headings)
    if not columns:
        example = f"d{outputs[0]}/d{layout.inputs.names[0]}"
        raise ValueError(
            f"no column is a gradient such as {example!r}; there are {listed(headings)}"
        )
    strays = [
        h for k, h in enumerate(headings) if k not in columns.values() and is_gradient(h, outputs)
    ]
    if strays and len(columns) < len(outputs) * len(layout.inputs):
        raise ValueError(f"column {strays[0]!r} is in none of the inputs {listed(layout.inputs)}")
    given = {
        at: np.atleast_1d(floats(table[keys[k]], f"column {headings[k]!r}"))
        for at, k in columns.items()
    }
    if len(shapes := {column.shape for column in given.values()}) > 1:
        raise ValueError("the columns of gradients differ in length")
    values = np.full((*shapes.pop(), len(outputs), len(layout.inputs)), np.nan)
    for (output, input), column in given.items():
        values[..., output, input] = column
    return values
