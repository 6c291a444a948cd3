"""The tables that `analyze` is given, one for each level of fidelity."""

import argparse
import math
import sys
from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from bayeschaos._arrays import Array
from bayeschaos._io.tables import Table, read_table
from bayeschaos._names import is_pattern, listed
from bayeschaos.cli.curve_tables import RUN, from_files, from_long_table
from bayeschaos.inputs import Inputs
from bayeschaos.outputs import unmatched


@dataclass(frozen=True)
class Level:
    path: Path
    inputs: Inputs
    x: Array
    y: dict[str, Any]
    noise: Any
    gradients: Array | None
    rows: list[int]


def read_levels(options: argparse.Namespace, inputs: Inputs) -> list[Level]:
    """Every table is read before any is fitted, so that a mistake costs no time."""
    if len({path.resolve() for path in options.runs}) < len(options.runs):
        raise ValueError("a table is given twice; several tables are levels of fidelity")
    if options.curves and (not options.positions or len(options.curves) != len(options.runs)):
        raise ValueError("--curves needs --positions, and is given once for each table of runs")
    if options.positions:
        return [_with_curves(k, options, inputs) for k in range(len(options.runs))]
    last = _costliest(options, inputs)
    if stray := unmatched(inputs.outputs, list(last.y)):
        say(f"declared in [outputs], but not among those that are fitted: {listed(stray)}")
    return [*(_cheaper(path, options, inputs, list(last.y)) for path in options.runs[:-1]), last]


def say(message: str) -> None:
    print(f"bayeschaos: {message}", file=sys.stderr)


def say_skipped(table: Table, path: Path | None) -> None:
    where = f" in {path}" if path else ""
    if table.skipped:
        say(f"skipped rows of text{where}: {listed(table.skipped)}")
    if table.hidden:
        say(f"hidden or filtered rows{where} are used like the others: {listed(table.hidden)}")


def _read(
    path: Path,
    options: argparse.Namespace,
    inputs: Inputs,
    others: list[str],
    defaults: dict[str, float],
) -> Table:
    table = read_table(
        path,
        [*inputs, *others],
        defaults=defaults,
        units=inputs.units,
        categories=inputs._categories,
        decimal=options.decimal,
        sheet=options.sheet,
        inputs=inputs.names,
        gradients=not options.no_gradients,
    )
    where = f" in {path}" if len(options.runs) > 1 else ""
    say_skipped(table, path if where else None)
    if table.unmatched:
        say(f"ignored gradients{where} that are in no input: {listed(map(repr, table.unmatched))}")
    return table


def _costliest(options: argparse.Namespace, inputs: Inputs) -> Level:
    noise = [options.noise_column] if options.noise_column else []
    others = noise + list(dict.fromkeys(options.output))
    if twice := [name for name, count in Counter([*inputs, *others]).items() if count > 1]:
        raise ValueError(f"{twice[0]!r} can be only one of an input, an output and the noise")
    if is_pattern(options.noise_column or ""):
        raise ValueError("--noise-column takes the name of one column, not a pattern")
    table = _read(options.runs[-1], options, inputs, others, inputs._fixed)
    first = len(inputs) + len(noise)
    if len(table.names) == first:
        raise ValueError(f"--output {options.output[0]!r} matches only inputs and gradients")
    return Level(
        options.runs[-1],
        inputs,
        table.values[:, : len(inputs)],
        dict(zip(table.names[first:], table.values[:, first:].T, strict=True)),
        table.values[:, len(inputs)] if noise else options.noise,
        None if table.gradients is None else table.gradients[:, len(noise) :],
        table.rows,
    )


def _with_curves(level: int, options: argparse.Namespace, inputs: Inputs) -> Level:
    """With --curves, an output that the table of runs lacks is a curve."""
    path, outputs = options.runs[level], list(dict.fromkeys(options.output))
    if twice := [
        n for n, k in Counter([*inputs, RUN, options.positions, *outputs]).items() if k > 1
    ]:
        raise ValueError(
            f"{twice[0]!r} can be only one of an input, an output, the run and the positions"
        )
    if options.noise_column or any(map(is_pattern, outputs)):
        raise ValueError(
            "with --positions, outputs are named in full, and there is no noise column"
        )
    size, optional = len(inputs), inputs._fixed | {RUN: math.nan}
    if options.curves:
        table = _read(
            path, options, inputs, [RUN, *outputs], optional | dict.fromkeys(outputs, math.nan)
        )
        y = dict(zip(outputs, table.values[:, size + 1 :].T, strict=True))
        if not (names := [name for name in outputs if np.isnan(y[name]).all()]):
            raise ValueError(f"{path} has a column for every output, so none is a curve")
        y |= from_files(options.curves[level], table.values[:, size], names, options, say)
    else:
        table = _read(path, options, inputs, [RUN, options.positions, *outputs], optional)
        table, y = from_long_table(table, size, path)
    if table.gradients is not None:
        raise ValueError(
            f"{path} has gradients, which are not read with curves; give --no-gradients"
        )
    costliest = level == len(options.runs) - 1
    own = inputs if costliest else Inputs(inputs, outputs={})
    return Level(
        path, own, table.values[:, :size], y, options.noise if costliest else None, None, table.rows
    )


def _cheaper(path: Path, options: argparse.Namespace, inputs: Inputs, outputs: list[str]) -> Level:
    """A cheaper simulator may lack some of the inputs."""
    table = _read(path, options, inputs, outputs, dict.fromkeys(inputs, math.nan) | inputs._fixed)
    x, y = np.split(table.values, [len(inputs)], axis=1)
    kept = np.flatnonzero(~np.isnan(x).all(axis=0))
    names = [inputs.names[k] for k in kept]
    if not set(names) - set(inputs._fixed):
        raise ValueError(f"{path}: no column is named like an input: {listed(inputs)}")
    if lacking := [name for name in inputs if name not in names]:
        say(f"{path} has no column for {listed(lacking)}, so it is taken not to depend on them")
    if failed := [table.rows[k] for k in np.flatnonzero(np.isnan(y).all(axis=1))]:
        say(f"failed runs in {path} are left out: rows {listed(failed, 20)}")
    # A cheaper simulator need not keep the bounds of the real output.
    own = Inputs({name: inputs[name] for name in names}, inputs.correlation[np.ix_(kept, kept)])
    gradients = None if table.gradients is None else table.gradients[..., kept]
    return Level(
        path, own, x[:, kept], dict(zip(outputs, y.T, strict=True)), None, gradients, table.rows
    )
