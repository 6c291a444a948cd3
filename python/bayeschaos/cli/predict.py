"""`bayeschaos predict`: the outputs at a table of points."""

import argparse
from pathlib import Path
from typing import Any

import numpy as np

from bayeschaos.cli import from_tables
from bayeschaos.cli.outfiles import refuse_existing, write_table


def add_to(commands: Any) -> None:
    about = "Predict the outputs at some points, from a table of runs or a saved model."
    parser = from_tables.add_command(commands, "predict", about, run)
    add = parser.add_argument
    add("points", type=Path, metavar="POINTS", help="a CSV or xlsx table with a column an input")
    add("--level", type=float, default=0.95, help="of the intervals (default: 0.95)")
    add("--out", type=Path, metavar="FILE", help="CSV or xlsx (default: standard output)")
    add("--force", action="store_true", help="replace that file if it exists")


def run(options: argparse.Namespace) -> None:
    import pandas as pd  # slow to import, and --help needs none of it

    from bayeschaos.cli.points import read_points

    refuse_existing([options.out], options.force, [*options.runs, options.points, options.inputs])
    options.points.stat()  # a missing file should not wait for the fit
    posterior, _ = from_tables.fitted(options)
    x = read_points(options.points, posterior.inputs, [], options.decimal).values
    found = posterior.predict(x)
    names = [name + end for name in posterior.outputs for end in ("", "_std", "_low", "_high")]
    numbers = np.stack([found.value, found.std, *found.interval(options.level)], axis=-1)
    results = pd.DataFrame(numbers.reshape(len(x), len(names)), columns=names)
    frame = pd.concat([posterior.inputs._frame(x), results], axis=1)
    if len(twice := frame.columns[frame.columns.duplicated()]):
        raise ValueError(f"two columns would be named {twice[0]!r}; take one --output at a time")
    write_table(frame, options.out)
