"""Reading a table of runs, as people save them."""

import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase
from itertools import cycle
from pathlib import Path
from typing import Any

import numpy as np

from bayeschaos._arrays import Array
from bayeschaos._gradients import gradient_columns, is_gradient
from bayeschaos._io.cells import Cell, as_place, place_of, readings, to_numbers
from bayeschaos._io.sheets import Sheet, headings_of, read_sheet
from bayeschaos._names import candidates, check_units, is_pattern, listed, match_columns

_SUMMARY_LABEL = re.compile(
    r"(grand |sub)?totals?|sum(me)?|mean|average|avg|median|min(imum)?|max(imum)?|variance"
    r"|std|st(andard|d)?\.? ?dev(iation)?\.?"
)


@dataclass(frozen=True)
class Table:
    names: list[str]
    values: Array
    """(runs, names) NaN where a cell is empty."""
    rows: list[int]
    """Each run's row, as a spreadsheet numbers it."""
    skipped: list[int]
    """Rows that hold only text, such as units or a comment."""
    gradients: Array | None
    """(runs, outputs, inputs) NaN where there is none."""
    unmatched: list[str]
    """Headings that look like an output's gradient, but are in no input."""
    hidden: list[int]
    """The rows of runs that a spreadsheet does not show, as under a filter."""


def read_table(
    path: Path,
    names: Sequence[str],
    *,
    defaults: Mapping[str, float] | None = None,
    units: Mapping[str, str] | None = None,
    decimal: str | None = None,
    sheet: str | None = None,
    inputs: Sequence[str] = (),
    gradients: bool = False,
    may_be_empty: bool = False,
    categories: Mapping[str, Sequence[str]] | None = None,
) -> Table:
    """Read the named columns. A name with * or ? in it stands for every other column it matches.

    defaults: the values of columns that may be absent.
    units: a heading that shows another one is refused.
    inputs: the leading names that are inputs; the rest may be outputs.
    gradients: whether to read the columns dOUTPUT/dINPUT too.
    categories: of the columns that hold names, which are read as places among them.
    """
    defaults = defaults or {}
    found = read_sheet(path, [name for name in names if name not in defaults], sheet)
    try:
        names = _expand(names, found.headings)
        columns = match_columns(names, found.headings, optional=defaults)
        outputs = names[len(inputs) :] if gradients else []
        slopes = gradient_columns(outputs, inputs, found.headings)
        wanted = [*columns.values(), *slopes.values()]
        check_units(units or {}, columns, found.headings)
        _refuse_uncomputed(found, set(wanted))
        named = {columns[name]: own for name, own in (categories or {}).items() if name in columns}
        rows, skipped = _runs(found, columns, named)
        if not rows and may_be_empty:
            return Table(names, np.empty((0, len(names))), [], skipped, None, [], [])
        if not rows:
            raise ValueError("there are no runs below the header")
        cells = (Cell(number, found.headings[k], row[k]) for number, row in rows for k in wanted)
        if named:
            kinds = zip(cells, cycle(map(named.get, wanted)))
            cells = (as_place(cell, own) if own else cell for cell, own in kinds)
        numbers = np.reshape(to_numbers(cells, decimal, found.point_is_usual), (-1, len(wanted)))
        read = dict(zip(columns, numbers.T, strict=False))
        if empty := [name for name, values in read.items() if np.isnan(values).all()]:
            raise ValueError(f"column {empty[0]!r} has no values")
    except ValueError as error:
        raise ValueError(f"{path}: {error}") from None
    values = [read[name] if name in read else np.full(len(rows), defaults[name]) for name in names]
    derivatives = np.full((len(rows), len(outputs) if slopes else 0, len(inputs)), np.nan)
    for (output, input), column in zip(slopes, numbers.T[len(columns) :], strict=True):
        derivatives[:, output, input] = column
    unmatched = [
        heading
        for k, heading in enumerate(found.headings)
        if k not in wanted and is_gradient(heading, outputs)
    ]
    return Table(
        names,
        np.column_stack(values),
        [number for number, _ in rows],
        skipped,
        derivatives if slopes else None,
        unmatched,
        [number for number, _ in rows if number in found.hidden],
    )


