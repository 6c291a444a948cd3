"""The cells of an xlsx workbook, and what a spreadsheet would hide about them."""

import io
import re
import warnings
import zipfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import openpyxl

from bayeschaos._io.files import read_bytes

_MOST_CELLS = 50_000_000


@dataclass(frozen=True)
class Grid:
    rows: list[list[Any]]
    """Of equal length, with "" for an empty cell."""
    hidden: set[int]
    """Rows, from 1."""
    uncomputed: set[tuple[int, int]]
    """The row, from 1, and the column, from 0, of each formula whose value is not stored."""


def read_workbook(path: Path) -> dict[str, Grid]:
    data = read_bytes(path)
    try:
        with warnings.catch_warnings(action="ignore"):  # openpyxl reports each style that it skips
            book = values = openpyxl.load_workbook(io.BytesIO(data), keep_links=False)
            formulas = {sheet.title: _formulas(sheet) for sheet in book.worksheets}
            if any(formulas.values()):
                values = openpyxl.load_workbook(io.BytesIO(data), keep_links=False, data_only=True)
        # openpyxl takes this flag as set when it is absent.
        stale = re.search(
            rb'fullCalcOnLoad="(1|true)"', zipfile.ZipFile(io.BytesIO(data)).read("xl/workbook.xml")
        )
    except Exception as error:  # openpyxl has no type of its own for a damaged file
        raise ValueError(f"{path} is not a readable xlsx workbook ({error})") from None
    return {name: _grid(values[name], places, bool(stale)) for name, places in formulas.items()}


def _filled(sheet: Any) -> dict[tuple[int, int], Any]:
    """iter_rows would make a cell for every place up to the last one that has a style."""
    return {place: cell for place, cell in sheet._cells.items() if cell.value is not None}


def _formulas(sheet: Any) -> list[tuple[int, int]]:
    return [place for place, cell in _filled(sheet).items() if cell.data_type == "f"]


def _grid(sheet: Any, formulas: list[tuple[int, int]], stale: bool) -> Grid:
    cells = _filled(sheet)
    height, width = (
        max((place[axis] for place in [*cells, *formulas]), default=0) for axis in (0, 1)
    )
    if height * width > _MOST_CELLS:
        raise ValueError(f"the sheet {sheet.title!r} spans more than {_MOST_CELLS:,} cells")
    rows: list[list[Any]] = [[""] * width for _ in range(height)]
    for (row, column), cell in cells.items():
        rows[row - 1][column - 1] = cell.value
    # A program that writes formulas stores nothing for them, or zeros with a request to compute.
    computed = {column for row, column in formulas if sheet.cell(row, column).value or not stale}
    uncomputed = {
        (row, column - 1)
        for row, column in formulas
        if column not in computed
        or (sheet.cell(row, column).value is None and sheet.cell(row, column).data_type == "n")
    }
    return Grid(
        rows, {row for row, size in sheet.row_dimensions.items() if size.hidden}, uncomputed
    )
