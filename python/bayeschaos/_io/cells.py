"""From the cells of a table to numbers, whichever way they are spelled."""

import math
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from bayeschaos._names import listed

_MISSING = re.compile(
    r"|[+-]?nan(\(\w*\))?|-?1\.#(ind|qnan)0*|na|<na>|n/a|null|none|missing"
    # A spreadsheet's error in any language, such as #DIV/0!, #NV, #VALEUR! or Err:502.
    r"|#[\u00a1\u00bf]?[^\W\d][\w/.]*[!?]?|(err|fehler):\d{3}"
)
_INFINITE = re.compile(r"[+-]?inf(inity)?")


def _spelling(mark: str, grouping: str) -> re.Pattern[str]:
    whole = rf"(\d+|[1-9]\d{{0,2}}([{grouping}' ]\d{{3}})+)"
    return re.compile(rf"[+-]?({whole}([{mark}]\d*)?|[{mark}]\d+)([ed][+-]?\d+)?", re.ASCII)


_SPELLINGS = {".": _spelling(".", ","), ",": _spelling(",", ".")}
_TYPOGRAPHY = str.maketrans("\u2212\u2019\xa0\u202f\u2009", "-'   ")


@dataclass(frozen=True, slots=True)
class Cell:
    row: int
    column: str
    content: object

    def __str__(self) -> str:
        return f"row {self.row}, column {self.column!r}: {str(self.content)!r}"


def readings(content: object) -> dict[str, float]:
    """The cell's value under each decimal mark that makes it a number; NaN if it is empty."""
    if isinstance(content, int | float) and not isinstance(content, bool):
        return dict.fromkeys(_SPELLINGS, float(content))
    text = str(content).translate(_TYPOGRAPHY).strip().lower()
    if _MISSING.fullmatch(text):
        return dict.fromkeys(_SPELLINGS, math.nan)
    if _INFINITE.fullmatch(text):
        return dict.fromkeys(_SPELLINGS, float(text))
    return {
        mark: float(re.sub(rf"[^\ded+{mark}-]", "", text).replace(mark, ".").replace("d", "e"))
        for mark, spelling in _SPELLINGS.items()
        if spelling.fullmatch(text)
    }


def place_of(content: object, categories: Sequence[str]) -> int | None:
    """Of the category that a cell names. Its case matters only where that tells two apart."""
    # A spreadsheet turns the name 304 into a number, and a quote keeps one from being a formula.
    text = f"{content:.15g}" if isinstance(content, float) else str(content).strip()
    for spelling in text, text.removeprefix("'"):
        if spelling in categories:
            return categories.index(spelling)
    alike = [k for k, name in enumerate(categories) if name.casefold() == text.casefold()]
    return alike[0] if len(alike) == 1 else None


def as_place(cell: Cell, categories: Sequence[str]) -> Cell:
    """With its category's place as its content, unless it is empty."""
    if (place := place_of(cell.content, categories)) is not None:
        return Cell(cell.row, cell.column, place)
    if not _MISSING.fullmatch(str(cell.content).strip().lower()):
        raise ValueError(f"{cell} is not one of the categories {listed(categories, 12)}")
    return cell


def to_numbers(cells: Iterable[Cell], decimal: str | None, point_is_usual: bool) -> list[float]:
    """Read every cell with one decimal mark: the given one, or the one that the cells show.

    `point_is_usual` says that this kind of file writes 1.234 only for a decimal.
    """
    marks = {decimal} if decimal else set(_SPELLINGS)
    deciding: Cell | None = None
    doubtful: Cell | None = None
    found = []
    for cell in cells:
        values = readings(cell.content)
        if not values:
            raise ValueError(f"{cell} is not a number; a failed run is marked NaN or left empty")
        if not marks & values.keys():
            other = f"{deciding} has" if deciding else "--decimal gives"
            raise ValueError(f"{cell} has another decimal mark than {other}; use one throughout")
        if marks - values.keys():
            marks, deciding = marks & values.keys(), cell
        differ = len(values) == 2 and abs(values["."] - values[","]) > 0
        if differ and not doubtful and not (point_is_usual and "," not in str(cell.content)):
            doubtful = cell
        found.append(values)
    if len(marks) == 2 and doubtful:
        raise ValueError(
            f"{doubtful} could be a decimal or thousands; give the decimal mark (--decimal . or ,)"
        )
    mark = "." if "." in marks else ","
    return [values[mark] for values in found]
