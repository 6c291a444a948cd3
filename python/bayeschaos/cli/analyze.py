"""`bayeschaos analyze`: from a table of runs to the summary."""

import argparse
from pathlib import Path
from typing import Any

from bayeschaos._report.findings import findings
from bayeschaos._report.page import write_report
from bayeschaos._report.summary import render
from bayeschaos.cli import from_tables
from bayeschaos.cli.answers import answer_to
from bayeschaos.cli.goal_names import add_limits
from bayeschaos.cli.outfiles import refuse_existing, write_table
from bayeschaos.cli.report_json import to_json


def add_to(commands: Any) -> None:
    about = "Fit a table of runs, and print the mean, variance and Sobol' indices with intervals."
    parser = commands.add_parser("analyze", help=about, description=about)
    parser.set_defaults(run=run)
    from_tables.add_arguments(parser)
    add_limits(parser)
    add = parser.add_argument
    add("--json", action="store_true", help="print JSON instead of the summary")
    add("--report", type=Path, metavar="FILE", help="also write an HTML page for colleagues")
    add("--save", type=Path, metavar="FILE", help="also save the model")
    add("--coefficients", type=Path, metavar="FILE", help="also write its terms as CSV or xlsx")
    add("--force", action="store_true", help="replace those files if they exist")


def run(options: argparse.Namespace) -> None:
    refuse_existing(
        [options.save, options.coefficients, options.report],
        options.force,
        [*options.runs, options.inputs],
    )
    posterior, rows = from_tables.fitted(options, summed_up=True)
    if options.save:  # first, so that nothing that follows can lose the fit
        posterior.save(options.save)
    found = findings(posterior, rows, None if options.json else 1000)
    if options.coefficients:
        write_table(posterior.coefficients(), options.coefficients)
    goal = options.limit or "surrogate"
    answer = answer_to(goal, posterior, None)
    if options.report:
        write_report(posterior, options.report, found, answer.rows, goal, notes=answer.notes)
    print(to_json(found, answer.document) if options.json else answer.after(render(found)))
