"""The named inputs of a simulator."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from bayeschaos import _core
from bayeschaos._arrays import Array, floats, seed_of, whole
from bayeschaos._names import listed, match_columns
from bayeschaos.laws import Law


class Inputs(Mapping[str, Law]):
    """Independent inputs by name. Their order is that of the columns of every array."""

    def __init__(self, laws: Mapping[str, Law]) -> None:
        if not isinstance(laws, Mapping):
            raise ValueError("inputs are a mapping of names to laws, as {'x': Uniform(0, 1)}")
        for name, law in laws.items():
            if not isinstance(name, str):
                raise ValueError(f"an input's name must be text, not {name!r}")
            if not isinstance(law, Law):
                raise ValueError(f"input {name!r} needs a law, such as Uniform(0, 1), not {law!r}")
        self._laws = dict(laws)
        self._core = _core.Inputs([(name, law._core) for name, law in laws.items()])

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(self._laws)

    def sample(self, count: int, seed: int = 0) -> Array:
        """(count, inputs) A Latin hypercube, rearranged to fill the space evenly."""
        return self._core.sample(whole(count, "the number of points", 1), seed_of(seed))

    def __getitem__(self, name: str) -> Law:
        return self._laws[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._laws)

    def __len__(self) -> int:
        return len(self._laws)

    def __repr__(self) -> str:
        return f"Inputs({self._laws!r})"

    def _position(self, name: str | int) -> int:
        if not isinstance(name, str):
            return whole(name, "an input's position")
        if name not in self._laws:
            raise ValueError(f"there is no input {name!r}; the inputs are {listed(self._laws)}")
        return self.names.index(name)

    def _points(self, x: Any) -> tuple[Array, tuple[int, ...]]:
        """X as rows, and the shape of one result for each: () for a single point."""
        if (
            hasattr(x, "columns")
            or hasattr(x, "keys")
            or (isinstance(x, np.ndarray) and x.dtype.names)
        ):
            x = self._by_name(x)
        points = floats(x, "X")
        if points.ndim > 2:
            raise ValueError(f"X has the shape {points.shape}; it must be (runs, {len(self)})")
        if points.ndim == 2 or (points.ndim == 1 and len(self) == 1):
            return (points if points.ndim == 2 else points[:, None]), (len(points),)
        if points.size != len(self):
            raise ValueError(
                f"X is a flat list of {points.size} values, but a point has {len(self)}"
            )
        return points.reshape(1, -1), ()

    def _by_name(self, table: Any) -> Any:
        if hasattr(table, "columns"):
            headings = list(table.columns)
        else:
            headings = list(table.keys() if hasattr(table, "keys") else table.dtype.names)
        # Pandas numbers the columns, or the entries of a series, when they have no names.
        if hasattr(table, "iloc") and not any(isinstance(heading, str) for heading in headings):
            return table
        columns = match_columns(self.names, [str(heading) for heading in headings])
        values = [floats(table[headings[k]], f"column {headings[k]!r}") for k in columns]
        try:
            return np.stack(np.broadcast_arrays(*values), axis=-1)
        except ValueError:
            raise ValueError("the columns of X differ in length") from None
