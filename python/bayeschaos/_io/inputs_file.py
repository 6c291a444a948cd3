"""Reading the inputs' laws from a TOML file."""

import inspect
import re
import tomllib
from collections.abc import Callable
from difflib import get_close_matches
from functools import partial
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np

from bayeschaos._arrays import floats, number
from bayeschaos._io.files import read_text
from bayeschaos.inputs import Inputs
from bayeschaos.laws import (
    Categorical,
    Discrete,
    Empirical,
    Fixed,
    Integer,
    Law,
    LogNormal,
    LogUniform,
    Normal,
    Truncated,
    Uniform,
    as_law,
)
from bayeschaos.named_laws import Beta, Exponential, Gamma, Gumbel, Triangular, Weibull
from bayeschaos.outputs import Output

_EXAMPLE = '{ distribution = "uniform", lower = 0, upper = 1 }'
_OWN: dict[str, Callable[..., Law]] = {
    "uniform": Uniform,
    "loguniform": LogUniform,
    "normal": Normal,
    "lognormal": LogNormal,
    "weibull": Weibull,
    "gumbel": Gumbel,
    "triangular": Triangular,
    "beta": Beta,
    "gamma": Gamma,
    "exponential": Exponential,
    "fixed": Fixed,
    "discrete": Discrete,
    "categorical": Categorical,
    "integer": Integer,
}
# Given only SciPy's names of parameters, these are SciPy's families.
_IN_SCIPY = {
    "weibull": "weibull_min",
    "gumbel": "gumbel_r",
    "triangular": "triang",
    "beta": "beta",
    "gamma": "gamma",
    "exponential": "expon",
}


def read_inputs(path: str | PathLike[str]) -> Inputs:
    """Read the laws in `[inputs]`, and any `[correlation]`, `[samples]` and `[outputs]`."""
    text = read_text(Path(path))
    try:
        return inputs_of(tomllib.loads(text), Path(path).parent)
    except ValueError as error:
        raise ValueError(f"{path}: {error}") from None


def inputs_of(document: dict[str, Any], folder: Path) -> Inputs:
    if not isinstance(document.get("inputs", {} if "samples" in document else None), dict):
        raise ValueError(f"there is no [inputs] table, with lines such as x = {_EXAMPLE}")
    if unknown := sorted(document.keys() - {"inputs", "correlation", "samples", "outputs"}):
        raise ValueError(
            f"{unknown[0]!r} is outside [inputs], [correlation], [samples] and [outputs], "
            "and has no meaning"
        )
    laws = {}
    for name, entry in document.get("inputs", {}).items():
        try:
            laws[name] = _law(entry, folder)
        except ValueError as error:
            raise ValueError(f"input {name!r}: {error}") from None
    table = document.get("correlation", {})
    if not isinstance(table, dict) or not all(isinstance(row, dict) for row in table.values()):
        raise ValueError("[correlation] takes one line a pair, such as load.length = 0.5")
    pairs = {(first, second): r for first, row in table.items() for second, r in row.items()}
    outputs = _outputs(document.get("outputs", {}))
    if "samples" not in document:
        return Inputs(laws, correlation=pairs, outputs=outputs)
    columns = _samples(document["samples"], laws, folder)
    if others := {name: law for name, law in laws.items() if name not in columns}:
        return Inputs(Inputs.from_samples(columns, Inputs(others, pairs)), outputs=outputs)
    if pairs:
        raise ValueError(
            "the samples say how the inputs depend on each other; remove [correlation]"
        )
    return Inputs(Inputs.from_samples(columns), outputs=outputs)


def _samples(entry: Any, laws: dict[str, Law], folder: Path) -> dict[str, Any]:
    """The columns of a [samples] table. Those of categories are declared in [inputs] too."""
    from bayeschaos._io.tables import read_table  # pandas is slow to import

    if not isinstance(entry, dict) or not isinstance(entry.get("columns"), list):
        raise ValueError(
            '[samples] takes lines such as file = "parts.csv" and columns = ["a", "b"]'
        )
    _check_keys("[samples]", entry, ["file", "columns"], ["file", "columns", "decimal", "sheet"])
    names = list(map(str, entry["columns"]))
    named = {name: laws[name] for name in names if name in laws}
    if twice := [name for name, law in named.items() if not law._core.categories]:
        raise ValueError(f"input {twice[0]!r} has both samples and a law")
    path, categories = (
        folder / str(entry["file"]),
        {n: v._core.categories for n, v in named.items()},
    )
    table = read_table(
        path, names, decimal=entry.get("decimal"), sheet=entry.get("sheet"), categories=categories
    )
    if len(gaps := np.argwhere(~np.isfinite(table.values))):
        row, column = gaps[0]
        raise ValueError(
            f"{path}: row {table.rows[row]} has no finite sample of {table.names[column]!r}"
        )
    columns = zip(table.names, table.values.T, strict=True)
    return {name: named[name]._shown(x) if name in named else x for name, x in columns}


