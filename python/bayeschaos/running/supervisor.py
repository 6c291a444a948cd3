"""One run of a program, watched over by a process of its own.

The supervisor outlives a study that is killed, and leaves the result in the run's folder, where the
study finds it when it resumes.
"""

import errno
import pickle
import shutil
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

from bayeschaos.running import folder as run_folder
from bayeschaos.running import processes
from bayeschaos.running.folder import Ending
from bayeschaos.running.locks import locked

# It starts without the package's __init__, and so without NumPy.
_LAUNCH = """import sys
package = sys.modules["bayeschaos"] = type(sys)("bayeschaos")
package.__path__ = sys.argv[1:2]
from bayeschaos.running.supervisor import main
main()"""

# What queues send at a job's time limit, or to warn of it.
_SIGNALS = [
    getattr(signal, name)
    for name in ("SIGTERM", "SIGINT", "SIGHUP", "SIGQUIT", "SIGUSR1", "SIGUSR2", "SIGXCPU")
    if hasattr(signal, name)
]


class RunLost(Exception):
    """The process that had the run died, and did not say how the run ended."""


@dataclass(frozen=True)
class Job:
    arguments: list[str]
    writes: dict[str, tuple[bytes, int]]
    """Files for the run's folder, with their modes."""
    results: list[str]
    """The files that will be read."""
    copies: dict[str, Path] = field(default_factory=dict)
    variables: dict[str, str] = field(default_factory=dict)
    """For the environment."""


def supervised(job: Job, folder: Path, timeout: float | None) -> None:
    """Returns once the folder records the run's ending, or the run has been interrupted."""
    done = subprocess.run(
        [sys.executable, "-P", "-c", _LAUNCH, Path(__file__).parents[1]],
        input=pickle.dumps((job, folder, timeout)),
        stdout=subprocess.DEVNULL,
        stderr=subprocess.PIPE,
        start_new_session=True,  # so that what kills the study does not end the run
    )
    if done.returncode > 0:
        raise OSError(done.stderr.decode(errors="replace").strip())
    if done.returncode and -done.returncode not in _SIGNALS and not run_folder.ending_of(folder):
        processes.end_all(folder)
        raise RunLost("its process was lost")


def main() -> None:
    signals: list[int] = []
    for number in _SIGNALS:
        signal.signal(number, lambda number, _: signals.append(number))
    job, folder, timeout = pickle.load(sys.stdin.buffer)

    def stopped() -> bool:
        return bool(signals) or run_folder.told_to_stop(folder)

    try:
        with locked(folder / run_folder.LOCK, stopped) as held:
            if held and not stopped() and not run_folder.ending_of(folder):
                _prepare(job, folder)
                if ending := _run(job, folder, timeout, stopped):
                    run_folder.record_ending(folder, ending, job.results)
    except OSError as error:
        sys.exit(f"{error.filename or folder}: {error.strerror or error}")


def _prepare(job: Job, folder: Path) -> None:
    if (folder / run_folder.STDOUT).exists():
        processes.end_all(folder)  # an earlier attempt may have outlived its supervisor
    run_folder.clear(folder)
    (folder / run_folder.STARTED).touch()
    for name in [*job.copies, *job.writes]:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
    for name in job.copies.keys() - job.results - job.writes.keys():
        if job.copies[name].is_dir():
            (folder / name).mkdir(exist_ok=True)
        else:
            shutil.copy(job.copies[name], folder / name)
    for name, (content, mode) in job.writes.items():
        (folder / name).write_bytes(content)
        (folder / name).chmod(mode | 0o200)


def _run(
    job: Job, folder: Path, timeout: float | None, stopped: Callable[[], bool]
) -> Ending | None:
    """None if it was interrupted, whatever the program then said."""
    start = time.monotonic()
    try:
        child = processes.start(job.arguments, folder, job.variables)
    except OSError as error:
        if error.errno in (errno.ENOSPC, errno.EDQUOT):
            raise
        return Ending(f"it could not start: {error}", 0)
    waiter = threading.Thread(target=child.wait)
    waiter.start()
    try:
        while waiter.is_alive():
            if stopped():
                return None
            if timeout is not None and (seconds := time.monotonic() - start) > timeout:
                return Ending(f"it was stopped at the time limit of {timeout:g} s", seconds)
            if run_folder.nearly_full(folder):
                run_folder.check_room(folder)
            waiter.join(0.1)
        status, seconds = child.returncode, time.monotonic() - start
        # A shell reports a signal as a status above 128.
        time.sleep(run_folder.settling_time(seconds, 0.05) + (0 if 0 <= status <= 128 else 1))
    finally:
        if waiter.is_alive() or stopped():
            processes.end_all(folder, own=True)
    if stopped():
        return None
    if status < 0:
        return Ending(f"it was killed by signal {-status}", seconds)
    return Ending(f"it exited with status {status}" if status else None, seconds, status)
