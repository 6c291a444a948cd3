"""`bayeschaos run` and `bayeschaos minimize`: a whole study, from a TOML file."""

import argparse
import sys
from dataclasses import asdict
from pathlib import Path
from typing import Any

from bayeschaos._report.answers import answer_to
from bayeschaos._report.findings import findings
from bayeschaos._report.summary import render
from bayeschaos.cli.outfiles import refuse_existing, write_table
from bayeschaos.cli.report_json import to_json
from bayeschaos.cli.study_file import run_file


def add_to(commands: Any) -> None:
    for name, goal, about in (
        ("run", None, "Run a simulator where it teaches most. The same command resumes."),
        ("minimize", "minimum", "The same, to find where the output is least."),
    ):
        parser = commands.add_parser(name, help=about, description=about)
        parser.set_defaults(run=run, goal=goal)
        add = parser.add_argument
        add("study", type=Path, metavar="STUDY", help="a TOML file")
        if goal:
            add("--maximize", dest="goal", action="store_const", const="maximum", default=goal)
        add("--threads", type=int, help="for fitting; default: every core")
        add("--retry", action="store_true", help="do the failed runs again, as after an outage")
        add(
            "--accept-change",
            action="store_true",
            help="resume although the simulator has changed, and keep its earlier runs",
        )
        add("--json", action="store_true", help="print JSON instead of the summary")
        add("--report", type=Path, metavar="FILE", help="also write an HTML page for colleagues")
        add("--table", type=Path, metavar="FILE", help="also write the runs as CSV or xlsx")
        add("--save", type=Path, metavar="FILE", help="also save the model")
        add("--force", action="store_true", help="replace those files if they exist")


def run(options: argparse.Namespace) -> None:
    written = [path for path in (options.table, options.save, options.report) if path]
    refuse_existing(written, options.force, [options.study])
    done = run_file(
        options.study,
        options.goal,
        written,
        threads=options.threads,
        retry=options.retry,
        accept_change=options.accept_change,
    )
    runs, posterior, progress = done.study.runs, done.study.posterior, done.study._progress
    assert progress is not None
    for failed in (each for each in runs if each.failure):
        print(f"bayeschaos: {failed.failure_report()}", file=sys.stderr)
    if progress.width_asked and progress.reason == "budget":
        print(
            "bayeschaos: the budget is spent, and the interval is still wider than asked",
            file=sys.stderr,
        )
    if options.save:
        posterior.save(options.save)
    if options.table:
        write_table(done.study.to_frame(), options.table)
    rows, every = [each.id for each in runs], bool(options.json or options.report)
    found = findings(posterior, rows, None if options.json else 1000, every_quantile=every)
    answer = answer_to(done.goal, posterior, done.output)
    story = done.study._story()
    if options.report:
        from bayeschaos._report.page import write_report  # which only a report needs

        write_report(posterior, options.report, found, [answer], story=story)
    if options.json:
        crash = {"crash_value": done.study.crash_value}
        print(to_json(found, answer.document | {"study": asdict(progress) | crash}))
    else:
        print(answer.after(render(found)), story, sep="\n\n")
