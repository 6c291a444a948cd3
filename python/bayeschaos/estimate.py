"""Uncertain quantities."""

from collections.abc import Sequence
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from bayeschaos import _core
from bayeschaos._arrays import Array, frozen, number
from bayeschaos._frames import Frame, Tabular


def _place(name: str, names: Sequence[str]) -> int | slice:
    """A curve's outputs are consecutive, and have its name with their number in brackets."""
    if name in names:
        return names.index(name)
    if not (found := [k for k, each in enumerate(names) if each.startswith(f"{name}[")]):
        raise KeyError(name)
    return slice(found[0], found[-1] + 1)


class Estimate(Tabular):
    """A figure with its uncertainty: `.value`, `.std` and `.interval()`, each of the same shape.

    Index it like an array, or by the name of an input, an output or a curve.
    """

    __slots__ = ("_core", "_names", "_places")

    def __init__(
        self,
        core: _core.Estimate,
        places: NDArray[np.intp],
        names: Sequence[Sequence[str]] = (),
    ) -> None:
        # `places` picks from the core's flat list; -1 is a quantity that is exactly zero.
        self._core = core
        self._places = places
        self._names = tuple(names) or ((),) * places.ndim

    @classmethod
    def _shaped(
        cls, core: _core.Estimate, shape: tuple[int, ...], names: Sequence[Sequence[str]] = ()
    ) -> Self:
        return cls(core, np.arange(len(core.value)).reshape(shape), names)

    @property
    def value(self) -> Any:
        """The posterior mean; or its median, on another scale or where a run is in doubt."""
        return self._pick(self._core.value)

    @property
    def std(self) -> Any:
        """The posterior standard deviation."""
        return self._pick(self._core.std)

    @property
    def draws(self) -> Array | None:
        """(draws, ...) What the intervals come from; None if they have a closed form."""
        return self._pick(self._core.draws) if len(self._core.draws) else None

    @property
    def shape(self) -> tuple[int, ...]:
        """The shape of its value."""
        return self._places.shape

    def interval(self, level: float = 0.95) -> tuple[Any, Any]:
        """(low, high) that hold the quantity with this probability."""
        low, high = self._core.interval(number(level, "level"))
        return self._pick(low), self._pick(high)

    def to_frame(self, level: float = 0.95) -> Frame:
        """A row for each entry, with its value, std, low and high."""
        import pandas as pd  # slow to import

        parts = map(np.ravel, (self.value, self.std, *self.interval(level)))
        frame = pd.DataFrame(dict(zip(("value", "std", "low", "high"), parts, strict=True)))
        if labels := self._labels():
            frame.index = (
                pd.MultiIndex.from_product(labels) if len(labels) > 1 else pd.Index(labels[0])
            )
        return frame

    def _labels(self) -> list[list[Any]]:
        return [
            list(names or range(size)) for names, size in zip(self._names, self.shape, strict=True)
        ]

    def __getitem__(self, key: Any) -> "Estimate":
        parts = list(key) if isinstance(key, tuple) else [key]
        for axis, part in enumerate(parts):
            if isinstance(part, str):
                parts[axis] = _place(part, self._names[axis] if axis < len(self._names) else ())
        leading = all(isinstance(part, int | np.integer) for part in parts)
        names = self._names[len(parts) :] if leading else ()
        return Estimate(self._core, np.asarray(self._places[tuple(parts)]), names)

    def __repr__(self) -> str:
        if not self.shape:
            return f"Estimate(value={self.value:.7g}, std={self.std:.2g})"
        with np.printoptions(precision=5, threshold=20):
            return f"Estimate(value={np.array(self.value)}, std={np.array(self.std)})"

    def _pick(self, flat: Array) -> Any:
        if (self._places < 0).any():
            flat = np.concatenate([flat, np.zeros((*flat.shape[:-1], 1))], axis=-1)
        return frozen(flat[..., self._places])
