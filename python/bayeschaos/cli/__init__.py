"""The `bayeschaos` command."""

import argparse
import os
import sys
from collections.abc import Sequence

from bayeschaos import NumericalError, __version__
from bayeschaos.cli import analyze, calibrate, design, export, predict, run, serve, status, suggest


def main(arguments: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(
        prog="bayeschaos",
        description="Statistics with error bars from a few dozen simulator runs.",
    )
    parser.add_argument("--version", action="version", version=f"bayeschaos {__version__}")
    commands = parser.add_subparsers(title="commands", required=True, metavar="COMMAND")
    for command in design, analyze, predict, suggest, calibrate, export, serve, run, status:
        command.add_to(commands)
    options = parser.parse_args(arguments)
    try:
        options.run(options)
        sys.stdout.flush()
    except KeyboardInterrupt:
        print("bayeschaos: interrupted", file=sys.stderr)
        return 130
    except BrokenPipeError:
        # The reader, such as `head`, has all that it wants. Python would flush again at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
    except OSError as error:
        return _fail(error, f"{error.filename}: {error.strerror}" if error.filename else None)
    except (ValueError, NumericalError) as error:
        return _fail(error)
    return 0


def _fail(error: Exception, message: str | None = None) -> int:
    lines = [f"bayeschaos: error: {message or error}", *getattr(error, "__notes__", ())]
    print(*lines, sep="\n", file=sys.stderr)
    return 1
