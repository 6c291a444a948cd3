"""The ways to show a posterior. `_report` builds on the posterior, and so registers them here."""

from functools import singledispatch
from pathlib import Path
from typing import Any


@singledispatch
def text(result: object) -> str:
    raise TypeError(f"a {type(result).__name__} has no summary")


@singledispatch
def html(result: object) -> str:
    raise TypeError(f"a {type(result).__name__} has no tables")


@singledispatch
def write_code(result: object, path: Path) -> None:
    raise TypeError(f"a {type(result).__name__} cannot be exported")


@singledispatch
def write_page(result: object, path: Path, *asked: Any) -> None:
    raise TypeError(f"a {type(result).__name__} has no report")
