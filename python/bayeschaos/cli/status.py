"""`bayeschaos status`: how a study stands, while it runs or after it has stopped."""

import argparse
import json
import math
from dataclasses import asdict
from datetime import timedelta
from pathlib import Path
from typing import Any

from bayeschaos._text import printable
from bayeschaos.cli.study_file import store_of
from bayeschaos.running.status import Status, status_of
from bayeschaos.running.values import Trace

_MOST_SHOWN = 5


def add_to(commands: Any) -> None:
    about = "Show how a study stands, without disturbing it."
    parser = commands.add_parser("status", help=about, description=about)
    parser.set_defaults(run=run)
    add = parser.add_argument
    add("study", type=Path, metavar="STUDY", help="its TOML file, or its SQLite store")
    add("--json", action="store_true", help="print JSON instead")


def run(options: argparse.Namespace) -> None:
    store = options.study
    if store.suffix.lower() == ".toml" and not (store := store_of(store)).exists():
        raise ValueError(f"the study has not started: there is no {store}")
    status = status_of(store)
    print(json.dumps(_document(status), indent=2) if options.json else "\n".join(_lines(status)))


def _counts(status: Status) -> dict[str, int]:
    states = [each.state for each in status.runs]
    return {
        "done": states.count("done"),
        "failed": states.count("failed"),
        "under_way": len(status.under_way),
        "ended_but_not_read": status.to_take_up,
        "waiting": states.count("pending") - len(status.under_way) - status.to_take_up,
    }


def _document(status: Status) -> dict[str, Any]:
    return {
        "running": status.running,
        "study": asdict(status.progress) if status.progress else None,
        "runs": _counts(status),
        "under_way": [asdict(each) for each in status.under_way],
        "failures": [{"run": r.id, "failure": r.failure} for r in status.runs if r.failure],
    }


def _lines(status: Status) -> list[str]:
    counts = _counts(status)
    if status.progress:
        heading = status.progress.describe(counts["done"] + counts["failed"])
    else:
        heading = f"The study is {'' if status.running else 'not '}running; its goal is not stored."
    shown = {key: count for key, count in counts.items() if count or key in ("done", "failed")}
    lines = [*map(printable, heading.split("\n")), ""]
    lines.append("Runs: " + ", ".join(f"{n} {key}" for key, n in shown.items()).replace("_", " "))
    done = [each for each in status.runs if each.state == "done"]
    if seconds := sorted(each.seconds for each in done if each.seconds is not None):
        lines.append(f"  a run typically takes {_duration(seconds[len(seconds) // 2])}")
    for k, name in enumerate(status.outputs[:_MOST_SHOWN]):
        found = (y.values if isinstance(y := each.y[k], Trace) else [y] for each in done)
        if values := [value for own in found for value in own if not math.isnan(value)]:
            lines.append(
                f"  {printable(name)} has been from {min(values):.6g} to {max(values):.6g}"
            )
    for each in status.under_way:
        place = printable(each.folder)
        lines.append(
            f"  run {each.run} has been under way for {_duration(each.seconds)} in {place}"
        )
    if failed := [each for each in status.runs if each.failure]:
        lines += ["", "The latest failures", *(r.failure_report() for r in failed[-_MOST_SHOWN:])]
    return lines


def _duration(seconds: float) -> str:
    return f"{seconds:.2g} s" if seconds < 60 else str(timedelta(seconds=round(seconds)))
