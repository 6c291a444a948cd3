"""`bayeschaos analyze`: from a table of runs to the summary."""

import argparse
import re
import sys
import warnings
from collections import Counter
from pathlib import Path
from typing import Any

from bayeschaos import FailedRunsWarning, RowError, fit, read_inputs
from bayeschaos._names import listed
from bayeschaos.cli.outfiles import refuse_existing, write_table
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
    add("--save", type=Path, metavar="FILE", help="also save the model")
    add("--coefficients", type=Path, metavar="FILE", help="also write its terms as CSV or xlsx")
    add("--force", action="store_true", help="replace those files if they exist")


def _noise(text: str) -> float | str:
    try:
        return text if text == "learn" else float(text)
    except ValueError:
        raise argparse.ArgumentTypeError(f"{text!r} is neither a number nor 'learn'") from None


def run(options: argparse.Namespace) -> None:
    from bayeschaos.tables import read_table  # pandas is slow to import, and --help needs none

    refuse_existing([options.save, options.coefficients], options.force)
    inputs = read_inputs(options.inputs)
    given = [*inputs, *([options.noise_column] if options.noise_column else [])]
    names = given + list(dict.fromkeys(options.output))
    if twice := [name for name, count in Counter(names).items() if count > 1]:
        raise ValueError(f"{twice[0]!r} can be only one of an input, an output and the noise")
    if re.search(r"[*?]", options.noise_column or ""):
        raise ValueError("--noise-column takes the name of one column, not a pattern")
    table = read_table(
        options.runs, names, defaults=inputs._fixed, decimal=options.decimal, sheet=options.sheet
    )
    if len(table.names) == len(given):
        raise ValueError(f"--output {options.output[0]!r} matches only inputs")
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
                noise=table.values[:, len(inputs)] if options.noise_column else options.noise,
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
    if options.save:
        posterior.save(options.save)
    if options.coefficients:
        write_table(posterior.coefficients(), options.coefficients)
    print(to_json(found) if options.json else render(found))
