"""`bayeschaos design`: a table of runs to do."""

import argparse
from pathlib import Path
from typing import Any

import numpy as np

from bayeschaos import Inputs, quadrature, read_inputs
from bayeschaos._arrays import Array
from bayeschaos.cli.outfiles import refuse_existing, write_table


def add_to(commands: Any) -> None:
    about = "Write a table of runs to do: a space-filling sample, or a quadrature grid."
    parser = commands.add_parser("design", help=about, description=about)
    parser.set_defaults(run=run)
    add = parser.add_argument
    add("--inputs", type=Path, required=True, metavar="TOML", help="the inputs' laws")
    add("--runs", type=int, metavar="N", help="how many; of a grid, the N best for --degree")
    grid = parser.add_mutually_exclusive_group().add_argument
    grid("--tensor", type=int, metavar="N", help="a grid of N nodes an input")
    grid("--sparse", type=int, metavar="LEVEL", help="a sparse grid")
    add("--rule", choices=quadrature.RULES, help="default: gauss for --tensor, leja for --sparse")
    add("--degree", type=int, help="keep the nodes of the grid that suit this total degree")
    add("--seed", type=int, default=0)
    add("--output", action="append", default=[], metavar="NAME", help="add an empty column")
    add("--out", type=Path, metavar="FILE", help="CSV or xlsx (default: standard output)")
    add("--force", action="store_true", help="replace that file if it exists")


def run(options: argparse.Namespace) -> None:
    refuse_existing([options.out], options.force)
    inputs = read_inputs(options.inputs)
    points, weights = _design(inputs, options)
    frame = inputs._frame(points)
    columns = [] if weights is None else [("quadrature_weight", weights)]
    for name, values in [
        *columns,
        *((output, np.full(len(points), np.nan)) for output in options.output),
    ]:
        if name in frame:
            raise ValueError(f"two columns would be named {name!r}")
        frame[name] = values
    write_table(frame, options.out)


def _design(inputs: Inputs, options: argparse.Namespace) -> tuple[Array, Array | None]:
    if options.tensor is not None:
        grid = quadrature.tensor(inputs, options.tensor, options.rule or "gauss")
    elif options.sparse is not None:
        grid = quadrature.sparse(inputs, options.sparse, options.rule or "leja")
    elif options.runs is None or options.rule or options.degree is not None:
        raise ValueError("give --runs alone for a sample, or --tensor or --sparse for a grid")
    else:
        return inputs.sample(options.runs, options.seed), None
    if options.degree is not None:
        return grid.subsample(options.runs, degree=options.degree), None
    if options.runs is not None:
        raise ValueError("to keep --runs of a grid, give the --degree that they should suit")
    return grid
