"""Finding the table in a text file or a workbook: its header, and the rows below."""

import csv
import io
import re
from collections.abc import Collection, Container, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd

from bayeschaos._io.files import read_text
from bayeschaos._names import candidates, is_pattern, listed

_HEADER_REACH = 200  # rows
_BLANKS = r"\s+"
_SEPARATORS = (",", ";", "\t", "|", _BLANKS)


@dataclass(frozen=True)
class Sheet:
    headings: list[str]
    rows: list[tuple[int, list[Any]]]
    """Each with its number as a spreadsheet shows it. A short row of a text file stays short."""
    point_is_usual: bool
    hidden: Container[int] = ()
    """Rows that a spreadsheet does not show."""
    uncomputed: Collection[tuple[int, int]] = ()
    """The row and the column of each formula that has no stored value."""


def read_sheet(path: Path, names: Sequence[str], sheet: str | None) -> Sheet:
    """The table whose header holds the most of these names."""
    suffix = path.suffix.lower()
    if suffix in (".xlsx", ".xlsm"):
        return _read_workbook(path, names, sheet)
    if suffix in (".xls", ".ods", ".numbers"):
        raise ValueError(f"{path}: {suffix} files are not read; save it as .xlsx or .csv")
    if sheet is not None:
        raise ValueError(f"{path} is a text file, and has no sheets")
    return _read_separated(path, names)


def headings_of(row: Iterable[Any]) -> list[str]:
    # NumPy's savetxt, and many solvers, write the header as a comment.
    texts = [str(cell).strip() for cell in row]
    return [text.lstrip("#% ") if k == 0 else text for k, text in enumerate(texts)]


def _best_header(rows: Sequence[Sequence[Any]], names: Sequence[str]) -> tuple[int, int]:
    """How many of the names the best row holds, and its place."""
    best = (0, 0)
    plain = sum(not is_pattern(name) for name in names)  # a pattern is matched later
    for place, row in enumerate(rows):
        found = sum(map(bool, candidates(names, headings_of(row))))
        best = max(best, (found, place), key=lambda pair: pair[0])
        if found >= (plain or len(names)):
            break
    return best


def _no_header(path: Path, names: Sequence[str]) -> ValueError:
    return ValueError(f"{path} has no header row that names the columns {listed(names)}")


def _split(line: str, separator: str) -> list[str]:
    if separator == _BLANKS:
        return line.lstrip("#% ").split()
    if separator not in line and len(line) > csv.field_size_limit():
        return []  # a wide table, with another separator
    return next(csv.reader(io.StringIO(line), delimiter=separator, skipinitialspace=True), [])


def _record(lines: list[str], place: int) -> list[str]:
    """One line, or the next few as well if a quoted heading has line breaks in it."""
    if not re.search(r'(^|[,;\t|])"[^"]*$', lines[place]) or lines[place].count('"') % 2 == 0:
        return lines[place : place + 1]
    ends = range(place + 2, min(place + _HEADER_REACH, len(lines)) + 1)
    end = next((k for k in ends if "".join(lines[place:k]).count('"') % 2 == 0), place + 1)
    return lines[place:end]


def _read_separated(path: Path, names: Sequence[str]) -> Sheet:
    lines = read_text(path).split("\n")
    if not any(line.strip() for line in lines):
        raise ValueError(f"{path} is empty")
    starts = [_record(lines, place) for place in range(min(len(lines), _HEADER_REACH))]
    try:
        headers = {
            separator: _best_header(
                [_split("\n".join(start), separator) for start in starts], names
            )
            for separator in _SEPARATORS
        }
        separator = max(headers, key=lambda key: headers[key][0])
        found, place = headers[separator]
        if not found:
            raise _no_header(path, names)
        headings = headings_of(_split("\n".join(starts[place]), separator))
        if len(headings) == 1:
            separator = "\t"  # nothing is separated, so a comma is a decimal mark
        rows = list(
            enumerate(
                _parse(lines[place + len(starts[place]) :], separator, len(headings)), place + 2
            )
        )
    except (csv.Error, pd.errors.ParserError) as error:
        raise ValueError(f"{path} cannot be split into cells; check its quotes ({error})") from None
    for number, row in rows:
        if any("\n" in cell and cell.count(separator) >= len(headings) - 1 for cell in row):
            raise ValueError(
                f"{path}: row {number} opens a quote that swallows the rows below; remove it"
            )
    # A spreadsheet that groups thousands with points saves with semicolons or tabs.
    return Sheet(headings, rows, separator in (",", _BLANKS))


def _parse(lines: list[str], separator: str, width: int) -> list[list[Any]]:
    widths = (len(line.split(None if separator == _BLANKS else separator)) for line in lines)
    frame = pd.read_csv(
        io.StringIO("\n".join(line.strip(" ") for line in lines) + "\n"),
        sep=separator,
        header=None,
        names=range(max([width, *widths])),
        dtype=object,
        na_filter=False,
        skip_blank_lines=False,
        skipinitialspace=True,
        engine="python",  # which alone tells a missing cell from an empty one
    )
    return [[cell for cell in row if isinstance(cell, str)] for row in frame.to_numpy().tolist()]


def _read_workbook(path: Path, names: Sequence[str], sheet: str | None) -> Sheet:
    from bayeschaos._io.workbooks import read_workbook  # openpyxl is slow to import

    grids = read_workbook(path)
    if sheet is not None and sheet not in grids:
        raise ValueError(f"{path} has no sheet {sheet!r}; its sheets are {listed(grids)}")
    headers = {
        name: _best_header(grids[name].rows[:_HEADER_REACH], names)
        for name in ([sheet] if sheet else grids)
    }
    most = max(found for found, _ in headers.values())
    if not most:
        raise _no_header(path, names)
    best = [name for name, (found, _) in headers.items() if found == most]
    if len(best) > 1:
        raise ValueError(
            f"{path}: the sheets {listed(best)} all hold runs; choose one with --sheet"
        )
    grid, place = grids[best[0]], headers[best[0]][1]
    rows = list(enumerate(grid.rows[place + 1 :], place + 2))
    return Sheet(headings_of(grid.rows[place]), rows, False, grid.hidden, grid.uncomputed)
