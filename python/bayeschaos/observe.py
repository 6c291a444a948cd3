"""What is known of the output besides runs, for `fit(..., observations=[...])`.

`std` is the standard deviation of an observation's error; 0 makes it exact. `output` names the
output if there are several. With several points, value and std may be one for each.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from bayeschaos import _core, linear
from bayeschaos._arrays import Array
from bayeschaos._labels import check_rows, row_labels
from bayeschaos._layout import Layout
from bayeschaos.linear import Functional, _one_each

__all__ = [
    "Observation",
    "average",
    "derivative",
    "equation",
    "functional",
    "integral",
    "mean",
    "value",
]

_Output = str | int | None
_Names = str | int | Sequence[str | int]


@dataclass(frozen=True, eq=False)
class Observation:
    """Something that is known of an output, for the `observations` of a fit."""

    functional: Functional
    value: Array
    std: Array
    output: _Output


def functional(
    functional: Functional, value: ArrayLike, *, std: ArrayLike = 0.0, output: _Output = None
) -> Observation:
    """Any functional from `bayeschaos.linear`, or a sum of them."""
    if not isinstance(functional, Functional):
        raise ValueError(f"a functional comes from bayeschaos.linear, and this is {functional!r}")
    check_rows(functional._labels + row_labels(value, "value") + row_labels(std, "std"))
    return Observation(functional, _one_each(value, "the value"), _one_each(std, "std"), output)


def value(x: Any, value: ArrayLike, *, std: ArrayLike = 0.0, output: _Output = None) -> Observation:
    """A measurement, or a boundary value."""
    return functional(linear.value(x), value, std=std, output=output)


def derivative(
    x: Any, input: _Names, value: ArrayLike, *, std: ArrayLike = 0.0, output: _Output = None
) -> Observation:
    """In one input, or in each of several in turn, as ("a", "a") or ("a", "b")."""
    return functional(linear.derivative(x, *_in_turn(input)), value, std=std, output=output)


def mean(
    value: ArrayLike,
    *,
    at: Mapping[str, ArrayLike] | None = None,
    std: ArrayLike = 0.0,
    output: _Output = None,
) -> Observation:
    """Over the inputs' law; or over that of the others, with some held `at` values."""
    return functional(linear.mean(at), value, std=std, output=output)


def integral(
    over: Mapping[str, Any],
    value: ArrayLike,
    *,
    at: Mapping[str, ArrayLike] | None = None,
    std: ArrayLike = 0.0,
    output: _Output = None,
) -> Observation:
    """Over a box, as {"x": (0, 1)}, with others held `at` values; the rest are averaged by law."""
    return functional(linear.integral(over, at), value, std=std, output=output)


def average(
    x: Any,
    value: float,
    *,
    weights: ArrayLike | None = None,
    std: float = 0.0,
    output: _Output = None,
) -> Observation:
    """Of the output at several points, as a sensor sees it. The weights are scaled to sum to 1."""
    return functional(linear.average(x, weights), value, std=std, output=output)


def equation(
    x: Any,
    terms: Mapping[Any, ArrayLike],
    equals: ArrayLike = 0.0,
    *,
    std: ArrayLike = 0.0,
    output: _Output = None,
) -> Observation:
    """A linear differential equation at the points x.

    terms: the coefficient of each derivative, as {("x", "x"): -1, "x": 2, (): 5} for
        -f_xx + 2 f_x + 5 f. Each is a number, or one for each point.
    """
    if not isinstance(terms, Mapping) or not terms:
        raise ValueError("terms map derivatives to coefficients, as {('x', 'x'): -1, (): 5}")
    first, *rest = (linear.derivative(x, *_in_turn(key)) * factor for key, factor in terms.items())
    return functional(sum(rest, first), equals, std=std, output=output)


def _in_turn(names: _Names) -> Sequence[str | int]:
    return names if isinstance(names, list | tuple) else [names]  # type: ignore[list-item]


def cores_of(
    observations: Iterable[Observation] | Observation | None, layout: Layout
) -> list[_core.Observation]:
    """One for each point."""
    given = observations if isinstance(observations, Iterable | None) else [observations]
    cores = []
    for observation in given or ():
        if not isinstance(observation, Observation):
            raise ValueError(
                f"observations come from bayeschaos.observe, and one is {observation!r}"
            )
        functionals, _ = observation.functional._on(layout.inputs)
        count, output = len(functionals), layout.position(observation.output)
        for what, numbers in ("values", observation.value), ("stds", observation.std):
            if numbers.size not in (1, count):
                raise ValueError(f"an observation of {count} quantities has {numbers.size} {what}")
        values, stds = (np.broadcast_to(a, count) for a in (observation.value, observation.std))
        cores += [
            _core.Observation(*row, output) for row in zip(functionals, values, stds, strict=True)
        ]
    return cores
