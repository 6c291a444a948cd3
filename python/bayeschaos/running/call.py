"""Calling a Python simulator: here, in an executor's worker, or in a process of its own."""

import io
import json
import multiprocessing
import pickle
import sys
import threading
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from types import FunctionType
from typing import Any

import numpy as np

from bayeschaos._categories import NamedPoints
from bayeschaos.curves import Curves
from bayeschaos.running import streams
from bayeschaos.running.supervisor import Job

CALL, VALUES = ".call.pickle", "values.json"

_mutex = threading.Lock()
_reseeded_for: set[str] = set()


@dataclass(frozen=True)
class Copy:
    """A simulator on its way to another process."""

    data: bytes

    @classmethod
    def of(cls, simulator: Any) -> "Copy":
        import cloudpickle  # unlike pickle, it takes lambdas and a script's own functions

        noted: list[Any] = []

        class Noting(cloudpickle.Pickler):  # type: ignore[misc]
            def reducer_override(self, thing: Any) -> Any:
                defined = isinstance(thing, FunctionType | type) and thing.__module__ == "__main__"
                if defined or isinstance(thing, streams.GENERATORS):
                    noted.append(thing)
                return super().reducer_override(thing)

        Noting(file := io.BytesIO()).dump((simulator, noted))
        return cls(file.getvalue())

    def opened(self, run: int, study: str, at_home: bool) -> Any:
        """The simulator, with random streams of its own. `at_home` is in the study's process."""
        with _mutex:
            simulator, noted = pickle.loads(self.data)
            streams.reseed(noted, run)
            if not at_home:
                _settle_in(noted)
                # Once only: after that, other threads' runs are drawing from them.
                if study not in _reseeded_for:
                    _reseeded_for.add(study)
                    streams.reseed_process(run)
        return simulator


def _settle_in(noted: list[Any]) -> None:
    """Lets the simulator have a process pool, which finds a script's functions by their names."""
    multiprocessing.current_process().daemon = False
    for thing in noted:
        if isinstance(thing, FunctionType | type) and thing.__qualname__.isidentifier():
            # While a spawned process starts, the second is the module that will become the first.
            for main in "__main__", "__mp_main__":
                setattr(sys.modules[main], thing.__qualname__, thing)


def job_of(copy: Copy, point: list[float | str], run: int) -> Job:
    """For a call in a process of its own."""
    paths = [str(Path(path).absolute()) for path in sys.path]  # to find the same modules
    message = pickle.dumps(paths) + pickle.dumps((copy, point, run))
    script = str(Path(__file__).with_name("call_main.py"))
    return Job([sys.executable, "-P", script], {CALL: (message, 0o600)}, [VALUES])


def evaluate(simulator: Any, point: list[float | str], run: int) -> bytes:
    """A JSON list or object of the outputs, with a text in place of each that is no real number."""
    with streams.in_run(run):
        function: Callable[[Any], Any] = simulator
        if hasattr(type(simulator), "_loaded"):
            with _mutex, streams.reseeding_imports():
                function = simulator._loaded()
        if any(isinstance(value, str) for value in point):
            result = function(np.array([point], object).view(NamedPoints))
        else:
            result = function(np.array([point], float))
    if hasattr(result, "keys") and all(isinstance(key, str) for key in list(result.keys())):
        return json.dumps({key: _entry(result[key]) for key in list(result.keys())}).encode()
    if _is_pair(result):  # which may be two outputs, or more, or a curve with its positions
        return json.dumps(list(map(_reals, result))).encode()
    return json.dumps([_entry(result)] if isinstance(result, Curves) else _reals(result)).encode()


def _is_pair(result: Any) -> bool:
    return (
        isinstance(result, list | tuple)
        and len(result) == 2
        and min(len(_reals(each)) for each in result) > 1
    )


def _entry(result: Any) -> Any:
    """One output: a number, or a curve."""
    if isinstance(result, Curves):
        return {"positions": result.positions.tolist(), "values": result.values.ravel().tolist()}
    if _is_pair(result):
        return {"positions": _reals(result[0]), "values": _reals(result[1])}
    values = _reals(result)
    return values[0] if len(values) == 1 else values


def _reals(result: Any) -> list[float | str]:
    if isinstance(result, list | tuple):
        return [value for item in result for value in _reals(item)]
    return [_real(value) for value in np.ma.ravel(result)]


def _real(value: Any) -> float | str:
    if value is np.ma.masked:
        return "masked"
    if isinstance(value, complex | np.complexfloating):
        return f"complex, {value:g}" if value.imag else float(value.real)
    try:
        return float(np.asarray(value, float))
    except (TypeError, ValueError):
        return f"{str(value)[:40]!r}, which is no number"