def _expand(names: Sequence[str], headings: Sequence[str]) -> list[str]:
    matches = candidates(names, headings)
    taken = {column for columns in matches for column in columns}
    expanded = []
    for name, columns in zip(names, matches, strict=True):
        if columns or not is_pattern(name):
            expanded.append(name)
            continue
        fits = [
            k for k, text in enumerate(headings) if text and fnmatchcase(text.lower(), name.lower())
        ]
        if not fits:
            raise ValueError(f"no column matches {name!r}; the columns are {listed(headings, 12)}")
        # A pattern is for outputs, and their gradients are not among them.
        expanded += [
            headings[k] for k in fits if k not in taken and not is_gradient(headings[k], headings)
        ]
        taken.update(fits)
    return expanded


def _refuse_uncomputed(sheet: Sheet, columns: set[int]) -> None:
    first = sheet.rows[0][0] if sheet.rows else math.inf
    if places := [(row, k) for row, k in sheet.uncomputed if k in columns and row >= first]:
        row, column = min(places)
        raise ValueError(
            f"row {row}, column {sheet.headings[column]!r} is a formula whose value is not stored; "
            "open the file in a spreadsheet, have it recalculate, and save it"
        )


def _is_blank(cell: Any) -> bool:
    return not str(cell).strip()


def _holds_number(cell: Any) -> bool:
    return any(not math.isnan(value) for value in readings(cell).values())


def _runs(
    sheet: Sheet, columns: dict[str, int], named: Mapping[int, Sequence[str]]
) -> tuple[list[tuple[int, list[Any]]], list[int]]:
    """The rows that are runs, and the numbers of those that are only text."""
    width = max(k for k, heading in enumerate(sheet.headings) if heading) + 1
    runs: list[tuple[int, list[Any]]] = []
    skipped = []
    for number, row in sheet.rows:
        if all(map(_is_blank, row)):
            continue
        commented = isinstance(row[0], str) and bool(re.match(r"\s*#\s", row[0]))
        # With no other cell to show that it is a run, "about 3" must not pass for a remark.
        spoilt = width == 1 and runs and re.search(r"\d", str(row[0]))
        chosen = any(place_of(row[k], own) is not None for k, own in named.items() if k < len(row))
        # A category's own name may start like a comment.
        commented = commented and not (0 in named and place_of(row[0], named[0]) is not None)
        if commented or not (spoilt or chosen or any(map(_holds_number, row))):
            _refuse_other_header(number, row, columns)
            skipped.append(number)
        elif len(row) < width or not all(map(_is_blank, row[len(sheet.headings) :])):
            raise _wrong_length(number, row, len(sheet.headings))
        else:
            runs.append((number, row))
    # An empty cell at the end is harmless only if every row has it: the others may have shifted.
    shortest = min((len(row) for _, row in runs), default=0)
    for number, row in runs:
        if len(row) > shortest:
            raise _wrong_length(number, row, shortest)
    _refuse_summaries(runs, set(columns.values()))
    return runs, skipped


def _wrong_length(number: int, row: list[Any], usual: int) -> ValueError:
    return ValueError(
        f"row {number} has {len(row)} cells, where other rows have {usual}; "
        "a separator is missing or extra, or the file is cut short"
    )


def _refuse_other_header(number: int, row: list[Any], columns: dict[str, int]) -> None:
    """Files joined end to end repeat their header, which is harmless only in the same order."""
    found = candidates(list(columns), headings_of(row))
    if sum(map(bool, found)) > len(columns) / 2 and any(
        k not in places for k, places in zip(columns.values(), found, strict=True)
    ):
        raise ValueError(
            f"row {number} is a second header, with other columns; keep one order throughout"
        )


def _refuse_summaries(runs: list[tuple[int, list[Any]]], needed: set[int]) -> None:
    """A row of averages would pass every other check, and be fitted as a run."""
    labelled = {
        number: str(cell).strip()
        for number, row in runs
        for column, cell in enumerate(row)
        if column not in needed
        and isinstance(cell, str)
        and _SUMMARY_LABEL.fullmatch(cell.strip(" :").lower())
    }
    # If most rows have such a word, it is a setting of the runs.
    if 0 < len(labelled) <= max(len(runs) / 2, 1):
        number, label = next(iter(labelled.items()))
        raise ValueError(
            f"row {number} is labelled {label!r}, like a summary of the runs; "
            "remove it, or label it otherwise if it is a run"
        )
