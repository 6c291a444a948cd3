"""`bayeschaos serve`: a model for other programs, over UM-Bridge."""

import argparse
from typing import Any

from bayeschaos.cli import from_tables


def add_to(commands: Any) -> None:
    about = "Offer a saved model, or the fit of a table of runs, over UM-Bridge."
    parser = from_tables.add_command(commands, "serve", about, run)
    add = parser.add_argument
    add("--host", default="127.0.0.1", help="to listen on (default: only this computer's own)")
    add("--port", type=int, default=4242, help="default: 4242; 0 takes any that is free")
    add("--name", default="forward", help="by which clients ask for the model (default: forward)")


def run(options: argparse.Namespace) -> None:
    from bayeschaos._export.server import Server  # which only this command needs

    if not (options.host and 0 <= options.port < 65536):
        raise ValueError("give a host such as 127.0.0.1, and a port from 0 to 65535")
    posterior, _ = from_tables.fitted(options)
    with Server(posterior, options.name, options.host, options.port) as server:
        warning = "" if server.local else " Anyone who can reach that address can use it."
        print(f"Serving {options.name!r} at {server.url} until Ctrl-C.{warning}", flush=True)
        server.serve_forever()
