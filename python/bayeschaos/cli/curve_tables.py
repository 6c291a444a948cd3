"""Curves on the command line: from a file for each run, or from a long table of all runs."""

import argparse
import math
import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from bayeschaos._arrays import Array
from bayeschaos._io.tables import Table, read_table
from bayeschaos._names import listed
from bayeschaos.curves import Curves

RUN = "run"
_NUMBER = re.compile(r"\{run(?::0?(\d{1,2})d?)?\}")


def curves_of(
    parts: Sequence[Array | None], names: Sequence[str], places: Sequence[str], numbers: bool = True
) -> dict[str, Any]:
    """From each run's (rows, 1 + names), with the positions first. `places` are for messages.

    numbers: whether an output that is one value throughout each run is a number.
    """
    parts = [None if part is None else part[~np.isnan(part).all(axis=1)] for part in parts]
    parts = [part if part is not None and len(part) else None for part in parts]
    for part, place in zip(parts, places, strict=True):
        try:
            if part is not None:
                Curves((part[:, 0], column) for column in part.T[1:])
        except ValueError as error:
            raise ValueError(
                f"{place}: {re.sub('curve [0-9]+', 'the curve', str(error))}"
            ) from None
    y: dict[str, Any] = {}
    for k, name in enumerate(names, 1):
        seen = [
            np.empty(0) if part is None else np.unique(part[~np.isnan(part[:, k]), k])
            for part in parts
        ]
        if numbers and max(map(len, seen)) == 1:
            y[name] = np.array([each[0] if len(each) else math.nan for each in seen])
        else:
            y[name] = Curves(None if part is None else (part[:, 0], part[:, k]) for part in parts)
    return y


def _numbered(name: str, number: float) -> str:
    return _NUMBER.sub(lambda found: f"{number:0{found[1] or 1}.0f}", name)


def _read_curve(path: Path, names: Sequence[str], decimal: str | None) -> Array | None:
    """None if the run wrote no row."""
    if not path.exists() or not path.read_bytes().strip():
        return None
    values = read_table(path, names, decimal=decimal, may_be_empty=True).values
    return values if len(values) else None


def _in_order(part: Array) -> Array:
    """A long table may be sorted by anything, so its order says nothing."""
    return part[np.argsort(part[:, 0], kind="stable")]


def _refuse_doubles(parts: Sequence[Array | None], places: Sequence[str]) -> None:
    for part, place in zip(parts, places, strict=True):
        if part is not None and 2 * len(np.unique(part[:, 0])) <= len(part):
            raise ValueError(
                f"{place} has each position several times; tell its runs apart by a column {RUN!r}"
            )


def from_long_table(table: Table, inputs: int, path: Path) -> tuple[Table, dict[str, Any]]:
    """The table has the inputs, the run, the positions and the outputs.

    Gives a row for each run, and the outputs.
    """
    keys = np.nan_to_num(table.values[:, : inputs + 1], nan=np.inf)
    _, firsts, owners = np.unique(keys, axis=0, return_index=True, return_inverse=True)
    numbers = table.values[firsts, inputs]
    distinct, counts = np.unique(numbers[~np.isnan(numbers)], return_counts=True)
    if (counts > 1).any():
        number = distinct[counts > 1][0]
        raise ValueError(f"{path}: {RUN} {number:g} must have the same inputs in each of its rows")
    order = np.argsort(firsts)
    parts = [_in_order(table.values[owners.ravel() == k, inputs + 1 :]) for k in order]
    rows = [table.rows[k] for k in firsts[order]]
    places = [f"{path}: the run from row {row}" for row in rows]
    _refuse_doubles(parts, places)
    y = curves_of(parts, table.names[inputs + 2 :], places)
    return replace(table, values=table.values[firsts[order]], rows=rows), y


def from_files(
    source: str,
    numbers: Array,
    names: Sequence[str],
    options: argparse.Namespace,
    say: Callable[[str], None],
) -> dict[str, Any]:
    """`source` is a long table, or a name with {run} in it. `numbers` are the runs'."""
    if np.isnan(numbers).all():
        numbers = np.arange(1.0, len(numbers) + 1)
        say(f"the table of runs has no column {RUN!r}, so they are counted from 1")
    if not (numbers % 1 == 0).all() or len(np.unique(numbers)) < len(numbers):
        raise ValueError(f"the column {RUN!r} must give each run a whole number of its own")
    wanted = [options.positions, *names]
    parts: list[Array | None]
    if _NUMBER.search(source):
        places = [_numbered(source, number) for number in numbers]
        parts = [_read_curve(Path(place), wanted, options.decimal) for place in places]

    else:
        values = read_table(Path(source), [RUN, *wanted], decimal=options.decimal).values
        if stray := sorted(set(values[:, 0].tolist()) - set(numbers.tolist())):
            raise ValueError(
                f"{source} has the {RUN} {stray[0]:g}, which the table of runs has not"
            )
        places = [f"{source}: {RUN} {n:g}" for n in numbers]
        found = [_in_order(values[values[:, 0] == n, 1:]) for n in numbers]
        parts = [part if len(part) else None for part in found]
        _refuse_doubles(parts, places)
    if all(part is None for part in parts):
        raise ValueError(f"there is no curve for any run; the first would be {places[0]}")
    if missing := [place for place, part in zip(places, parts, strict=True) if part is None]:
        say(f"taken as failed, because there is no curve: {listed(missing)}")
    return curves_of(parts, names, places)
