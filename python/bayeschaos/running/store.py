"""A study's runs in SQLite; docs/file-format.md gives the tables."""

import json
import math
import sqlite3
import threading
import uuid
import zlib
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import numpy as np

from bayeschaos._arrays import Array
from bayeschaos._names import listed
from bayeschaos.inputs import Inputs
from bayeschaos.running.locks import locked
from bayeschaos.running.task import Outcome
from bayeschaos.running.values import Value, from_json, to_json

_APPLICATION, _VERSION = 0x42434853, 3
_PROBABILITIES = np.linspace(0.001, 0.999, 61)
_TABLES = """
CREATE TABLE study (definition TEXT NOT NULL);
CREATE TABLE runs (id INTEGER PRIMARY KEY AUTOINCREMENT, x TEXT NOT NULL, state TEXT NOT NULL,
                   y TEXT, failure TEXT, seconds REAL)
"""


@dataclass(frozen=True)
class Run:
    id: int
    x: list[Any]
    state: str
    """One of pending, done and failed."""
    y: list[Value]
    """NaN where there is no value. A curve has `.positions` and `.values`."""
    failure: str | None
    seconds: float | None

    def failure_report(self) -> str:
        """For a terminal, which a solver's control characters must not reach."""
        lines = f"run {self.id} failed: {self.failure}".expandtabs().split("\n")
        return "\n  ".join(line if line.isprintable() else repr(line) for line in lines)


def _definition(inputs: Inputs, outputs: Sequence[str]) -> dict[str, Any]:
    return {
        "inputs": {name: law.quantile(_PROBABILITIES).tolist() for name, law in inputs.items()},
        "correlation": inputs.correlation.tolist(),
        "outputs": list(outputs),
        "categories": inputs._categories,
    }


def _difference(old: dict[str, Any], new: dict[str, Any]) -> str | None:
    for part in "inputs", "outputs":
        if list(old[part]) != list(new[part]):
            return f"its {part} were {listed(old[part])}"
    if old.get("categories", {}) != new["categories"]:
        return f"its categories were {old.get('categories', {})}"
    for name, quantiles in old["inputs"].items():
        # Another machine may round a tabulated law differently.
        reach = 1e-9 * np.ptp(quantiles) + 1e-14 * np.abs(quantiles)
        if (abs(np.subtract(quantiles, new["inputs"][name])) > reach).any():
            return f"the law of {name!r} was another"
    return None if old["correlation"] == new["correlation"] else "its correlations were others"


def lock_of(path: Path) -> Path:
    """A file of its own, which leaves the runs open to readers."""
    return path.with_name(f"{path.name}.lock")


def folder_of(path: Path, definition: dict[str, Any], run: Run) -> Path:
    # The token tells these folders from a deleted study's. A store that is restored from a backup
    # gives old numbers to new points.
    name = f"{run.id:05}-{zlib.crc32(repr(run.x).encode()):08x}"
    return path.with_name(f"{path.stem}-runs") / str(definition["token"]) / name


def read_definition(db: sqlite3.Connection, path: Path) -> dict[str, Any]:
    if db.execute("PRAGMA application_id").fetchone() != (_APPLICATION,):
        raise ValueError(f"{path} is a database, but not a bayeschaos study")
    if db.execute("PRAGMA user_version").fetchone()[0] > _VERSION:
        raise ValueError(f"{path} is from a newer release; upgrade bayeschaos")
    return dict(json.loads(db.execute("SELECT definition FROM study").fetchone()[0]))


def read_runs(db: sqlite3.Connection, outputs: int) -> list[Run]:
    rows = db.execute("SELECT id, x, state, y, failure, seconds FROM runs ORDER BY id").fetchall()
    runs = []
    for number, x, state, y, *rest in rows:
        found = map(from_json, json.loads(y) if y else [None] * outputs)
        values = [math.nan if isinstance(each, str) else each for each in found]
        runs.append(Run(number, json.loads(x), state, values, *rest))
    return runs