def _outputs(table: Any) -> dict[str, Output]:
    if not isinstance(table, dict) or not all(isinstance(row, dict) for row in table.values()):
        raise ValueError('[outputs] takes one line an output, as mass = { lower = 0, unit = "kg" }')
    outputs = {}
    for name, entry in table.items():
        try:
            _check_keys("it", entry, [], list(inspect.signature(Output).parameters))
            outputs[name] = Output(**entry)
        except ValueError as error:
            raise ValueError(f"output {name!r}: {error}") from None
    return outputs


def _law(entry: Any, folder: Path) -> Law:
    if isinstance(entry, int | float):
        return Fixed(entry)
    if not isinstance(entry, dict) or "distribution" not in entry:
        raise ValueError(f"it needs a number, or a distribution as in {_EXAMPLE}")
    parameters = dict(entry)
    kind, unit = str(parameters.pop("distribution")), parameters.pop("unit", "")
    own: dict[str, Callable[..., Law]] = {**_OWN, "empirical": partial(_empirical, folder)}
    name = re.sub(r"[\s_-]", "", kind.lower())
    build = own.get(name)
    given = parameters.keys() - {"lower", "upper"}
    if name in _IN_SCIPY and given and given <= {"a", "b", "c", "loc", "scale"}:
        kind, build = _IN_SCIPY[name], None
    signature = inspect.signature(build).parameters if build else {}
    if "location" in signature and "location" not in parameters and "loc" in parameters:
        parameters["location"] = parameters.pop("loc")
    # Bounds truncate a law, unless they are its own parameters.
    spanned = "lower" in signature and not (name == "triangular" and "mean" in given)
    bounds = {k: parameters.pop(k) for k in ("lower", "upper") if k in entry and not spanned}
    if build is None:
        law = _scipy_law(kind, parameters, list(own))
    else:
        required = [key for key, value in signature.items() if value.default is value.empty]
        _check_keys(kind, parameters, required, [key for key in signature if key != "unit"])
        law = build(**parameters)
    return (Truncated(law, **bounds) if bounds else law)._with_unit(unit)


def _check_keys(kind: str, given: dict[str, Any], required: list[str], allowed: list[str]) -> None:
    if not set(required) <= given.keys() <= set(allowed):
        raise ValueError(
            f"{kind} takes {', '.join(allowed)}, but was given {', '.join(given) or 'nothing'}"
        )


def _scipy_law(kind: str, parameters: dict[str, Any], own: list[str]) -> Law:
    from scipy import stats  # slow to import

    families = {
        n: f
        for n, f in vars(stats).items()
        if isinstance(f, stats.rv_continuous | stats.rv_discrete)
    }
    if kind.lower() not in families:
        close = get_close_matches(kind.lower(), [*own, *families], 3)
        hint = f"; is it {' or '.join(close)}?" if close else ""
        raise ValueError(
            f"the distribution {kind!r} is not one of {', '.join(own)}, or of scipy.stats{hint}"
        )
    family = families[kind.lower()]
    shapes = re.findall(r"\w+", family.shapes or "")
    placing = ["loc", "scale"] if isinstance(family, stats.rv_continuous) else ["loc"]
    _check_keys(kind, parameters, shapes, shapes + placing)
    return as_law(
        family(
            **{
                key: floats(value, key) if isinstance(value, list) else number(value, key)
                for key, value in parameters.items()
            }
        )
    )


def _empirical(
    folder: Path,
    samples: list[float] | None = None,
    file: str | None = None,
    column: str | None = None,
    decimal: str | None = None,
    sheet: str | None = None,
) -> Law:
    if samples is not None and file is None and column is None:
        return Empirical(samples)
    if samples is not None or not isinstance(file, str) or not isinstance(column, str):
        raise ValueError("an empirical law takes samples, or the names of a file and its column")
    if decimal not in (None, ".", ","):
        raise ValueError(f'decimal must be "." or ",", not {decimal!r}')
    from bayeschaos._io.tables import read_table  # pandas is slow to import

    table = read_table(folder / file, [column], decimal=decimal, sheet=sheet)
    values = table.values[:, 0]
    # Columns side by side may differ in length, but a gap within one is a missing sample.
    values = values[: np.flatnonzero(~np.isnan(values))[-1] + 1]
    if len(gaps := np.flatnonzero(~np.isfinite(values))):
        raise ValueError(
            f"{folder / file}: row {table.rows[gaps[0]]} has no finite sample of {column!r}"
        )
    return Empirical(values)
