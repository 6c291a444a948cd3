"""Reading the inputs' laws from a TOML file."""

import inspect
import re
import tomllib
from collections.abc import Callable
from os import PathLike
from pathlib import Path
from typing import Any

from bayeschaos._files import read_text
from bayeschaos.inputs import Inputs
from bayeschaos.laws import Law, LogNormal, LogUniform, Normal, Uniform

_LAWS: dict[str, Callable[..., Law]] = {
    "uniform": Uniform,
    "loguniform": LogUniform,
    "normal": Normal,
    "lognormal": LogNormal,
}
_EXAMPLE = '{ distribution = "uniform", lower = 0, upper = 1 }'


def read_inputs(path: str | PathLike[str]) -> Inputs:
    """Read an `[inputs]` table with one entry for each input."""
    text = read_text(Path(path))
    try:
        return _inputs(tomllib.loads(text))
    except ValueError as error:
        raise ValueError(f"{path}: {error}") from None


def _inputs(document: dict[str, Any]) -> Inputs:
    if not isinstance(document.get("inputs"), dict):
        raise ValueError(f"there is no [inputs] table, with lines such as x = {_EXAMPLE}")
    if unknown := sorted(document.keys() - {"inputs"}):
        raise ValueError(f"{unknown[0]!r} is outside the [inputs] table, and has no meaning there")
    laws = {}
    for name, entry in document["inputs"].items():
        try:
            laws[name] = _law(entry)
        except ValueError as error:
            raise ValueError(f"input {name!r}: {error}") from None
    return Inputs(laws)


def _law(entry: Any) -> Law:
    if not isinstance(entry, dict) or "distribution" not in entry:
        raise ValueError(f"it needs a distribution, as in {_EXAMPLE}")
    parameters = dict(entry)
    kind = str(parameters.pop("distribution"))
    build = _LAWS.get(re.sub(r"[\s_-]", "", kind.lower()))
    if build is None:
        raise ValueError(f"the distribution {kind!r} is not one of {', '.join(_LAWS)}")
    signature = inspect.signature(build)
    try:
        signature.bind(**parameters)
    except TypeError:
        wanted, given = ", ".join(signature.parameters), ", ".join(parameters) or "nothing"
        raise ValueError(f"{kind} takes {wanted}, but was given {given}") from None
    return build(**parameters)
