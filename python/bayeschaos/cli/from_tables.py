"""The options that the analysing commands share, and their fit or saved model."""

import argparse
import warnings
from collections.abc import Callable
from pathlib import Path
from typing import Any

from bayeschaos import FailedRunsWarning, Posterior, RowError, fit, load, read_inputs
from bayeschaos._progress import Bar
from bayeschaos._report.findings import bad_run_notes

_SIGNATURE = b"\x89BCHS"
_FOR_A_FIT = "curves", "noise", "noise_column", "no_gradients", "degree"


def add_command(
    commands: Any, name: str, about: str, run: Callable[[argparse.Namespace], None]
) -> Any:
    """Its parser, which has the shared options."""
    parser = commands.add_parser(name, help=about, description=about)
    parser.set_defaults(run=run)
    add = parser.add_argument
    add(
        "runs",
        type=Path,
        nargs="+",
        metavar="RUNS",
        help="a saved model, or a CSV or xlsx table with one run a row; several tables are "
        "fidelities, cheapest first",
    )
    add(
        "--inputs",
        type=Path,
        metavar="TOML",
        help="the inputs' laws; for a saved model, other laws",
    )
    add(
        "--output",
        action="append",
        default=[],
        metavar="NAME",
        help="an output's column; may repeat, and may be a pattern such as 'cell*'",
    )
    add(
        "--positions",
        metavar="NAME",
        help="the column with a curve's positions, such as time; RUNS then has a row for each",
    )
    add(
        "--curves",
        action="append",
        metavar="FILE",
        help="or the curves are in this table, by its column 'run', or in files like out/{run}.csv",
    )
    noise = parser.add_mutually_exclusive_group().add_argument
    noise(
        "--noise",
        type=_noise,
        metavar="STD",
        help="the runs' error, 'learn', or 'random' if their scatter is part of the output",
    )
    noise("--noise-column", metavar="NAME", help="the column with each run's standard deviation")
    add("--no-gradients", action="store_true", help="ignore columns such as dOUTPUT/dINPUT")
    add("--degree", type=int, help="fix the total degree (default: it follows the evidence)")
    add("--seed", type=int, default=0)
    add("--threads", type=int, help="default: every core")
    add("--decimal", choices=".,", metavar="MARK", help="'.' or ',', if the table does not show it")
    add("--sheet", metavar="NAME", help="if several sheets of a workbook hold runs")
    return parser


def _noise(text: str) -> float | str:
    return text if text == "random" else std_or_learn(text)


def std_or_learn(text: str) -> float | str:
    try:
        return text if text == "learn" else float(text)
    except ValueError:
        raise argparse.ArgumentTypeError(f"{text!r} is neither a number nor 'learn'") from None


def _is_model(path: Path) -> bool:
    if not path.is_file():  # a pipe can be read only once
        path.stat()
        return False
    with path.open("rb") as file:
        return file.read(len(_SIGNATURE)) == _SIGNATURE


def _loaded(options: argparse.Namespace) -> Posterior:
    if len(options.runs) > 1:
        raise ValueError("a saved model is given alone, without tables or other models")
    for name in _FOR_A_FIT:
        if (value := getattr(options, name)) is not None and value is not False:
            raise ValueError(
                f"--{name.replace('_', '-')} is for a table; a saved model is fitted already"
            )
    posterior = load(options.runs[0], threads=options.threads)
    if options.inputs:
        posterior = posterior.under(read_inputs(options.inputs))
    if not options.output or options.output == posterior._layout.entries():
        return posterior
    if len(options.output) > 1:
        raise ValueError("of a saved model, name one --output, or none for all of them")
    return posterior[options.output[0]]


def fitted(options: argparse.Namespace, summed_up: bool = False) -> tuple[Posterior, list[int]]:
    """The fit, and the row of each of its runs in the last table, or its place in a saved model.

    Bad runs are named on standard error, unless that table is to be `summed_up`.
    """
    if any(map(_is_model, options.runs)):
        loaded = _loaded(options)
        return loaded, list(range(len(loaded.y)))
    if not (options.inputs and options.output):
        raise ValueError(
            f"{options.runs[-1]} is not a saved model; a table of runs needs --inputs and --output"
        )
    # pandas is slow to import, and --help needs none.
    from bayeschaos.cli.levels import read_levels, say

    levels = read_levels(options, read_inputs(options.inputs))
    posterior = None
    for level in levels:
        label = "fitting" if len(levels) == 1 else f"fitting {level.path.name}"
        with warnings.catch_warnings(), Bar(label) as progress:
            # The summary names failed runs by the table's own row numbers.
            warnings.simplefilter("ignore", FailedRunsWarning)
            try:
                posterior = fit(
                    level.inputs,
                    level.x,
                    level.y,
                    noise=level.noise,
                    degree=options.degree if level is levels[-1] else None,
                    prior=posterior,
                    gradients=level.gradients,
                    seed=options.seed,
                    threads=options.threads,
                    progress=progress,
                )
            except RowError as error:
                raise ValueError(
                    f"{level.path}: row {level.rows[error.row]}: {error.cause}"
                ) from None
            except ValueError as error:
                raise ValueError(f"{level.path}: {error}") from None
        if not (summed_up and level is levels[-1]):
            for note in bad_run_notes(posterior, level.rows):
                say(f"{level.path}: {note}")
    assert posterior is not None
    return posterior, levels[-1].rows
