"""One run, as an executor is given it. Doing it twice gives the first result again."""

import json
import math
import pickle
import subprocess
import sys
import time
import traceback
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from bayeschaos._names import listed
from bayeschaos.running import call, supervisor
from bayeschaos.running.command import Command


def pickled(thing: Any) -> bytes:
    import cloudpickle  # unlike pickle, it takes lambdas and a script's own functions

    return bytes(cloudpickle.dumps(thing))


@dataclass(frozen=True)
class Outcome:
    values: list[float] | None
    failure: str | None
    seconds: float


@dataclass(frozen=True)
class Task:
    simulator: Any
    run: int
    point: dict[str, float]
    outputs: tuple[str, ...]
    folder: Path
    timeout: float | None
    isolated: bool
    """Whether a Python function gets a process of its own."""
    copied: bool = False

    def __getstate__(self) -> bytes:
        return pickled(vars(self))

    def __setstate__(self, state: bytes) -> None:
        vars(self).update(pickle.loads(state), copied=True)

    def __call__(self) -> Outcome | None:
        """None if it was told to stop."""
        self.folder.mkdir(parents=True, exist_ok=True)
        ended = self.folder / supervisor.ENDED
        if not ended.exists():
            with supervisor.locked(self.folder) as lock:
                if not ended.exists() and not self._stopped():
                    self._run(lock)
        if not ended.exists():
            return None if self._stopped() else Outcome(None, "its process was lost", 0)
        how = json.loads(ended.read_text(encoding="utf-8"))
        if how["failure"]:
            return Outcome(None, how["failure"] + self._last_words(), how["seconds"])
        try:
            values = self._values()
        except (ValueError, OSError) as error:
            return Outcome(None, str(error), how["seconds"])
        pairs = zip(self.outputs, values, strict=True)
        if bad := [f"{name} is {value}" for name, value in pairs if not abs(value) < 1e150]:
            usable = [value if abs(value) < 1e150 else math.nan for value in values]
            return Outcome(usable, listed(bad), how["seconds"])
        return Outcome(values, None, how["seconds"])

    def _stopped(self) -> bool:
        return (self.folder / supervisor.STOP).exists()

    def _run(self, lock: int) -> None:
        x = np.array([list(self.point.values())])
        if isinstance(self.simulator, Command):
            arguments = self.simulator._prepare(self.folder, self.run, self.point)
        elif self.isolated:
            paths = [str(Path(path).absolute()) for path in sys.path]
            message = pickle.dumps(paths) + pickled((self.simulator, x, self.run, True))
            (self.folder / call.CALL).write_bytes(message)
            arguments = [sys.executable, "-P", call.__file__, str(self.folder)]
        else:
            self._call_here(x)
            return
        job = {"arguments": arguments, "timeout": self.timeout}
        supervisor.write_json(self.folder / supervisor.JOB, job)
        # In a session of its own, so that what kills the study does not end the run.
        subprocess.run(
            [sys.executable, "-P", "-S", supervisor.__file__, self.folder, str(lock)],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            pass_fds=[lock],
            start_new_session=True,
        )
        (self.folder / call.CALL).unlink(missing_ok=True)

    def _call_here(self, x: Any) -> None:
        start, failure = time.monotonic(), None
        try:
            values = call.evaluate(self.simulator, x, self.run, self.copied)
            supervisor.write_json(self.folder / call.VALUES, values)
        except Exception:  # a simulator may fail in any way
            (self.folder / supervisor.STDERR).write_text(traceback.format_exc(), encoding="utf-8")
            failure = "it raised an exception"
        how = {"failure": failure, "seconds": time.monotonic() - start}
        supervisor.write_json(self.folder / supervisor.ENDED, how)

    def _last_words(self) -> str:
        path = self.folder / supervisor.STDERR
        if not path.exists():
            return ""
        with path.open("rb") as file:
            file.seek(max(0, path.stat().st_size - 300))
            lines = file.read().decode(errors="replace").strip().splitlines()
        return f": {lines[-1]}" if lines else ""

    def _values(self) -> list[float]:
        if isinstance(self.simulator, Command):
            return self.simulator._read(self.folder, self.outputs)
        return _in_order(
            json.loads((self.folder / call.VALUES).read_text(encoding="utf-8")), self.outputs
        )


def _in_order(given: Mapping[str, float] | list[float], outputs: Sequence[str]) -> list[float]:
    if isinstance(given, list):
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
