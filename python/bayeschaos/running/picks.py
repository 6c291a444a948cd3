"""Picking one output from a file that a solver wrote."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields
from typing import Any

from bayeschaos._names import listed
from bayeschaos.running.results import is_number, read_results, to_number
from bayeschaos.running.solver_tables import SolverTables
from bayeschaos.running.values import Value, trace_of

_IN_NUMBERS = "0123456789.eEdD+-"
_KINDS: dict[str, Any] = {"column": str | int, "row": str | int | float, "positions": str | int}


@dataclass(frozen=True)
class Pick:
    """With neither a pattern nor a column, the output is read by its name."""

    file: str
    pattern: str | None = None
    column: str | int | None = None
    row: str | int | float = -1
    after: str | None = None
    """Only what follows the last line with this text is read."""

    def part_of(self, text: str) -> str:
        """The message of a ValueError, here and below, reads on from the file's name."""
        if self.after is None:
            return text
        _, found, rest = text.rpartition(self.after)
        if not found:
            raise ValueError(f"has no line with {self.after!r}")
        return rest.partition("\n")[2]

    def read(self, tables: SolverTables, names: Sequence[str]) -> list[Value]:
        """A value for each of the outputs that share it."""
        if self.pattern is None and self.column is None:
            return read_results(tables.text, names)
        if self.column is not None:
            cell = tables.cell(self.column, self.row, first_only=self.after is not None)
        else:
            cell = _matched(str(self.pattern), tables.text)
        return [_number(cell)] * len(names)


@dataclass(frozen=True)
class CurvePick(Pick):
    """A whole column of a table, or with no column, the JSON list of the output's name."""

    positions: str | int = 1
    """The column or the key that has its positions."""

    def read(self, tables: SolverTables, names: Sequence[str]) -> list[Value]:
        if self.column is None:
            return read_results(tables.text, names, str(self.positions))
        positions, values = (
            list(map(_number, tables.column(each, first_only=self.after is not None)))
            for each in (self.positions, self.column)
        )
        if isinstance(trace := trace_of(positions, values), str):
            raise ValueError(f"gives {trace}")
        return [trace] * len(names)


def _number(cell: str) -> float:
    if not is_number(cell):
        raise ValueError(f"gives {cell[:40]!r}, which is not a number such as 1.5e3")
    return to_number(cell)


def pick_of(given: Any, file: str) -> Pick:
    """From the keys that a user gave. `file` is the default."""
    keys = [each.name for each in fields(CurvePick)]
    if not isinstance(given, Mapping) or not given.keys() <= set(keys):
        raise ValueError(f"it takes the keys {listed(keys)}, not {given!r}")
    for key, value in given.items():
        if isinstance(value, bool) or not isinstance(value, _KINDS.get(key, str)) or value == "":
            raise ValueError(f"its {key} cannot be {value!r}")
    if "pattern" in given and "column" in given:
        raise ValueError("give a pattern or a column, not both")
    if "row" in given and "column" not in given:
        raise ValueError("a row needs a column")
    if "positions" in given and given.keys() & {"row", "pattern"}:
        raise ValueError("with positions it is a whole curve, which has no row and no pattern")
    pick = (CurvePick if "positions" in given else Pick)(**{"file": file, **given})
    columns = pick.column, given.get("positions")
    if any(isinstance(each, int) and each < 1 for each in columns) or repr(pick.row) == "0":
        raise ValueError("columns and rows are counted from 1, and the row -1 is the last")
    try:
        if re.compile(pick.pattern or "").groups > 1:
            raise ValueError("its pattern may have one group, around the number; use (?:...)")
    except re.error as error:
        raise ValueError(f"its pattern is no regular expression: {error}") from None
    return pick


def _matched(pattern: str, text: str) -> str:
    matches = list(re.finditer(pattern, text, re.MULTILINE))
    if not matches:
        raise ValueError(f"has nothing that matches {pattern!r}")
    group = matches[-1].re.groups
    cell, (start, end) = matches[-1][group] or "", matches[-1].span(group)
    # A pattern such as ([\d.]+) would drop a sign or an exponent in silence.
    before, behind = text[max(0, start - 40) : start], text[end : end + 40]
    whole = (
        before[len(before.rstrip(_IN_NUMBERS)) :]
        + cell
        + behind[: len(behind) - len(behind.lstrip(_IN_NUMBERS))]
    ).strip()
    cell = cell.strip()
    # So would it a comma's digits, or Fortran's exponent of three digits, as in 1.5-105.
    more = re.match(r"[-+]\d{3}(?![.\d])" if "." in cell else r",\d+", behind)
    if more and end == matches[-1].end():
        raise ValueError(f"has {cell}{more[0]}, which is not a number such as 1.5e3")
    # A pattern of digits would pass over a last value that is none, and take an earlier one.
    label = text[matches[-1].start() : start].rpartition("\n")[2]
    words = (r"\S+" if is_number(word) else re.escape(word) for word in label.split())
    spoilt = re.compile(r"\s*".join([*words, r"([-+]?(?i:nan|inf)|\*\*+)"]))
    if re.search(r"[^\W\d]", label) and (later := spoilt.search(text, end)):
        return later[1]
    if is_number(whole) and is_number(cell) and abs(to_number(whole) - to_number(cell)) > 0:
        raise ValueError(f"has {whole}, of which the pattern takes only {cell}; use (\\S+)")
    return cell
