"""How likely each category is, among draws of a point such as an optimum."""

from typing import Any

import numpy as np

from bayeschaos._arrays import Array
from bayeschaos._text import printable
from bayeschaos.inputs import Inputs
from bayeschaos.laws import Categorical

Chances = dict[str, dict[Any, float]]


def category_chances(inputs: Inputs, draws: Array) -> Chances:
    """For each categorical input, the share of the (draws, inputs) at each value, largest first."""
    found: Chances = {}
    for (name, law), column in zip(inputs.items(), draws.T, strict=True):
        if isinstance(law, Categorical) and not np.isnan(column).any():
            places, counts = np.unique(column, return_counts=True)
            pairs = zip(law._shown(places).tolist(), (counts / len(column)).tolist(), strict=True)
            found[name] = dict(sorted(pairs, key=lambda pair: -pair[1]))
    return found


def chance_lines(chances: Chances) -> list[str]:
    return [
        f"  {printable(name)}: " + ", ".join(f"{cell(k)} {p:.0%}" for k, p in list(own.items())[:5])
        for name, own in chances.items()
    ]


def cell(value: Any, form: str = ".6g") -> str:
    """One value of an input: a number, or a category's name."""
    return value if isinstance(value, str) else format(value, form)
