"""`bayeschaos suggest`: from a table of runs to the next ones."""

import argparse
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from bayeschaos import Inputs, RowError
from bayeschaos.cli import from_tables
from bayeschaos.cli.goal_names import GOALS, add_limits, goal_of
from bayeschaos.cli.outfiles import refuse_existing, write_table
from bayeschaos.cli.progress import progress_bar

if TYPE_CHECKING:
    from bayeschaos._io.tables import Table


def add_to(commands: Any) -> None:
    about = "Fit a table of runs, and write the runs to do next."
    parser = commands.add_parser("suggest", help=about, description=about)
    parser.set_defaults(run=run)
    from_tables.add_arguments(parser)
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


def _points(path: Path, inputs: Inputs, others: list[str], decimal: str | None) -> "Table":
    from bayeschaos._io.tables import read_table
    from bayeschaos.cli.levels import say_skipped

    names = [*inputs, *others]
    table = read_table(
        path,
        names,
        defaults=inputs._fixed,
        units=inputs.units,
        decimal=decimal,
        may_be_empty=True,
        categories=inputs._categories,
    )
    say_skipped(table, path)
    try:
        inputs._core.check(table.values[:, : len(inputs)])
    except RowError as error:
        raise ValueError(f"{path}: row {table.rows[error.row]}: {error.cause}") from None
    return table


def run(options: argparse.Namespace) -> None:
    import pandas as pd  # slow to import, and --help needs none of it

    refuse_existing([options.out], options.force, [*options.runs, options.inputs])
    if options.cost_column and not options.candidates:
        raise ValueError("--cost-column is a column of --candidates")
    goal = goal_of(options.goal, options.threshold, options.average_over, options.limit)
    posterior, _ = from_tables.fitted(options)
    inputs = posterior.inputs
    extra = [options.cost_column] if options.cost_column else []
    given: dict[str, Any] = {"seed": options.seed}
    if options.pending:
        given["pending"] = _points(options.pending, inputs, [], options.decimal).values
    cost = None
    if options.candidates:
        candidates = _points(options.candidates, inputs, extra, options.decimal)
        given["candidates"] = candidates.values[:, : len(inputs)]
        cost = candidates.values[:, -1] if extra else None
    columns: dict[str, Any] = dict.fromkeys(posterior.outputs, np.nan)
    if options.positions:  # a curve has no column in a table of runs
        curves = {each.name for each in posterior._layout.series}
        columns = {name: np.nan for name in posterior._layout.entries() if name not in curves}
    if options.costs:
        x, levels = posterior.suggest_levels(options.count, options.costs, goal, **given)
        columns["level"] = levels + 1
    else:
        with progress_bar("choosing") as progress:
            x = posterior.suggest(options.count, goal, cost=cost, progress=progress, **given)
    if options.candidates:
        places = [
            (given["candidates"] == point).all(axis=1).argmax() for point in inputs._points(x)[0]
        ]
        columns["candidate_row"] = [candidates.rows[place] for place in places]
    frame = inputs._frame(x)
    write_table(pd.concat([frame, pd.DataFrame(columns, frame.index)], axis=1), options.out)
