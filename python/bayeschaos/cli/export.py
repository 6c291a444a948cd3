"""`bayeschaos export`: a model as one C file."""

import argparse
from pathlib import Path
from typing import Any

from bayeschaos.cli import from_tables
from bayeschaos.cli.outfiles import refuse_existing


def add_to(commands: Any) -> None:
    about = "Write a saved model, or the fit of a table of runs, as one C99 file."
    parser = from_tables.add_command(commands, "export", about, run)
    add = parser.add_argument
    add("file", type=Path, metavar="FILE", help="such as wing.c, which names the functions too")
    add("--force", action="store_true", help="replace that file if it exists")


def run(options: argparse.Namespace) -> None:
    from bayeschaos._export.c_file import function_name  # which only an export needs

    name = function_name(options.file)
    refuse_existing([options.file], options.force, [*options.runs, options.inputs])
    from_tables.fitted(options)[0].export(options.file)
    print(f"{options.file} has the functions {name}, {name}_gradient and {name}_std.")
