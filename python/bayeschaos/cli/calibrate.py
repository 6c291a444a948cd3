"""`bayeschaos calibrate`: from a table of runs and one of measurements to the inputs."""

import argparse
import json
from dataclasses import asdict
from pathlib import Path
from typing import Any

from bayeschaos import Categorical, calibrate
from bayeschaos._progress import Bar
from bayeschaos._report.findings import findings
from bayeschaos._text import quantities
from bayeschaos.choices import category_chances
from bayeschaos.cli import from_tables
from bayeschaos.cli.outfiles import refuse_existing, write_table


def add_to(commands: Any) -> None:
    about = "Find the inputs that could have given some measurements."
    parser = from_tables.add_command(commands, "calibrate", about, run)
    add = parser.add_argument
    add(
        "--measured",
        type=Path,
        required=True,
        metavar="TABLE",
        help="a column an output, and a row a repeat",
    )
    spread: dict[str, Any] = {"type": from_tables.std_or_learn, "nargs": "+", "metavar": "STD"}
    add(
        "--measurement-noise",
        default=["learn"],
        help="one, one an output, or 'learn' (default)",
        **spread,
    )
    add("--discrepancy", help="the same for the simulator's own error (default: none)", **spread)
    add("--samples", type=int, default=4000)
    add("--json", action="store_true", help="print JSON instead of the summary")
    add("--out", type=Path, metavar="FILE", help="also write the samples as CSV or xlsx")
    add("--report", type=Path, metavar="FILE", help="also write an HTML page for colleagues")
    add("--force", action="store_true", help="replace those files if they exist")


def _one_or_each(given: list[Any] | None) -> Any:
    return given[0] if given and len(given) == 1 else given


def run(options: argparse.Namespace) -> None:
    # pandas is slow to import, and --help needs none.
    from bayeschaos._io.tables import read_table
    from bayeschaos.cli.curve_tables import curves_of
    from bayeschaos.cli.levels import say_skipped

    refuse_existing(
        [options.out, options.report],
        options.force,
        [*options.runs, options.measured, options.inputs],
    )
    options.measured.stat()  # a missing file should not wait for the fit
    posterior, numbers = from_tables.fitted(options)
    if options.positions and len(posterior._layout.entries()) > 1:
        raise ValueError("with --positions, the measurements are of one curve; give one --output")
    names = (
        [options.positions, *posterior._layout.entries()]
        if options.positions
        else posterior.outputs
    )
    table = read_table(options.measured, names, decimal=options.decimal)
    say_skipped(table, options.measured)
    measured: Any = table.values
    if options.positions:
        rows = table.values[table.values[:, 0].argsort(kind="stable")]
        measured = curves_of([rows], ["y"], [str(options.measured)], numbers=False)["y"]
    with Bar("calibrating") as progress:
        found = calibrate(
            posterior,
            measured,
            noise=_one_or_each(options.measurement_noise),
            discrepancy=_one_or_each(options.discrepancy),
            samples=options.samples,
            seed=options.seed,
            progress=progress,
        )
    if options.out:
        write_table(found.to_frame(), options.out)
    if options.report:
        from bayeschaos._report.page import write_report  # which only a report needs

        write_report(posterior, options.report, findings(posterior, numbers), calibration=found)
    document = {
        "inputs": {
            name: asdict(x)
            for (name, law), x in zip(posterior.inputs.items(), quantities(found.x), strict=True)
            if not isinstance(law, Categorical)
        },
        "categories": category_chances(posterior.inputs, found._samples),
        "noise": dict(
            zip(found._layout.outputs, map(asdict, quantities(found.noise)), strict=True)
        ),
        **{key: getattr(found, key) for key in ("r_hat", "effective_size", "log_evidence")},
        "notes": found._notes(),
    }
    print(json.dumps(document, indent=2) if options.json else found)
