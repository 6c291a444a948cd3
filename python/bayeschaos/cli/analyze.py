"""`bayeschaos analyze`: from a table of runs to the summary."""

import argparse
import sys
import warnings
from pathlib import Path
from typing import Any

from bayeschaos import FailedRunsWarning, RowError, fit, read_inputs
from bayeschaos._names import listed
from bayeschaos.cli.progress import progress_bar
from bayeschaos.cli.report_json import to_json
from bayeschaos.findings import findings
from bayeschaos.summary import render


def add_to(commands: Any) -> None:
    about = "Fit a table of runs, and print the mean, variance and Sobol' indices with intervals."
    parser = commands.add_parser("analyze", help=about, description=about)
    parser.set_defaults(run=run)
    add = parser.add_argument
    add("runs", type=Path, metavar="RUNS", help="a CSV or xlsx table with one run a row")
    add("--inputs", type=Path, required=True, metavar="TOML", help="the inputs' laws")
    add(
        "--output",
        action="append",
        required=True,
        metavar="NAME",
        help="an output's column; may repeat, and may be a pattern such as 'cell*'",
    )
    noise = parser.add_mutually_exclusive_group().add_argument
    noise("--noise", type=_noise, metavar="STD", help="the runs' scatter, or 'learn'")
    noise("--noise-column", metavar="NAME", help="the column with each run's standard deviation")
    add("--degree", type=int, help="fix the total degree (default: it follows the evidence)")
    add("--seed", type=int, default=0)
    add("--threads", type=int, help="default: every core")
    add("--decimal", choices=".,", metavar="MARK", help="'.' or ',', if the table does not show it")
    add("--sheet", metavar="NAME", help="if several sheets of a workbook hold runs")
    add("--json", action="store_true", help="print JSON instead of the summary")


def _noise(text: str) -> float | str:
    try:
        return text if text == "learn" else float(text)
    except ValueError:
        raise argparse.ArgumentTypeError(f"{text!r} is neither a number nor 'learn'") from None


def run(options: argparse.Namespace) -> None:
    from bayeschaos.tables import read_table  # pandas is slow to import, and --help needs none

    inputs = read_inputs(options.inputs)
    outputs = list(dict.fromkeys(options.output))
    noise_columns = [options.noise_column] if options.noise_column else []
    if both := [name for name in outputs + noise_columns if name in inputs]:
        raise ValueError(f"{both[0]!r} is an input in {options.inputs}, so it cannot be an output")
    given = [*inputs, *noise_columns]
    table = read_table(options.runs, given + outputs, decimal=options.decimal, sheet=options.sheet)
    if table.skipped:
        print(f"bayeschaos: skipped rows of text: {listed(table.skipped)}", file=sys.stderr)
    y = dict(zip(table.names[len(given) :], table.values[:, len(given) :].T, strict=True))
    with warnings.catch_warnings(), progress_bar("fitting") as progress:
        # The summary names failed runs by the table's own row numbers.
        warnings.simplefilter("ignore", FailedRunsWarning)
        try:
            posterior = fit(
                inputs,
                table.values[:, : len(inputs)],
                y,
                noise=table.values[:, len(inputs)] if noise_columns else options.noise,
                degree=options.degree,
                seed=options.seed,
                threads=options.threads,
                progress=progress,
            )
        except RowError as error:
            raise ValueError(
                f"{options.runs}: row {table.rows[error.row]}: {error.cause}"
            ) from None
        found = findings(posterior, table.rows)
    print(to_json(found) if options.json else render(found))
