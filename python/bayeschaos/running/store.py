"""A study's runs in SQLite; docs/file-format.md gives the tables."""

import json
import math
import sqlite3
import threading
import uuid
from collections.abc import Sequence
from contextlib import ExitStack, closing
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import numpy as np

from bayeschaos._arrays import Array
from bayeschaos._names import listed
from bayeschaos.inputs import Inputs
from bayeschaos.running.task import Outcome

_APPLICATION, _VERSION = 0x42434853, 1
_PROBABILITIES = np.linspace(0.001, 0.999, 61)
_TABLES = """
CREATE TABLE study (definition TEXT NOT NULL);
CREATE TABLE runs (id INTEGER PRIMARY KEY AUTOINCREMENT, x TEXT NOT NULL, state TEXT NOT NULL,
                   y TEXT, failure TEXT, seconds REAL)
"""


@dataclass(frozen=True)
class Run:
    id: int
    x: list[float]
    state: str
    """One of pending, done and failed."""
    y: list[float]
    """NaN where there is no value."""
    failure: str | None
    seconds: float | None


def _definition(inputs: Inputs, outputs: Sequence[str]) -> dict[str, Any]:
    return {
        "inputs": {name: law.quantile(_PROBABILITIES).tolist() for name, law in inputs.items()},
        "correlation": inputs.correlation.tolist(),
        "outputs": list(outputs),
    }


def _difference(old: dict[str, Any], new: dict[str, Any]) -> str | None:
    for part in "inputs", "outputs":
        if list(old[part]) != list(new[part]):
            return f"its {part} were {listed(old[part])}"
    for name, quantiles in old["inputs"].items():
        # Another machine may round a tabulated law differently.
        reach = 1e-9 * np.ptp(quantiles) + 1e-14 * np.abs(quantiles)
        if (abs(np.subtract(quantiles, new["inputs"][name])) > reach).any():
            return f"the law of {name!r} was another"
    return None if old["correlation"] == new["correlation"] else "its correlations were others"


class Store:
    """Every change is committed at once. Any thread may make one."""

    def __init__(self, path: Path, inputs: Inputs, outputs: Sequence[str]) -> None:
        self._path, self._outputs = path, len(outputs)
        self._mutex = threading.Lock()
        if not path.parent.is_dir():
            raise ValueError(f"{path} cannot be written: there is no folder {path.parent}")
        with ExitStack() as opened:
            try:
                # A lock of its own leaves the runs open to readers. It dies with the process.
                lock = opened.enter_context(closing(sqlite3.connect(f"{path}.lock", timeout=0)))
                lock.execute("BEGIN EXCLUSIVE")
            except sqlite3.OperationalError as error:
                busy = error.sqlite_errorcode == sqlite3.SQLITE_BUSY
                raise ValueError(
                    f"{path} is in use by another study" if busy else f"{path}: {error}"
                ) from None
            try:
                self._db = sqlite3.connect(path, timeout=60, check_same_thread=False)
                opened.callback(self._db.close)
                self.token = self._open(_definition(inputs, outputs))
            except sqlite3.Error as error:
                raise ValueError(f"{path} cannot be opened as a study: {error}") from None
            self._opened = opened.pop_all()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        with self._mutex:
            self._opened.close()

    def _open(self, definition: dict[str, Any]) -> str:
        """Returns the token that tells this study's folders from those of a deleted one."""
        with self._db as db:
            db.execute("BEGIN IMMEDIATE")
            if db.execute("SELECT count(*) FROM sqlite_master").fetchone() == (0,):
                for statement in _TABLES.split(";"):
                    db.execute(statement)
                db.execute(f"PRAGMA application_id = {_APPLICATION}")
                db.execute(f"PRAGMA user_version = {_VERSION}")
                db.execute(
                    "INSERT INTO study VALUES (?)",
                    [json.dumps(definition | {"token": uuid.uuid4().hex[:8]})],
                )
            if db.execute("PRAGMA application_id").fetchone() != (_APPLICATION,):
                raise ValueError(f"{self._path} is a database, but not a bayeschaos study")
            if db.execute("PRAGMA user_version").fetchone()[0] > _VERSION:
                raise ValueError(f"{self._path} is from a newer release; upgrade bayeschaos")
            old = json.loads(db.execute("SELECT definition FROM study").fetchone()[0])
            if not db.execute("SELECT 1 FROM runs WHERE y GLOB '*[0-9]*'").fetchone():
                old["outputs"] = definition["outputs"]  # a wrong name may be why nothing was read
                db.execute("UPDATE study SET definition = ?", [json.dumps(old)])
                db.execute("UPDATE runs SET y = NULL")
            if difference := _difference(old, definition):
                raise ValueError(
                    f"{self._path} cannot be resumed: {difference}. Undo that, or give another file"
                )
        return str(old["token"])

    def runs(self) -> list[Run]:
        with self._mutex:
            rows = self._db.execute(
                "SELECT id, x, state, y, failure, seconds FROM runs ORDER BY id"
            ).fetchall()
        runs = []
        for number, x, state, y, *rest in rows:
            values = np.array(json.loads(y) if y else [None] * self._outputs, float).tolist()
            runs.append(Run(number, json.loads(x), state, values, *rest))
        return runs

    def add(self, points: Array) -> None:
        with self._mutex, self._db as db:
            rows = ([json.dumps(point)] for point in points.tolist())
            db.executemany("INSERT INTO runs (x, state) VALUES (?, 'pending')", rows)

    def finish(self, number: int, outcome: Outcome) -> None:
        y = outcome.values and json.dumps([None if math.isnan(v) else v for v in outcome.values])
        state = "failed" if outcome.failure else "done"
        with self._mutex, self._db as db:
            db.execute(
                "UPDATE runs SET state = ?, y = ?, failure = ?, seconds = ? WHERE id = ?",
                [state, y, outcome.failure, outcome.seconds, number],
            )

    def retry(self, number: int) -> None:
        with self._mutex, self._db as db:
            db.execute("UPDATE runs SET state = 'pending', failure = NULL WHERE id = ?", [number])
