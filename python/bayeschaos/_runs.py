"""The runs that `fit` and `update` are given."""

import warnings
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from bayeschaos import _core
from bayeschaos._arrays import Array, flat, floats
from bayeschaos._errors import FailedRunsWarning
from bayeschaos._labels import check_alignment, in_order
from bayeschaos._layout import Layout
from bayeschaos._names import listed, match_columns
from bayeschaos._series import from_blocks, has_blocks, whole_series
from bayeschaos.curves import Curves
from bayeschaos.inputs import Inputs


@dataclass(frozen=True)
class Column:
    """One output with a name, as a pandas series is."""

    values: Array
    name: str

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Array:
        return self.values


def _is_ragged(y: Sequence[Any]) -> bool:
    rows = [row for row in y if isinstance(row, list | tuple | np.ndarray) and np.iterable(row)]
    return len(set(map(len, rows))) > 1 or any(
        np.iterable(x) and not isinstance(x, str) for row in rows for x in row[:1]
    )


def outputs_of(y: Any, expected: Sequence[str] = ()) -> tuple[Array, tuple[str, ...], bool]:
    """y as (runs, outputs), the outputs' names, and whether it had no axis for them."""
    if isinstance(y, Mapping) or hasattr(y, "columns"):
        headings = list(y.keys() if isinstance(y, Mapping) else y.columns)
        names = [str(heading) for heading in headings]
        wanted = tuple(expected or names)
        if not wanted:
            raise ValueError("y has no outputs")
        if len(set(names)) < len(names):
            raise ValueError("two outputs have the same name")
        named = any(isinstance(heading, str) for heading in headings) or set(names) == set(wanted)
        order = match_columns(wanted, names).values() if named else range(len(names))
        columns = [floats(y[headings[k]], f"output {names[k]!r}") for k in order]
        if len({column.shape for column in columns}) > 1 or columns[0].ndim > 1:
            raise ValueError("each output must be a list of one value a run")
        return np.column_stack(columns), wanted, False
    if isinstance(y, list | tuple) and _is_ragged(y):
        raise ValueError(
            "y must have as many values for each run; curves on their own grids go in Curves"
        )
    values = floats(y, "y")
    if values.ndim > 2:
        raise ValueError(f"y has the shape {values.shape}; it must be (runs,) or (runs, outputs)")
    if values.ndim == 2:
        return values, tuple(f"y{k}" for k in range(values.shape[1])), False
    name = getattr(y, "name", None)
    rows = values.reshape(1, -1) if len(expected) > 1 else values.reshape(-1, 1)
    return rows, (name if isinstance(name, str) else "y",), True


def has_names(y: Any) -> bool:
    return isinstance(y, Mapping) or hasattr(y, "columns") or isinstance(getattr(y, "name", 0), str)


def runs_of(
    inputs: Inputs, x: Any, y: Any, expected: Sequence[str] = ()
) -> tuple[Array, Array, tuple[str, ...], bool]:
    """X as rows, and what outputs_of gives. Both may be None, for no runs."""
    if x is None and y is None:
        return np.empty((0, len(inputs))), np.empty((0, len(expected) or 1)), ("y",), True
    if x is None or y is None:
        raise ValueError("give both X and y, or neither")
    check_alignment(X=x, y=y)
    return inputs._points(x)[0], *outputs_of(y, expected)


def laid_out(
    inputs: Inputs, x: Any, y: Any, positions: Any, threads: int
) -> tuple[Array, Array, Layout]:
    """The runs of a new fit."""
    if has_blocks(y) and x is not None:
        values, names, series = from_blocks(y, positions)
        return inputs._points(x)[0], values, Layout(inputs, names, False, threads, series)
    if isinstance(y, Curves):
        positions = y.positions if positions is None else positions
        y = y.at(positions)
    points, values, names, flat = runs_of(inputs, x, y)
    return points, values, Layout(inputs, names, flat, threads, whole_series(names, positions))


def noise_of(noise: Any, outputs: Sequence[str]) -> Array:
    """Known noise as (1 or runs, 1 or outputs)."""
    ordered = in_order(noise, outputs, "noise")
    if isinstance(ordered, list) and ordered is not noise:  # by the outputs' names
        if any(isinstance(each, str) for each in ordered):
            raise ValueError("'learn' and 'random' are for all the outputs; fit the others apart")
        columns = [flat(each, "noise") for each in ordered]
        if len({len(column) for column in columns} - {1}) > 1:
            raise ValueError("the outputs' noises differ in length")
        ordered = np.column_stack(np.broadcast_arrays(*columns))
    std = floats(ordered, "noise")
    if std.ndim > 2 or std.size == 0:
        raise ValueError(f"noise has the shape {std.shape}; give one number, or one a run")
    return std if std.ndim == 2 else std.reshape(-1, 1)


def warn_of_failures(core: _core.Posterior, y: Array) -> None:
    """Among its last runs, which gave y."""
    before = len(core.x) - len(y)
    failed = core.failed() if np.isnan(y).any() else []
    if rows := [row - before for row in failed if row >= before]:
        label = "row" if len(rows) == 1 else "rows"
        message = (
            f"{len(rows)} of {len(y)} runs failed (NaN) and left out: {label} {listed(rows, 20)}"
        )
        warnings.warn(message, FailedRunsWarning, stacklevel=3)
