"""Linear functionals of the output, to observe or to predict. They add, and multiply by numbers."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from enum import IntEnum
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from bayeschaos import _core
from bayeschaos._arrays import Array, flat, floats
from bayeschaos._labels import check_alignment, check_rows, row_labels
from bayeschaos.inputs import Inputs

__all__ = ["Functional", "average", "derivative", "integral", "mean", "value"]


class _Kind(IntEnum):
    AT = 0
    OVER_LAW = 1
    OVER_RANGE = 2


@dataclass(frozen=True)
class _Parts:
    """One row for each part of each functional."""

    shape: tuple[int, ...]
    owners: NDArray[np.intp]
    weights: Array
    actions: Array  # (parts, inputs, 4) kind, order, from, to

    @property
    def count(self) -> int:
        return self.shape[0] if self.shape else 1

    def spread(self, shape: tuple[int, ...]) -> "_Parts":
        """As many functionals as `shape` says, or itself if it is several already."""
        if shape in ((), self.shape):
            return self
        if self.count != 1:
            raise ValueError(f"{self.count} functionals do not go with the shape {shape}")
        owners = np.arange(shape[0]).repeat(len(self.owners))
        weights, actions = np.tile(self.weights, shape), np.tile(self.actions, (*shape, 1, 1))
        return _Parts(shape, owners, weights, actions)


class Functional:
    """One linear functional, or one for each of several points. Names are looked up on use."""

    __slots__ = ("_labels", "_parts")
    __array_ufunc__ = None  # so that an array times this comes here
    __pandas_priority__ = 5000

    def __init__(
        self, parts: Callable[[Inputs], _Parts], labels: Sequence[tuple[str, Any]] = ()
    ) -> None:
        """`labels` are those of the rows that it was made from."""
        check_rows(labels)
        self._parts, self._labels = parts, list(labels)

    def __add__(self, other: "Functional") -> "Functional":
        if isinstance(other, int) and other == 0:  # where Python's sum starts
            return self
        if not isinstance(other, Functional):
            return NotImplemented

        def parts(inputs: Inputs) -> _Parts:
            a, b = self._parts(inputs), other._parts(inputs)
            a = a.spread(b.shape) if a.count == 1 else a
            b = b.spread(a.shape)
            owners, weights = np.append(a.owners, b.owners), np.append(a.weights, b.weights)
            return _Parts(a.shape, owners, weights, np.concatenate([a.actions, b.actions]))

        return Functional(parts, self._labels + other._labels)

    __radd__ = __add__

    def __mul__(self, factor: ArrayLike) -> "Functional":
        factors = _one_each(factor, "a functional's factor")

        def parts(inputs: Inputs) -> _Parts:
            own = self._parts(inputs).spread(factors.shape)
            each = factors[own.owners] if factors.ndim else factors
            return replace(own, weights=own.weights * each)

        return Functional(parts, self._labels + row_labels(factor, "factor"))

    __rmul__ = __mul__

    def __truediv__(self, divisor: ArrayLike) -> "Functional":
        check_rows(self._labels + row_labels(divisor, "divisor"))
        return self * (1 / floats(divisor, "a functional's divisor"))

    def __neg__(self) -> "Functional":
        return self * -1

    def __sub__(self, other: "Functional") -> "Functional":
        return self + -other

    def sum(self) -> "Functional":
        """The one functional that is the sum of these."""

        def parts(inputs: Inputs) -> _Parts:
            own = self._parts(inputs)
            return replace(own, shape=(), owners=np.zeros_like(own.owners))

        return Functional(parts)

    def _on(self, inputs: Inputs) -> tuple[list[_core.Functional], tuple[int, ...]]:
        parts = self._parts(inputs)
        kinds, orders, lower, upper = np.moveaxis(parts.actions, -1, 0)
        whole = kinds.astype(np.intc), orders.astype(np.intc)
        cores = _core.Functional.from_parts(
            parts.count, parts.owners.tolist(), parts.weights, *whole, lower, upper
        )
        return cores, parts.shape


def _one_each(values: ArrayLike, what: str) -> Array:
    """A number, or one list of them."""
    array = floats(values, what)
    return flat(array, what).copy() if array.ndim else array.copy()


def _held(x: Any) -> Any:
    """A functional must not change when its caller reuses an array."""
    return x.copy() if hasattr(x, "copy") else x


def value(x: Any) -> Functional:
    """The output at a point, or at each of several."""
    return derivative(x)


def derivative(x: Any, *names: str | int) -> Functional:
    """Once in each input named, so that "a", "a" is the second derivative; in physical units."""
    x = _held(x)

    def parts(inputs: Inputs) -> _Parts:
        points, shape = inputs._points(x)
        if points.shape[1] != len(inputs):
            raise ValueError(f"the points have {points.shape[1]} columns, for {len(inputs)} inputs")
        actions = np.zeros((*points.shape, 4))
        actions[..., 2] = actions[..., 3] = points
        for name in names:
            actions[:, inputs._position(name), 1] += 1
        return _Parts(shape, np.arange(len(points)), np.ones(len(points)), actions)

    return Functional(parts, row_labels(x, "x"))


def integral(over: Mapping[str, Any], at: Mapping[str, ArrayLike] | None = None) -> Functional:
    """Over a box, as {"x": (0, 1)}, with others held `at` values; the rest are averaged by law."""
    if not isinstance(over, Mapping) or not isinstance(at, Mapping | None):
        raise ValueError("name the inputs, as over={'x': (0, 1)} and at={'y': 0.5}")
    if named := [name for name, x in (at or {}).items() if isinstance(x, str)]:
        raise ValueError(
            f"{named[0]!r} is held at a name; give its place in the list, or use `under`"
        )
    held = {name: _one_each(x, f"the value of {name!r}") for name, x in (at or {}).items()}
    box = {name: floats(ends, f"the range of {name!r}").copy() for name, ends in over.items()}
    for name, ends in box.items():
        if ends.shape != (2,) or name in held:
            raise ValueError(f"{name!r} needs either a range, as (0, 1), or a value to be held at")
    shapes = {x.shape for x in held.values()} - {()}
    if len(shapes) > 1:
        raise ValueError("the inputs that are held have different numbers of values")
    shape = next(iter(shapes), ())

    def parts(inputs: Inputs) -> _Parts:
        actions = np.zeros((*(shape or (1,)), len(inputs), 4))
        actions[..., 0] = _Kind.OVER_LAW
        for name, x in held.items():
            action = actions[:, inputs._position(name)]
            action[:, 0], action[:, 2], action[:, 3] = _Kind.AT, x, x
        for name, ends in box.items():
            actions[:, inputs._position(name)] = _Kind.OVER_RANGE, 0, *ends
        volume = np.prod([upper - lower for lower, upper in box.values()])
        return _Parts(shape, np.arange(len(actions)), np.full(len(actions), volume), actions)

    return Functional(parts, row_labels(at, "at"))


def mean(at: Mapping[str, ArrayLike] | None = None) -> Functional:
    """Over the inputs' law; or over that of the others, with some held `at` values."""
    return integral({}, at)


def average(x: Any, weights: ArrayLike | None = None) -> Functional:
    """Of the output at several points, as a sensor sees it. The weights are scaled to sum to 1."""
    check_alignment(x=x, weights=weights)
    shares = _one_each(1.0 if weights is None else weights, "the weights")
    weighted = (value(x) * shares).sum()

    def parts(inputs: Inputs) -> _Parts:
        own = weighted._parts(inputs)
        if not own.weights.sum() > 0:
            raise ValueError("the weights of an average must have a positive sum")
        return replace(own, weights=own.weights / own.weights.sum())

    return Functional(parts)
