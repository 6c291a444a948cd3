"""Matching the names of inputs and outputs to the headings of a table."""

import re
import unicodedata
from collections.abc import Callable, Container, Iterable, Mapping, Sequence
from difflib import get_close_matches

_UNIT = re.compile(r"\s*(\[[^][]*\]|\([^()]*\))\s*$")


def _plain(name: str) -> str:
    return re.sub(r"[\s_-]+", "_", unicodedata.normalize("NFKC", name).strip().casefold())


def _unquoted(heading: str) -> str:
    """Without the quote that keeps a spreadsheet from taking it for a formula."""
    return re.sub(r"^'(?=\s*[=+@-])", "", heading.strip()).strip()


def _without_unit(name: str) -> str:
    return _plain(_UNIT.sub("", name))


def _plain_unit(unit: str) -> str:
    """Apart from the ways of typing one. Case counts, as in mPa and MPa."""
    text = unicodedata.normalize("NFKC", unit).replace("\u03bc", "u").replace("\u2212", "-")
    return re.sub(r"[\s^*\u00b7\u22c5]", "", text)


def check_units(
    units: Mapping[str, str], columns: Mapping[str, int], headings: Sequence[str]
) -> None:
    for name in units.keys() & columns.keys():
        heading = headings[columns[name]]
        found = _UNIT.search(heading) if _plain(_unquoted(heading)) != _plain(name) else None
        if found and _plain_unit(theirs := found[1][1:-1]) != _plain_unit(units[name]):
            raise ValueError(
                f"column {heading!r} is in {theirs}, but its law is in {units[name]}. Nothing is "
                "converted: change the numbers, or if it is the same unit, spell it alike"
            )


def is_pattern(name: str) -> bool:
    return "*" in name or "?" in name


def listed(names: Iterable[object], most: int = 8) -> str:
    texts = [str(name) for name in names]
    more = f" and {len(texts) - most} more" if len(texts) > most else ""
    return ", ".join(texts[:most]) + more


def candidates(names: Sequence[str], headings: Sequence[str]) -> list[list[int]]:
    """The columns that could be each name: exactly, or else apart from case, spacing and unit."""
    spellings: list[tuple[Callable[[str], str], Callable[[str], str]]] = [
        (str.strip, _unquoted),
        (_plain, lambda heading: _plain(_unquoted(heading))),
        (_plain, _without_unit),
    ]
    found: list[list[int]] = [[] for _ in names]
    for of_name, of_heading in spellings:
        if all(found):
            break
        # A column that one name fits better is not offered to another, so T and t stay apart.
        taken = {column for columns in found for column in columns}
        places: dict[str, list[int]] = {}
        for column, heading in enumerate(headings):
            if column not in taken:
                places.setdefault(of_heading(heading), []).append(column)
        found = [
            old or places.get(of_name(name), []) for name, old in zip(names, found, strict=True)
        ]
    return found


def match_columns(
    names: Sequence[str], headings: Sequence[str], optional: Container[str] = ()
) -> dict[str, int]:
    """The one column of each name, or a ValueError that says what is missing or doubled."""
    found = candidates(names, headings)
    owners: dict[int, str] = {}
    for name, columns in zip(names, found, strict=True):
        if not columns and name in optional:
            continue
        if not columns:
            close = get_close_matches(
                name, [h for k, h in enumerate(headings) if [k] not in found], 1
            )
            hint = f" (is it {close[0]!r}?)" if close else ""
            known = listed((repr(heading) for heading in headings if heading), 12)
            raise ValueError(f"no column is named {name!r}{hint}; the columns are {known}")
        if len(columns) > 1:
            places = listed(column + 1 for column in columns)
            raise ValueError(f"columns {places} are all named {name!r}; keep one of them")
        if owners.setdefault(columns[0], name) != name:
            raise ValueError(
                f"column {headings[columns[0]]!r} could be {owners[columns[0]]!r} or {name!r}"
            )
    return {name: column for column, name in owners.items()}
