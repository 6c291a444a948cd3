"""Tables in a solver's output. Unlike a table of runs, they stand among other text and tables."""

import csv
import math
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property

from bayeschaos._names import candidates
from bayeschaos.running.results import is_number, to_number

_SEPARATORS = ";|,"
_RULE = re.compile(r"[\s=+|_-]*")
_OVERFLOW = re.compile(r"\*+|[-+]?nan\(\w*\)|[-+]?1\.#\w+", re.IGNORECASE)
_NUMBERS = re.compile(r"\S*\d\S*|\s")
_SEVERAL = "has several tables; give a line above the right one as `after`"
_HEADER_REACH = 6  # lines of text above the first row


@dataclass
class _Block:
    """Rows of one width, with no text between them."""

    above: list[str]
    rows: list[list[str]] = field(default_factory=list)
    below: list[str] = field(default_factory=list)
    """The text up to the next block, and that block's first line if it could be a cut row."""

    @property
    def width(self) -> int:
        return len(self.rows[0])

    def spoilt_row(self) -> str | None:
        """A line below that is more like a row than like text, and so may be the true last one."""
        for place, line in enumerate(self.below):
            words = re.findall(r"[^\s;|,]+", line)
            numbers = [bool(re.fullmatch(r"[-+.*]*\d[-+.*\deEdD]*", word)) for word in words]
            if _is_value(self.rows[-1][0]):
                starts_alike = numbers[:1] == [True]
            else:
                starts_alike = any(numbers) and bool(re.match(r"[^\s;|,]+[;|,]", line.strip(" |")))
            if 2 * sum(numbers) > len(words) or (place == 0 and starts_alike):
                return line
        return None

    def title(self, column: str) -> str:
        """The line above the one that names the column."""
        named = [k for k, line in enumerate(self.above) if column.casefold() in line.casefold()]
        return self.above[named[-1] - 1].strip() if named and named[-1] else ""

    def headers(self) -> Iterator[list[str]]:
        """The lines above that could name its columns, the nearest first."""
        for line in reversed(self.above[-_HEADER_REACH:]):
            for separator in (*_SEPARATORS, "\t", None):
                cells = _split(line.lstrip("#%! \t"), separator)
                if len(cells) == self.width:
                    yield cells


def _split(line: str, separator: str | None) -> list[str]:
    if separator is None:
        return [cell.strip('"') for cell in re.findall(r'"[^"]*"|\S+', line)]
    line = line.strip().strip("|").removesuffix(separator)
    cells = next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])
    return [cell.strip() for cell in cells]


def _is_value(cell: str) -> bool:
    return is_number(cell) or bool(_OVERFLOW.fullmatch(cell))


def _row(line: str) -> list[str] | None:
    """Its cells, unless it is text. Between blanks, only the first cell may be a label."""
    if separator := next((each for each in _SEPARATORS if each in line), None):
        cells = _split(line, separator)
        # Blanks between digits show that the commas are decimal marks.
        spoilt = separator == "," and re.search(r",\d+\s+[-+]?\d+,\d", line)
        return cells if any(map(_is_value, cells)) and not spoilt else None
    cells = [cell for word in line.split() if (cell := word.strip("()"))]  # as around a vector
    return cells if cells and all(map(_is_value, cells[1:] or cells)) else None


class SolverTables:
    """The message of a ValueError reads on from the file's name."""

    def __init__(self, text: str) -> None:
        self.text = text

    @cached_property
    def _blocks(self) -> list[_Block]:
        blocks: list[_Block] = []
        above: list[str] = []
        parted, lines = True, self.text.split("\n")
        for number, line in enumerate(lines, 1):
            comment = line.lstrip().startswith(("#", "!", "%"))
            cells = None if comment or len(line) > csv.field_size_limit() else _row(line)
            if cells is not None:
                if parted or len(cells) != blocks[-1].width:
                    if blocks and (not parted or number == len(lines)):
                        blocks[-1].below.append(line)
                    blocks.append(_Block(above))
                blocks[-1].rows.append(cells)
                above, parted = [], False
            elif not _RULE.fullmatch(line):
                above.append(line[: csv.field_size_limit()])
                parted = parted or not comment
                if blocks and not comment:
                    blocks[-1].below.append(line)
        return blocks

    def cell(self, column: str | int, row: str | int | float, first_only: bool) -> str:
        """A whole number counts rows from 1, or from -1 at the end; else it is the first cell."""
        pages = self._pages(column, first_only)

        rows = [(cells[0], cells[place]) for block, place in pages for cells in block.rows]
        if not isinstance(row, int):
            if not (found := [cell for label, cell in rows if _same(label, str(row))]):
                raise ValueError(f"has no row that starts with {row}")
            return found[-1]
        if len(pages) > 1 and row != -1:
            raise ValueError(f"has the column {column!r} several times; say which with `after`")
        if abs(row) > len(rows):
            raise ValueError(f"has no row {row} among {len(rows)}")
        return rows[row - 1 if row > 0 else row][1]

    def column(self, column: str | int, first_only: bool) -> list[str]:
        """Every row's cell, over all of the table's pages."""
        return [cells[k] for block, k in self._pages(column, first_only) for cells in block.rows]

    def _pages(self, column: str | int, first_only: bool) -> list[tuple[_Block, int]]:
        if isinstance(column, int):
            pages = self._numbered(column, first_only)
        else:
            pages = self._named(column, first_only)
        for block, _ in pages:
            if spoilt := block.spoilt_row():
                raise ValueError(f"has a row that is cut short or spoilt: {spoilt[:60]!r}")
        return pages

    def _numbered(self, column: int, first_only: bool) -> list[tuple[_Block, int]]:
        blocks = [block for block in self._blocks if block.width >= column]
        if not blocks or (first_only and blocks[0] is not self._blocks[0]):
            raise ValueError(f"has no table with a column {column}")
        if len(blocks) > 1 and not first_only:
            raise ValueError(_SEVERAL)
        return [(blocks[0], column - 1)]

    def _named(self, column: str, first_only: bool) -> list[tuple[_Block, int]]:
        """A table that repeats its header, on each page or for each step, has several blocks."""
        pages: list[tuple[_Block, int]] = []
        header: list[str] = []
        for block in self._blocks:
            named = ((cells, candidates([column], cells)[0]) for cells in block.headers())
            if found := next((each for each in named if each[1]), None):
                header, places = found
                if pages and (title := block.title(column)):
                    first = pages[0][0].title(column)
                    if first_only and title != first:
                        break
                    # Steps differ in their numbers alone.
                    if first and _NUMBERS.sub("", title) != _NUMBERS.sub("", first):
                        raise ValueError(_SEVERAL)
                if len(places) > 1:
                    raise ValueError(f"has several columns {column!r}; give its number")
                pages.append((block, places[0]))
            elif block.width == len(header) and all(h[0] != header[0] for h in block.headers()):
                if first_only and any(block.headers()):
                    break
                # It could be the rest of the table, so the last row above may be an early one.
                raise ValueError(f"has text among the rows under {column!r}; use a pattern")
        if not pages:
            raise ValueError(f"has no table with a column {column!r}")
        return pages


def _same(label: str, wanted: str) -> bool:
    if is_number(label) and is_number(wanted):
        return math.isclose(to_number(label), to_number(wanted), rel_tol=1e-9)
    return label.rstrip(":") == wanted
