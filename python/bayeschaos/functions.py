"""Functions that can be called and differentiated: polynomials, the posterior mean, draws."""

from collections.abc import Sequence
from typing import Any, overload

import numpy as np

from bayeschaos import _core
from bayeschaos._arrays import Array
from bayeschaos._layout import Layout
from bayeschaos._progress import each_with_bar
from bayeschaos.inputs import Inputs
from bayeschaos.terms import Terms


class Polynomial:
    """Coefficients in a basis that is orthonormal under the inputs' laws; it has no error bars."""

    __slots__ = ("_core", "_inputs")

    def __init__(self, core: _core.Polynomial, inputs: Inputs) -> None:
        self._core = core
        self._inputs = inputs

    @property
    def terms(self) -> Terms:
        """The terms of its basis."""
        return Terms(self._core.terms)

    @property
    def coefficients(self) -> Array:
        """One number for each term, in their order."""
        return self._core.coefficients

    def mean(self) -> float:
        """Its mean over the inputs' laws."""
        return self._independent().mean

    def variance(self) -> float:
        """Its variance over the inputs' laws."""
        return self._independent().variance

    def __call__(self, x: Any) -> Any:
        points, shape = self._inputs._points(x)
        return self._core.values(points).reshape(shape)[()]

    def gradient(self, x: Any) -> Array:
        """Its derivatives at x, with the inputs on the last axis."""
        points, shape = self._inputs._points(x)
        return self._core.gradient(points).reshape(*shape, len(self._inputs))

    def _independent(self) -> _core.Polynomial:
        if self._inputs.dependent:
            raise ValueError("with dependent inputs the coefficients do not give the moments")
        return self._core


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


class Draw(Function):
    """One function that the simulator could be."""

    __slots__ = ("_seed",)

    def __init__(self, core: _core.Function, layout: Layout, seed: int) -> None:
        super().__init__(core, layout)
        self._seed = seed

    def sample(self, count: int = 4096) -> Array:
        """Its values over the inputs' law. Each draw has other points, so that the sampling error
        is part of a statistic's interval."""
        values: Array = self(self._layout.inputs._sample(count, self._seed))
        return values


class Draws(Sequence[Draw]):
    """Functions drawn from the posterior. Calling them all puts the draws on the first axis."""

    __slots__ = ("_functions",)

    def __init__(self, functions: Sequence[Draw]) -> None:
        self._functions = tuple(functions)

    def __call__(self, x: Any) -> Array:
        return np.array(each_with_bar("Draws", lambda draw: draw(x), self._functions))

    def gradient(self, x: Any) -> Array:
        """Each draw's gradient at x, with the draws on the first axis."""
        return np.array(each_with_bar("Draws", lambda draw: draw.gradient(x), self._functions))

    @overload
    def __getitem__(self, index: int) -> Draw: ...
    @overload
    def __getitem__(self, index: slice) -> "Draws": ...
    def __getitem__(self, index: int | slice) -> "Draw | Draws":
        return Draws(self._functions[index]) if isinstance(index, slice) else self._functions[index]

    def __len__(self) -> int:
        return len(self._functions)
