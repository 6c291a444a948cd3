"""Categories by name. The core knows each by its place in its law's list."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from bayeschaos._arrays import Array, floats
from bayeschaos._names import listed


class NamedPoints(np.ndarray[Any, Any]):
    """An array of numbers and names. A part of it that holds no name is an array of floats."""

    def __getitem__(self, key: Any) -> Any:
        part = super().__getitem__(key)
        if not isinstance(part, np.ndarray) or part.dtype != object:
            return part
        plain = np.asarray(part)
        if not (named := [isinstance(value, str) for value in plain.flat]) or all(named):
            return plain
        return part if any(named) else plain.astype(float)

    def __iter__(self) -> Iterator[Any]:
        return (self[k] for k in range(len(self)))


def places_of(values: Any, categories: Sequence[str], name: str) -> Array:
    """Numbers are taken as places already."""
    given = np.asarray(values, dtype=None if isinstance(values, np.ndarray) else object)
    if given.dtype.kind not in "OUST":
        return floats(given, f"column {name!r}")
    known = {category: float(place) for place, category in enumerate(categories)}
    if unknown := [v for v in given.flat if isinstance(v, str) and v not in known]:
        raise ValueError(
            f"input {name!r} has no category {str(unknown[0])!r}; it has {listed(categories, 12)}"
        )
    places = [known[v] if isinstance(v, str) else v for v in given.flat]
    return floats(places, f"column {name!r}").reshape(given.shape)


def names_of(places: Array, categories: Sequence[str]) -> Any:
    """What is no place, such as NaN, stays as it is."""
    known: dict[float, str] = dict(enumerate(categories))
    names = [known.get(place, place) for place in np.ravel(places).tolist()]
    return np.array(names, dtype=object).reshape(np.shape(places))[()]
