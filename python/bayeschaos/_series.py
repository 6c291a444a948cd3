"""Outputs that are curves or fields, and their positions, as `fit` and `update` are given them."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from bayeschaos._arrays import Array, floats
from bayeschaos._labels import rows_in_order
from bayeschaos._layout import Layout, Series
from bayeschaos._names import listed
from bayeschaos.curves import Curves


def positions_of(given: Any, what: str = "positions") -> Array:
    """(positions, dimensions)"""
    positions = np.atleast_1d(floats(given, what))
    if positions.ndim > 2 or not np.isfinite(positions).all():
        raise ValueError(f"{what} must be finite, as (positions,) or (positions, dimensions)")
    return positions.reshape(len(positions), -1).copy()


def _is_block(value: Any) -> bool:
    return isinstance(value, Curves) or getattr(value, "ndim", 0) == 2 or _is_nested(value)


def _is_nested(value: Any) -> bool:
    return isinstance(value, list | tuple) and len(value) > 0 and np.ndim(value[0]) == 1


def has_blocks(y: Any) -> bool:
    """Whether it is a mapping with a curve or a field among its entries."""
    return isinstance(y, Mapping) and any(map(_is_block, y.values()))


def _series(name: str, first: int, count: int, positions: Any) -> Series:
    if positions is None:
        return Series(name, first, np.empty((count, 0)))
    places = positions_of(positions, f"the positions of {name!r}")
    if len(places) != count:
        raise ValueError(f"there are {len(places)} positions for the {count} values of {name!r}")
    return Series(name, first, places)


def whole_series(names: tuple[str, ...], positions: Any) -> tuple[Series, ...]:
    """For outputs that are all one curve or field."""
    if positions is None:
        return ()
    return (_series("y", 0, len(names), rows_in_order(positions, names, "positions")),)


def from_blocks(
    y: Mapping[Any, Any], positions: Any
) -> tuple[Array, tuple[str, ...], tuple[Series, ...]]:
    """The entries side by side, their outputs' names, and their series."""
    by_name = isinstance(positions, Mapping)
    if by_name and (stray := [name for name in positions if not _is_block(y.get(name))]):
        raise ValueError(f"there are positions for {stray[0]!r}, which is no curve in y")
    columns: list[Array] = []
    names: list[str] = []
    series = []
    for key, entry in y.items():
        name, own = str(key), positions.get(key) if by_name else positions
        if isinstance(entry, Curves) and own is not None:
            values = entry.at(own)
        elif isinstance(entry, Curves):
            values, own = entry.values, entry.positions
        else:
            values = floats(entry, f"output {name!r}")
        if values.ndim not in (1, 2) or (columns and len(values) != len(columns[0])):
            raise ValueError(f"output {name!r} must have one value, or one row of them, a run")
        if values.ndim == 2:
            series.append(_series(name, len(names), values.shape[1], own))
        names += [f"{name}[{k}]" for k in range(values.shape[1])] if values.ndim == 2 else [name]
        columns.append(values)
    if len(set(names)) < len(names):
        raise ValueError("two outputs have the same name")
    return np.column_stack(columns), tuple(names), tuple(series)


def as_fitted(y: Any, layout: Layout) -> Any:
    """More runs, with their curves as the columns that the fit has."""
    if isinstance(y, Curves):
        y = {layout.only_series().name: y}
    series = {each.name: each for each in layout.series}
    if not isinstance(y, Mapping) or not series.keys() & y.keys():
        return y
    wanted = layout.entries()
    if set(y) != set(wanted):
        raise ValueError(f"the runs give {listed(y)}, and the fit has {listed(wanted)}")
    grids = {
        name: each.positions if each.positions.shape[1] else np.arange(len(each.positions))
        for name, each in series.items()
    }
    for name, grid in grids.items():
        if isinstance(y[name], Curves) and not y[name]._within(grid):
            raise ValueError(
                f"the new curves of {name!r} reach past the fit's positions. Fit all the runs "
                "together, or cut the new ones short with `at`"
            )
    entries = {
        name: np.atleast_2d(y[name]) if name in series and not _is_block(y[name]) else y[name]
        for name in wanted
    }
    return from_blocks(
        {k: v if k in series else np.atleast_1d(v) for k, v in entries.items()}, grids
    )[0]
