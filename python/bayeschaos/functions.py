"""Functions that can be called and differentiated: the posterior mean, and draws."""

from collections.abc import Sequence
from typing import Any, overload

import numpy as np

from bayeschaos import _core
from bayeschaos._arrays import Array
from bayeschaos._layout import Layout


class Function:
    """One function of the inputs."""

    __slots__ = ("_core", "_layout")

    def __init__(self, core: _core.Function, layout: Layout) -> None:
        self._core = core
        self._layout = layout

    def __call__(self, x: Any) -> Any:
        """(points), or (points, outputs)."""
        points, shape = self._layout.inputs._points(x)
        values = self._core.values(points, self._layout.threads)
        return values.reshape(shape + self._layout.shape)[()]

    def gradient(self, x: Any) -> Array:
        """(points, inputs), or (points, outputs, inputs), in physical units."""
        points, shape = self._layout.inputs._points(x)
        slopes = self._core.gradient(points, self._layout.threads)
        return slopes.reshape(*shape, *self._layout.shape, len(self._layout.inputs))


class Draws(Sequence[Function]):
    """Functions drawn from the posterior. Calling them all puts the draws on the first axis."""

    __slots__ = ("_functions",)

    def __init__(self, functions: Sequence[Function]) -> None:
        self._functions = tuple(functions)

    def __call__(self, x: Any) -> Array:
        return np.array([function(x) for function in self._functions])

    def gradient(self, x: Any) -> Array:
        return np.array([function.gradient(x) for function in self._functions])

    @overload
    def __getitem__(self, index: int) -> Function: ...
    @overload
    def __getitem__(self, index: slice) -> "Draws": ...
    def __getitem__(self, index: int | slice) -> "Function | Draws":
        return Draws(self._functions[index]) if isinstance(index, slice) else self._functions[index]

    def __len__(self) -> int:
        return len(self._functions)
