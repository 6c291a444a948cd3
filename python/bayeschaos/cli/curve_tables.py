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
    parts: Sequence[Array | None], names: Sequence[str], places: Sequence[str]
) -> dict[str, Any]:
    """From each run's (rows, 1 + names), with the positions first. `places` are for messages."""
    for part, place in zip(parts, places, strict=True):
        try:
            if part is not None:
                Curves((part[:, 0], column) for column in part.T[1:])
        except ValueError as error:
            raise ValueError(
                f"{place}: {re.sub('curve [0-9]+', 'the curve', str(error))}"
            ) from None
    return {
        name: Curves(None if part is None else (part[:, 0], part[:, k]) for part in parts)
        for k, name in enumerate(names, 1)
    }


def _numbered(name: str, number: float) -> str:
    return _NUMBER.sub(lambda found: f"{number:0{found[1] or 1}.0f}", name)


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

    Gives a row for each run. An output that is one value throughout each run is a number.
    """
    keys = np.nan_to_num(table.values[:, : inputs + 1], nan=np.inf)
    _, firsts, owners = np.unique(keys, axis=0, return_index=True, return_inverse=True)
    numbers = table.values[firsts, inputs]
    if len(np.unique(numbers[~np.isnan(numbers)])) < np.count_nonzero(~np.isnan(numbers)):
        raise ValueError(f"{path}: the inputs of a run differ from row to row, or are left out")
    order = np.argsort(firsts)
    parts = [_in_order(table.values[owners.ravel() == k, inputs + 1 :]) for k in order]
    rows = [table.rows[k] for k in firsts[order]]
    places = [f"{path}: the run from row {row}" for row in rows]
    _refuse_doubles(parts, places)
    y = curves_of(parts, table.names[inputs + 2 :], places)
    for k, name in enumerate(table.names[inputs + 2 :], 1):
        seen = [np.unique(part[~np.isnan(part[:, k]), k]) for part in parts]
        if max(map(len, seen)) == 1:
            y[name] = np.array([each[0] if len(each) else math.nan for each in seen])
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
        parts = [
            read_table(Path(place), wanted, decimal=options.decimal).values
            if Path(place).exists()
            else None
            for place in places
        ]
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
