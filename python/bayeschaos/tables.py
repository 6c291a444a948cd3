"""Reading a table of runs, as people save them."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any

import numpy as np

from bayeschaos._arrays import Array
from bayeschaos._cells import Cell, readings, to_numbers
from bayeschaos._names import candidates, listed, match_columns
from bayeschaos._sheets import Sheet, read_sheet

_SUMMARY_LABEL = re.compile(
    r"(grand |sub)?totals?|sum(me)?|mean|average|avg|median|min(imum)?|max(imum)?|st\.? ?d(ev)?\.?"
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


def read_table(
    path: Path,
    names: Sequence[str],
    *,
    decimal: str | None = None,
    sheet: str | None = None,
) -> Table:
    """Read the named columns. A name with * or ? in it stands for every other column it matches."""
    found = read_sheet(path, names, sheet)
    try:
        names = _expand(names, found.headings)
        columns = match_columns(names, found.headings)
        rows, skipped = _runs(found, columns)
        cells = (
            Cell(number, found.headings[column], row[column])
            for number, row in rows
            for column in columns
        )
        values = np.reshape(to_numbers(cells, decimal, found.point_is_usual), (-1, len(names)))
    except ValueError as error:
        raise ValueError(f"{path}: {error}") from None
    return Table(names, values, [number for number, _ in rows], skipped)


def _expand(names: Sequence[str], headings: Sequence[str]) -> list[str]:
    matches = candidates(names, headings)
    taken = {column for columns in matches for column in columns}
    expanded = []
    for name, columns in zip(names, matches, strict=True):
        if columns or not re.search(r"[*?]", name):
            expanded.append(name)
            continue
        fits = [
            k for k, text in enumerate(headings) if text and fnmatchcase(text.lower(), name.lower())
        ]
        if not fits:
            raise ValueError(f"no column matches {name!r}; the columns are {listed(headings, 12)}")
        expanded += [headings[k] for k in fits if k not in taken]
        taken.update(fits)
    return expanded


def _is_blank(cell: Any) -> bool:
    return not str(cell).strip()


def _holds_number(cell: Any) -> bool:
    return any(not math.isnan(value) for value in readings(cell).values())


def _runs(sheet: Sheet, columns: list[int]) -> tuple[list[tuple[int, list[Any]]], list[int]]:
    """The rows that are runs, and the numbers of those that are only text."""
    width = max(k for k, heading in enumerate(sheet.headings) if heading) + 1
    runs, skipped = [], []
    for number, row in sheet.rows:
        if all(map(_is_blank, row)):
            continue
        commented = isinstance(row[0], str) and re.match(r"\s*#\s", row[0])
        if commented or not any(map(_holds_number, row)):
            skipped.append(number)
        elif len(row) < width or not all(map(_is_blank, row[len(sheet.headings) :])):
            raise ValueError(
                f"row {number} has {len(row)} cells, but the header has {len(sheet.headings)}; "
                "a separator is missing or extra, or the file is cut short"
            )
        else:
            runs.append((number, row))
    if not runs:
        raise ValueError("there are no runs below the header")
    _refuse_summary(*runs[-1], columns)
    return runs, skipped


def _refuse_summary(number: int, row: list[Any], columns: list[int]) -> None:
    """A last row of averages would pass every other check, and be fitted as a run."""
    for column, cell in enumerate(row):
        if column not in columns and _SUMMARY_LABEL.fullmatch(str(cell).strip(" :").lower()):
            raise ValueError(
                f"row {number} is labelled {str(cell).strip()!r}, like a summary of the runs; "
                "remove it, or label it otherwise if it is a run"
            )
