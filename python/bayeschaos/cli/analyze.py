"""`bayeschaos analyze`: from a table of runs or a saved model to the summary."""

import argparse
from pathlib import Path
from typing import Any

from bayeschaos._report.answers import answer_to
from bayeschaos._report.findings import LEVELS, findings
from bayeschaos._report.summary import render
from bayeschaos.cli import from_tables
from bayeschaos.cli.goal_names import add_limits
from bayeschaos.cli.outfiles import refuse_existing, write_table
from bayeschaos.cli.report_json import to_json


def add_to(commands: Any) -> None:
    about = "Print the mean, percentiles and Sobol' indices, from a table of runs or a saved model."
    parser = from_tables.add_command(commands, "analyze", about, run)
    add_limits(parser)
    add = parser.add_argument
    add(
        "--quantile",
        type=_level,
        action="append",
        default=[],
        metavar="P",
        help="one more to give, such as 0.99; may repeat",
    )
    add("--json", action="store_true", help="print JSON instead of the summary")
    add("--report", type=Path, metavar="FILE", help="also write an HTML page for colleagues")
    add("--save", type=Path, metavar="FILE", help="also save the model")
    add("--coefficients", type=Path, metavar="FILE", help="also write its terms as CSV or xlsx")
    add("--force", action="store_true", help="replace those files if they exist")


def _level(text: str) -> float:
    try:
        if 1e-12 <= (level := float(text)) <= 1 - 1e-12:
            return level
    except ValueError:
        pass
    raise argparse.ArgumentTypeError(f"{text!r} is not a probability such as 0.99")


def run(options: argparse.Namespace) -> None:
    refuse_existing(
        [options.save, options.coefficients, options.report],
        options.force,
        [*options.runs, options.inputs],
    )
    posterior, rows = from_tables.fitted(options, summed_up=True)
    if options.save:  # first, so that nothing that follows can lose the fit
        posterior.save(options.save)
    levels, every = [*LEVELS, *options.quantile], options.json or options.report or options.quantile
    found = findings(posterior, rows, None if options.json else 1000, levels, bool(every))
    if options.coefficients:
        write_table(posterior.coefficients(), options.coefficients)
    goal = options.limit or "surrogate"
    answer = answer_to(goal, posterior, None)
    if options.report:
        from bayeschaos._report.page import write_report  # which only a report needs

        write_report(posterior, options.report, found, [answer])
    print(to_json(found, answer.document) if options.json else answer.after(render(found)))
