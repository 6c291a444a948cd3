"""The outputs of a run, from the text that a program wrote."""

import json
import re
from collections.abc import Sequence
from typing import Any

from bayeschaos.running.values import Value, from_json, trace_of

_NUMBER = r"[-+]?(?:(?:\d+\.?\d*|\.\d+)(?:[eEdD][-+]?\d+)?|(?i:nan|inf(?:inity)?)\b)"
# What follows a number shows whether it is whole: not 1,5 or 1 234 or 1.5 E-03.
_WHOLE_NUMBER = re.compile(rf"({_NUMBER})(?:$|[;}}]|,(?!\d)|\s+(?![\s\d]|[eEdD][-+]?\d))")


def read_results(text: str, outputs: Sequence[str], positions: str | None = None) -> list[Value]:
    """The message of a ValueError reads on from the file's name.

    positions: the key of a JSON list that has the positions of the others.
    """
    if len(outputs) == 1 and is_number(text.strip()):
        return [to_number(text.strip())]
    try:
        document = json.loads(text)
    except ValueError:
        document = None
    if isinstance(document, dict):
        return [_from_json(document, name, positions) for name in outputs]
    if isinstance(document, list) and len(outputs) == 1:
        return [_from_json({outputs[0]: document}, outputs[0], positions)]
    if positions is not None:
        raise ValueError("is no JSON object; for a curve in a table, give its column")
    lines = [line for line in text.splitlines() if not line.lstrip().startswith(("#", "!", "%"))]
    return [_from_lines(lines, name, outputs) for name in outputs]


def _from_json(document: dict[str, Any], name: str, positions: str | None) -> Value:
    for key in name, positions or name:
        if key not in document:
            raise ValueError(f"has no key {key!r} at its top level")
    value = (
        trace_of(document[positions], document[name]) if positions else from_json(document[name])
    )
    if isinstance(value, str):
        raise ValueError(f"gives {name} as {value}")
    return value


def _mentions(lines: list[str], name: str, flags: int) -> list[tuple[str, str]]:
    """The wording before each entry, and the text after it. "max drag = 2" is no entry of drag."""
    entry = re.compile(rf"""(?:^|[,;:{{]|\d\s)\s*["']?({re.escape(name)})["']?\s*[=:]\s*""", flags)
    return [
        ("".join(re.sub(_NUMBER, "", line[: found.start(1)]).split()), line[found.end() :])
        for line in lines
        for found in entry.finditer(line)
    ]


def _from_lines(lines: list[str], name: str, outputs: Sequence[str]) -> float:
    mentions = _mentions(lines, name, 0)
    if not mentions and [other.lower() for other in outputs].count(name.lower()) == 1:
        mentions = _mentions(lines, name, re.IGNORECASE)
    if not mentions:
        raise ValueError(f"has no line '{name} = ...'")
    wording, rest = mentions[-1]
    if wording and len(set(dict(mentions).values())) > 1:
        raise ValueError(
            f"gives {name} in differently worded lines; end with a line '{name} = ...' of its own"
        )
    if not (value := _WHOLE_NUMBER.match(rest)):
        raise ValueError(f"gives {name} as {rest[:40]!r}, which is not a number such as 1.5e3")
    return to_number(value[1])


def is_number(text: str) -> bool:
    return bool(re.fullmatch(_NUMBER, text))


def to_number(text: str) -> float:
    """Fortran writes the exponent with a D."""
    return float(text.lower().replace("d", "e"))
