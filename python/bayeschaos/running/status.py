"""The state of a stored study, read without a lock and without a write."""

import shutil
import sqlite3
import time
from contextlib import closing, suppress
from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from bayeschaos.running import folder as run_folder
from bayeschaos.running.locks import is_locked
from bayeschaos.running.progress import Progress
from bayeschaos.running.store import Run, folder_of, lock_of, read_definition, read_runs


@dataclass(frozen=True)
class UnderWay:
    run: int
    seconds: float
    folder: str


@dataclass(frozen=True)
class Status:
    running: bool
    progress: Progress | None
    """None for a study of format 1."""
    outputs: list[str]
    runs: list[Run]
    under_way: list[UnderWay]
    to_take_up: int
    """How many pending runs have ended, and wait in their folders."""


def status_of(path: Path) -> Status:
    running = is_locked(lock_of(path := path.resolve()))
    definition, runs = _read(path)
    progress = Progress(**definition["progress"]) if "progress" in definition else None
    if progress and not running and not progress.reason:
        progress = replace(progress, reason="killed")
    under_way, to_take_up = [], 0
    for run in (each for each in runs if each.state == "pending"):
        folder = folder_of(path, definition, run)
        if run_folder.ending_of(folder):
            to_take_up += 1
        elif is_locked(folder / run_folder.LOCK):
            with suppress(FileNotFoundError):  # it is only starting
                seconds = time.time() - (folder / run_folder.STARTED).stat().st_mtime
                under_way.append(UnderWay(run.id, max(seconds, 0), str(folder)))
    return Status(running, progress, definition["outputs"], runs, under_way, to_take_up)


def _read(path: Path) -> tuple[dict[str, Any], list[Run]]:
    """From a copy: SQLite shares a live file only within one machine, and this may be another."""
    with path.open("rb") as file:
        if file.read(6) not in (b"SQLite", b""):
            raise ValueError(f"{path} is not a study's store")
    files = [path.with_name(path.name + ending) for ending in ("", "-wal", "-journal")]
    cause: object = "it keeps changing"
    for _ in range(40):
        with TemporaryDirectory() as scratch, suppress(FileNotFoundError):
            before = _versions(files)
            for present in before:
                shutil.copyfile(present, Path(scratch, present.name))
            try:
                with closing(sqlite3.connect(Path(scratch, path.name))) as db:
                    if _versions(files) == before and _has_tables(db):
                        definition = read_definition(db, path)
                        return definition, read_runs(db, len(definition["outputs"]))
            except sqlite3.Error as error:
                cause = error
        time.sleep(0.05)
    raise ValueError(f"{path} cannot be read: {cause}")


def _has_tables(db: sqlite3.Connection) -> bool:
    """A study that is just starting has none yet."""
    return bool(db.execute("SELECT 1 FROM sqlite_master").fetchall())


def _versions(files: list[Path]) -> dict[Path, tuple[int, int]]:
    return {f: (f.stat().st_size, f.stat().st_mtime_ns) for f in files if f.exists()}
