"""`bayeschaos suggest`: from a table of runs to the next ones."""

import argparse
from pathlib import Path
from typing import Any

import numpy as np

from bayeschaos._progress import Bar
from bayeschaos.cli import from_tables
from bayeschaos.cli.goal_names import GOALS, add_limits, goal_of
from bayeschaos.cli.outfiles import refuse_existing, write_table


def add_to(commands: Any) -> None:
    about = "Write the runs to do next, from a table of runs or a saved model."
    parser = from_tables.add_command(commands, "suggest", about, run)
    add = parser.add_argument
    add("-n", "--count", type=int, default=1, help="how many runs (default: 1)")
    add("--goal", choices=GOALS, help="default: surrogate, or failure if there are limits")
    add_limits(parser)
    add("--threshold", type=float, help="of the goal exceedance")
    add("--average-over", action="append", default=[], metavar="INPUT", help="for an optimum")
    add("--pending", type=Path, metavar="TABLE", help="runs that are under way")
    add("--candidates", type=Path, metavar="TABLE", help="choose among these rows")
    cost = parser.add_mutually_exclusive_group().add_argument
    cost("--cost-column", metavar="NAME", help="each candidate's cost")
    cost(
        "--costs", type=float, nargs="+", metavar="COST", help="of a run of each table's simulator"
    )
    add("--out", type=Path, metavar="FILE", help="CSV or xlsx (default: standard output)")
    add("--force", action="store_true", help="replace that file if it exists")


def run(options: argparse.Namespace) -> None:
    import pandas as pd  # slow to import, and --help needs none of it

    from bayeschaos.cli.points import read_points

    refuse_existing([options.out], options.force, [*options.runs, options.inputs])
    if options.cost_column and not options.candidates:
        raise ValueError("--cost-column is a column of --candidates")
    goal = goal_of(options.goal, options.threshold, options.average_over, options.limit)
    posterior, _ = from_tables.fitted(options)
    inputs = posterior.inputs
    extra = [options.cost_column] if options.cost_column else []
    given: dict[str, Any] = {"seed": options.seed}
    if options.pending:
        given["pending"] = read_points(options.pending, inputs, [], options.decimal).values
    cost = None
    if options.candidates:
        candidates = read_points(options.candidates, inputs, extra, options.decimal)
        given["candidates"] = candidates.values[:, : len(inputs)]
        cost = candidates.values[:, -1] if extra else None
    columns: dict[str, Any] = dict.fromkeys(posterior.outputs, np.nan)
    series = posterior._layout.series
    curves = {each.name for each in series if posterior.outputs[each.first] == f"{each.name}[0]"}
    if curves:  # which have no column in a table of runs
        columns = {name: np.nan for name in posterior._layout.entries() if name not in curves}
    if options.costs:
        x, levels = posterior.suggest_levels(options.count, options.costs, goal, **given)
        columns["level"] = levels + 1
    else:
        with Bar("choosing") as progress:
            x = posterior.suggest(options.count, goal, cost=cost, progress=progress, **given)
    if options.candidates:
        places = [
            (given["candidates"] == point).all(axis=1).argmax() for point in inputs._points(x)[0]
        ]
        columns["candidate_row"] = [candidates.rows[place] for place in places]
    frame = inputs._frame(x)
    write_table(pd.concat([frame, pd.DataFrame(columns, frame.index)], axis=1), options.out)
