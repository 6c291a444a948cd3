"""Locks that die with their process. They are SQLite's, which work on every system."""

import sqlite3
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path


@contextmanager
def locked(path: Path, give_up: Callable[[], bool], seconds: float = 0.1) -> Iterator[bool]:
    """Whether the lock is held. After each wait of `seconds`, `give_up` says whether to go on."""
    try:
        lock = sqlite3.connect(path, timeout=seconds)
    except sqlite3.Error as error:
        raise OSError(f"{path} cannot be written: {error}") from None
    with closing(lock):
        while not (held := _take(lock, path)) and not give_up():
            pass
        yield held


def _take(lock: sqlite3.Connection, path: Path) -> bool:
    try:
        lock.executescript("PRAGMA journal_mode = OFF; BEGIN EXCLUSIVE")
    except sqlite3.Error as error:
        if error.sqlite_errorcode != sqlite3.SQLITE_BUSY:
            raise OSError(f"{path} cannot be locked: {error}") from None
        return False
    return True


def is_locked(path: Path) -> bool:
    """Only reads, so it needs no right to write, and delays a taker by a moment at most."""
    try:
        with closing(sqlite3.connect(f"{path.as_uri()}?mode=ro", timeout=0, uri=True)) as lock:
            lock.execute("PRAGMA schema_version")
    except sqlite3.Error as error:
        return error.sqlite_errorcode == sqlite3.SQLITE_BUSY
    return False