class Store:
    """Every change is committed at once. Any thread may make one."""

    def __init__(self, path: Path, inputs: Inputs, outputs: Sequence[str]) -> None:
        self.path, self._outputs = path, len(outputs)
        self._mutex = threading.Lock()
        if not path.parent.is_dir():
            raise ValueError(f"{path} cannot be written: there is no folder {path.parent}")
        with ExitStack() as opened:
            if not opened.enter_context(locked(lock_of(path), give_up=lambda: True, seconds=1)):
                raise ValueError(f"{path} is in use by another study")
            try:
                self._db = sqlite3.connect(path, timeout=10, check_same_thread=False)
                opened.callback(self._db.close)
                self.definition = self._open(_definition(inputs, outputs))
            except sqlite3.Error as error:
                busy = error.sqlite_errorcode == sqlite3.SQLITE_BUSY
                cause = "another program holds it; close that, and try again" if busy else error
                raise ValueError(f"{path} cannot be opened as a study: {cause}") from None
            self._opened = opened.pop_all()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        with self._mutex:
            self._opened.close()

    def _open(self, new: dict[str, Any]) -> dict[str, Any]:
        db = self._db
        empty = db.execute("SELECT count(*) FROM sqlite_master").fetchone() == (0,)
        old = new | {"token": _new_token()} if empty else read_definition(db, self.path)
        # A wrong name may be why nothing was read.
        unread = empty or not db.execute("SELECT 1 FROM runs WHERE y GLOB '*[0-9]*'").fetchall()
        if unread:
            old["outputs"] = new["outputs"]
        if difference := _difference(old, new):
            raise ValueError(
                f"{self.path} cannot be resumed: {difference}. Undo that, or give another file"
            )
        db.execute("PRAGMA journal_mode = WAL")  # in which no reader holds up a commit
        with db:
            db.execute("BEGIN IMMEDIATE")
            for statement in _TABLES.split(";") if empty else ():
                db.execute(statement)
            db.execute(f"PRAGMA application_id = {_APPLICATION}")
            db.execute(f"PRAGMA user_version = {_VERSION}")
            db.execute("REPLACE INTO study (rowid, definition) VALUES (1, ?)", [json.dumps(old)])
            if unread:
                db.execute("UPDATE runs SET y = NULL")
        return old

    @contextmanager
    def _transaction(self) -> Iterator[sqlite3.Connection]:
        with self._mutex:
            try:
                with self._db:
                    yield self._db
                # Unless a reader is in the way, the one file then holds it all, and can be copied.
                self._db.executescript(
                    "PRAGMA busy_timeout = 0; PRAGMA wal_checkpoint(TRUNCATE);"
                    "PRAGMA busy_timeout = 60000"
                )
            except sqlite3.Error as error:
                raise OSError(f"{self.path} cannot be written: {error}") from None

    def folder(self, run: Run) -> Path:
        return folder_of(self.path, self.definition, run)

    def runs(self) -> list[Run]:
        with self._mutex:
            return read_runs(self._db, self._outputs)

    def note(self, **entries: Any) -> None:
        """Adds to the definition."""
        if (definition := self.definition | entries) != self.definition:
            with self._transaction() as db:
                db.execute("UPDATE study SET definition = ?", [json.dumps(definition)])
            self.definition = definition

    def start_over(self, **entries: Any) -> None:
        """Every run becomes pending, in a new folder. The entries are noted in the same step."""
        definition = self.definition | entries | {"token": _new_token()}
        with self._transaction() as db:
            db.execute("UPDATE study SET definition = ?", [json.dumps(definition)])
            db.execute("UPDATE runs SET state = 'pending', y = NULL, failure = NULL")
        self.definition = definition

    def add(self, points: Array) -> None:
        with self._transaction() as db:
            rows = ([json.dumps(point)] for point in points.tolist())
            db.executemany("INSERT INTO runs (x, state) VALUES (?, 'pending')", rows)

    def finish(self, number: int, outcome: Outcome) -> None:
        y = outcome.values and json.dumps(list(map(to_json, outcome.values)))
        # A file's name need not be valid Unicode.
        failure = outcome.failure and outcome.failure.encode(errors="replace").decode()
        with self._transaction() as db:
            db.execute(
                "UPDATE runs SET state = ?, y = ?, failure = ?, seconds = ? WHERE id = ?",
                ["failed" if failure else "done", y, failure, outcome.seconds, number],
            )

    def reopen(self, number: int, x: list[float]) -> None:
        """Makes a run pending, at this point."""
        with self._transaction() as db:
            db.execute(
                "UPDATE runs SET state = 'pending', failure = NULL, x = ? WHERE id = ?",
                [json.dumps(x), number],
            )


def _new_token() -> str:
    return uuid.uuid4().hex[:8]
