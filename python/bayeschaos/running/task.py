"""One run, as an executor is given it. Doing it twice gives the first result again."""

import json
import math
import os
import socket
import sys
import time
import traceback
import uuid
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

from bayeschaos._names import listed
from bayeschaos.running import call
from bayeschaos.running import folder as run_folder
from bayeschaos.running.command import Command
from bayeschaos.running.folder import Ending
from bayeschaos.running.locks import locked
from bayeschaos.running.supervisor import RunLost, supervised
from bayeschaos.running.values import Trace, Value, from_json, has_value

_SHORTEST_CURVE = 8
_THREAD_LIMITS = "OMP_NUM_THREADS", "MKL_NUM_THREADS", "OPENBLAS_NUM_THREADS"


@dataclass(frozen=True)
class Outcome:
    values: list[Value] | None
    failure: str | None
    seconds: float


def _this_process() -> tuple[str, int]:
    return socket.gethostname(), os.getpid()


@dataclass(frozen=True)
class Task:
    simulator: Any
    """A Command or a function, which becomes a Copy when the task is pickled."""
    run: int
    point: dict[str, float | str]
    outputs: tuple[str, ...]
    folder: Path
    timeout: float | None
    isolated: bool
    """Whether a Python function gets a process of its own."""
    attempt: str = field(default_factory=lambda: uuid.uuid4().hex)
    home: tuple[str, int] = field(default_factory=_this_process)

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"simulator": self._portable()}

    def _portable(self) -> Any:
        ready = isinstance(self.simulator, Command | call.Copy)
        return self.simulator if ready else call.Copy.of(self.simulator)

    def __call__(self) -> Outcome | None:
        """None if it was interrupted. Raises RunLost, or OSError if the fault is not the run's."""
        self.folder.mkdir(parents=True, exist_ok=True)
        if not run_folder.ending_of(self.folder):
            _lift_dask_limits()
            self._run()
        return self.outcome()

    def outcome(self) -> Outcome | None:
        """What the folder holds, if the run has ended."""
        if not (ending := run_folder.ending_of(self.folder)):
            return None
        accepted = self.simulator._accepted if isinstance(self.simulator, Command) else ()
        if ending.failure and ending.status not in accepted:
            return Outcome(None, self._explained(ending.failure, crashed=True), ending.seconds)
        try:
            values = self._values()
        except (ValueError, OSError) as error:
            return Outcome(None, self._explained(str(error)), ending.seconds)
        usable = list(map(_usable, values))
        rows = zip(self.outputs, values, usable, strict=True)
        bad = [f"{name} is {value}" for name, value, kept in rows if not has_value(kept)]
        return Outcome(usable, self._explained(listed(bad)) if bad else None, ending.seconds)

    def lost(self, cause: str) -> Outcome:
        return Outcome(None, self._explained(cause), 0)

    def _run(self) -> None:
        if isinstance(self.simulator, Command):
            job = self.simulator._job(self.run, self.point, self.outputs)
            supervised(job, self.folder, self.timeout)
        elif self.isolated:
            job = call.job_of(self._portable(), list(self.point.values()), self.run)
            supervised(job, self.folder, self.timeout)
            (self.folder / call.CALL).unlink(missing_ok=True)
        else:
            stopped = partial(run_folder.told_to_stop, self.folder)
            with locked(self.folder / run_folder.LOCK, stopped) as held:
                if held and not stopped() and not run_folder.ending_of(self.folder):
                    self._call_here()

    def _call_here(self) -> None:
        started = self.folder / run_folder.STARTED
        # Dask hands a task on when its worker dies, and this one may be why.
        if started.exists() and started.read_text(encoding="utf-8") == self.attempt:
            raise RunLost("its worker was lost")
        run_folder.clear(self.folder)
        started.write_text(self.attempt, encoding="utf-8")
        start, failure, simulator = time.monotonic(), None, self.simulator
        try:
            if isinstance(simulator, call.Copy):
                at_home = self.home == _this_process()
                simulator = simulator.opened(self.run, str(self.folder.parent), at_home)
            name, data = call.VALUES, call.evaluate(simulator, [*self.point.values()], self.run)
        except Exception:  # a simulator may fail in any way
            name, data = run_folder.STDERR, traceback.format_exc().encode(errors="replace")
            failure = "it raised an exception"
        (self.folder / name).write_bytes(data)
        seconds = time.monotonic() - start
        # Here the news of a Ctrl-C comes by way of the study.
        time.sleep(run_folder.settling_time(seconds, 0.2))
        if not run_folder.told_to_stop(self.folder):
            run_folder.record_ending(self.folder, Ending(failure, seconds), [call.VALUES])

    def _explained(self, cause: str, crashed: bool = False) -> str:
        name, lines = run_folder.last_words(self.folder)
        if crashed and lines and name == run_folder.STDERR:
            cause, lines = f"{cause}: {lines[-1].strip()}", lines if len(lines) > 1 else []
        ending = f", and {name} there ends:" if lines else ""
        return "\n  ".join([f"{cause}\nIts folder is {self.folder}{ending}", *lines])

    def _values(self) -> Sequence[Value | str]:
        if isinstance(self.simulator, Command):
            return self.simulator._read(self.folder, self.outputs)
        given = _in_order(json.loads((self.folder / call.VALUES).read_bytes()), self.outputs)
        return [each if isinstance(each, str) else from_json(each) for each in given]


def _usable(value: Value | str) -> Value:
    if isinstance(value, Trace):
        return value
    return math.nan if isinstance(value, str) or not abs(value) < 1e150 else value


def _in_order(given: Mapping[str, Any] | list[Any], outputs: Sequence[str]) -> list[Any]:
    if isinstance(given, list):
        if given and isinstance(given[0], list) and len(outputs) != 2:
            if len(outputs) == 1:
                return [{"positions": given[0], "values": given[1]}]
            given = given[0] + given[1]
        # A few values are more likely outputs that were not named.
        if len(outputs) == 1 and len(given) >= _SHORTEST_CURVE:
            return [given]
        if len(given) != len(outputs):
            raise ValueError(
                f"it gave {len(given)} values for {listed(outputs)}; name each of the outputs"
            )
        return given
    if not given.keys() >= set(outputs):
        raise ValueError(
            f"it gave {listed(given)} for the outputs {listed(outputs)}; name them with outputs="
        )
    return [given[name] for name in outputs]


def _lift_dask_limits() -> None:
    """Dask's nanny holds its worker's libraries to one thread, unless the job says otherwise."""
    worker = sys.modules.get("distributed.worker")
    try:
        if worker is None or not worker.get_worker().nanny:
            return
    except ValueError:  # this thread is no worker's
        return
    import psutil

    # As the nanny was started, before it changed its own environment.
    given = psutil.Process(os.getppid()).environ()
    for name in _THREAD_LIMITS:
        if name not in given and os.environ.get(name) == "1":
            os.environ.pop(name, None)
