"""One run, in a process of its own: `python supervisor.py FOLDER LOCK_DESCRIPTOR`.

It outlives a study that is killed, and leaves the result in the run's folder, where the study finds
it when it resumes. It is run as a script, and imports only the standard library.
"""

import fcntl
import json
import os
import signal
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

JOB, ENDED, STOP, LOCK = ".job.json", ".ended.json", ".stop", ".lock"
STDOUT, STDERR = "stdout.txt", "stderr.txt"


def write_json(path: Path, document: Any) -> None:
    """In one step, and flushed to disk."""
    draft = path.with_name(f"{path.name}.{os.getpid()}")
    with draft.open("w", encoding="utf-8") as file:
        json.dump(document, file)
        file.flush()
        os.fsync(file.fileno())
    draft.replace(path)


@contextmanager
def locked(folder: Path) -> Iterator[int]:
    """Waits for any earlier attempt at the run. A child that has the descriptor holds it on."""
    with (folder / LOCK).open("a") as file:
        fcntl.flock(file, fcntl.LOCK_EX)
        yield file.fileno()


def _wait(child: subprocess.Popen[bytes], folder: Path, limit: float | None) -> str | None:
    """Why it had to be ended, if it had."""
    start = time.monotonic()
    while True:
        with suppress(subprocess.TimeoutExpired):
            child.wait(0.1)
            return None
        if (folder / STOP).exists():
            return STOP
        if limit is not None and time.monotonic() - start > limit:
            return f"it was stopped at the time limit of {limit:g} s"


def _signal_all(child: subprocess.Popen[bytes], number: signal.Signals) -> None:
    """Launchers make process groups of their own, but stay in this session."""
    with suppress(OSError):
        os.killpg(child.pid, number)
    for pid in {int(entry.name) for entry in Path("/proc").glob("[0-9]*")} - {os.getpid()}:
        with suppress(OSError):
            if os.getsid(pid) == os.getpid():
                os.kill(pid, number)


def _end(child: subprocess.Popen[bytes]) -> None:
    """Politely first, so that a launcher can end its processes on other machines."""
    _signal_all(child, signal.SIGTERM)
    with suppress(subprocess.TimeoutExpired):
        child.wait(3)
    _signal_all(child, signal.SIGKILL)


def supervise(folder: Path, lock: int) -> None:
    signal.signal(signal.SIGTERM, lambda *_: (folder / STOP).touch())
    job = json.loads((folder / JOB).read_text(encoding="utf-8"))
    start = time.monotonic()
    with (folder / STDOUT).open("wb") as out, (folder / STDERR).open("wb") as err:
        try:
            child = subprocess.Popen(
                job["arguments"],
                cwd=folder,
                stdin=subprocess.DEVNULL,
                stdout=out,
                stderr=err,
                process_group=0,
                pass_fds=[lock],
            )
        except OSError as error:
            write_json(folder / ENDED, {"failure": f"it could not start: {error}", "seconds": 0})
            return
    failure = _wait(child, folder, job["timeout"])
    if failure:
        _end(child)
    status = child.wait()
    if failure == STOP:
        return
    if status and not failure:
        failure = (
            f"it exited with status {status}"
            if status > 0
            else f"it was killed by signal {-status}"
        )
    write_json(folder / ENDED, {"failure": failure, "seconds": time.monotonic() - start})


if __name__ == "__main__":
    supervise(Path(sys.argv[1]), int(sys.argv[2]))
