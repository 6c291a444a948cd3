"""A run's folder. A run is believed only if its folder records that it ended."""

import json
import os
import shutil
from collections.abc import Iterable
from dataclasses import asdict, dataclass
from pathlib import Path
from tempfile import TemporaryFile

from bayeschaos._io.files import write_file

ENDED, STOP, LOCK, STARTED = ".ended.json", ".stop", ".lock", ".started"
STDOUT, STDERR = "stdout.txt", "stderr.txt"

_NEARLY_FULL = 64 * 1024  # bytes


@dataclass(frozen=True)
class Ending:
    failure: str | None
    seconds: float
    status: int | None = None
    """Of a program that exited by itself."""


def ending_of(folder: Path) -> Ending | None:
    path = folder / ENDED
    return Ending(**json.loads(path.read_bytes())) if path.exists() else None


def record_ending(folder: Path, ending: Ending, results: Iterable[str] = ()) -> None:
    """Raises OSError instead if a write to the `results` may have failed for lack of room."""
    sizes = [0]
    for path in (folder / name for name in results):
        if path.is_file() and os.access(path, os.W_OK):
            with path.open("ab") as file:
                os.fsync(file.fileno())  # or a power cut could keep the record, and lose these
            sizes.append(path.stat().st_size)
    check_room(folder, max(sizes))
    write_file(folder / ENDED, json.dumps(asdict(ending)).encode())


def nearly_full(folder: Path) -> bool:
    return shutil.disk_usage(folder).free < _NEARLY_FULL


def check_room(folder: Path, size: int = 0) -> None:
    """Raises OSError unless a file of this size could grow. Only a trial write shows a quota."""
    with TemporaryFile(dir=folder) as probe:
        probe.seek(size)
        probe.write(bytes(_NEARLY_FULL if nearly_full(folder) else 1))


def told_to_stop(folder: Path) -> bool:
    return (folder / STOP).exists()


def clear(folder: Path) -> None:
    """So that nothing of an attempt that was cut off can pass for a result."""
    for path in folder.iterdir():
        if path.is_dir() and not path.is_symlink():
            shutil.rmtree(path)
        elif path.name not in (LOCK, STOP):
            path.unlink()


def settling_time(seconds: float, least: float) -> float:
    """How long to wait after a run for news that the whole job is being ended.

    A queue signals its processes one by one, and a solver may exit with an early iterate before the
    signal reaches the rest.
    """
    return min(seconds, least) + min(0.01 * seconds, 10)


def last_words(folder: Path) -> tuple[str, list[str]]:
    """The name and the last lines of the error output, or of the other if that is empty."""
    for name in STDERR, STDOUT:
        if (folder / name).is_file():
            with (folder / name).open("rb") as file:
                file.seek(max(0, file.seek(0, os.SEEK_END) - 800))
                lines = file.read().decode(errors="replace").splitlines()
            if lines := [line.rstrip() for line in lines if line.strip()]:
                return name, lines[-6:]
    return STDERR, []
