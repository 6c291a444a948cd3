"""Starting a run's program, and ending it with all that it has started."""

import os
import subprocess
import time
from collections.abc import Mapping, Sequence
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import TYPE_CHECKING

from bayeschaos.running.folder import STDERR, STDOUT

if TYPE_CHECKING:
    import psutil

# Every descendant inherits this variable, even one that has left its parent and its session.
_MARK = "BAYESCHAOS_RUN"


def start(
    arguments: Sequence[str], folder: Path, variables: Mapping[str, str]
) -> subprocess.Popen[bytes]:
    with ExitStack() as stack:
        out, err = (stack.enter_context((folder / name).open("wb")) for name in (STDOUT, STDERR))
        group = None
        if os.name == "posix":
            # In a group apart from ours, a script's `kill 0` spares us. A shell that does nothing
            # founds the group, because its leader could not call setsid.
            founder = subprocess.Popen(["/bin/sh"], stdin=subprocess.PIPE, process_group=0)
            group = stack.enter_context(founder).pid
        return subprocess.Popen(
            arguments,
            cwd=folder,
            env={**os.environ, **variables, "PWD": str(folder), _MARK: str(folder)},
            stdin=subprocess.DEVNULL,
            stdout=out,
            stderr=err,
            process_group=group,
        )


def end_all(folder: Path, own: bool = False) -> None:
    """Ends the run's processes. `own` says that this process has started them, and no others.

    Politely first, so that a launcher can end its processes on other machines.
    """
    import psutil  # slow to import, and most runs end by themselves

    found: set[psutil.Process] = set()
    for attempt in range(5):
        found = {each for each in found | _processes_of(folder, own) if _is_alive(each)}
        # Parents first, or a script would go on to its next step.
        for process in sorted(found, key=lambda each: (each.create_time(), each.pid)):
            with suppress(psutil.Error):
                process.kill() if attempt else process.terminate()
        for _ in range(60):
            if not any(map(_is_alive, found)):
                break
            time.sleep(0.05)
        if not found:
            return


def _is_alive(process: "psutil.Process") -> bool:
    import psutil

    with suppress(psutil.Error):
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    return False


def _processes_of(folder: Path, own: bool) -> set["psutil.Process"]:
    import psutil

    found = {psutil.Process()} if own else set()
    for process in psutil.process_iter():
        with suppress(psutil.Error, OSError):
            in_session = own and os.name == "posix" and os.getsid(process.pid) == os.getpid()
            if in_session or process.environ().get(_MARK) == str(folder):
                found.add(process)
    for process in list(found):
        with suppress(psutil.Error):
            found.update(process.children(recursive=True))
    return found - {psutil.Process()}
