"""Sets of terms: which products of one-input polynomials a basis holds."""

from collections.abc import Mapping, Sequence
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from bayeschaos import _core
from bayeschaos._arrays import Array, floats, frozen, number, whole
from bayeschaos.inputs import as_inputs


class Terms:
    """A list of polynomial terms, each given by its degree in every input. The constant is first.

    Build it from an array with a row for each term, or by one of the rules below.
    """

    __slots__ = ("_core",)

    def __init__(self, degrees: ArrayLike | _core.IndexSet) -> None:
        if not isinstance(degrees, _core.IndexSet):
            array = floats(degrees, "degrees")
            if array.ndim != 2 or not np.all((array == array.round()) & (abs(array) < 2**31)):
                raise ValueError("degrees must be whole numbers, with the shape (terms, inputs)")
            degrees = _core.IndexSet.from_degrees(array.astype(np.intc))
        self._core = degrees

    @classmethod
    def total_degree(cls, inputs: int, degree: int) -> Self:
        """Every term whose degrees sum to at most `degree`."""
        return cls(_core.IndexSet.total_degree(whole(inputs, "inputs"), whole(degree, "degree")))

    @classmethod
    def tensor(cls, degrees: Sequence[int]) -> Self:
        """Every term up to each input's own degree."""
        return cls(_core.IndexSet.tensor([whole(degree, "a degree") for degree in degrees]))

    @classmethod
    def hyperbolic(cls, inputs: int, degree: int, q: float) -> Self:
        """Every term whose degrees have a q-norm of at most `degree`, for 0 < q <= 1."""
        size, top = whole(inputs, "inputs"), whole(degree, "degree")
        return cls(_core.IndexSet.hyperbolic(size, top, number(q, "q")))

    @classmethod
    def ranked(cls, variances: Sequence[ArrayLike], count: int) -> Self:
        """The `count` terms of largest product of `variances[input][degree - 1]`."""
        rows = [floats(row, "variances").ravel() for row in variances]
        return cls(_core.IndexSet.ranked(rows, whole(count, "count")))

    @property
    def degrees(self) -> NDArray[np.intc]:
        """Each term's degree in every input, with a row for each term."""
        degrees: NDArray[np.intc] = frozen(self._core.degrees())
        return degrees

    def design(self, inputs: Mapping[str, Any], x: Any) -> Array:
        """(points, terms) Every term at every point; orthonormal under the inputs' law."""
        inputs = as_inputs(inputs)
        return _core.Basis(inputs._core, self._core).design(inputs._points(x)[0])

    def __len__(self) -> int:
        return len(self._core)

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.degrees,)

    def __repr__(self) -> str:
        return f"<{len(self)} terms>"


def terms_of(inputs: int, degree: int | None, terms: Terms | None) -> _core.IndexSet | None:
    """The basis that a `degree` or a `terms` argument asks for, if either does."""
    if terms is None:
        return None if degree is None else Terms.total_degree(inputs, degree)._core
    if degree is not None:
        raise ValueError("give degree or terms, not both")
    return (terms if isinstance(terms, Terms) else Terms(terms))._core
