"""A progress bar that shows only on a terminal, and only once the work has proved long."""

import sys
import time
from collections.abc import Callable, Sequence
from typing import Any, Self, TypeVar

T = TypeVar("T")
R = TypeVar("R")


class Bar:
    """Call it with the share that is done. Work that tells none shows only its time."""

    def __init__(self, label: str, spent: float = 0) -> None:
        self._label, self._start = label, time.monotonic() - spent
        self._bar: Any = None

    def __call__(self, done: float) -> None:
        spent = time.monotonic() - self._start
        if spent < 0.5 or not (sys.stderr and sys.stderr.isatty()):
            return
        if self._bar is None:
            from tqdm import tqdm  # slow to import

            self._bar = tqdm(total=1.0, leave=False, bar_format="{desc}")
        self._bar.n = done
        self._bar.bar_format = "{desc}" + " {percentage:3.0f}%|{bar}|" * (done > 0)
        self._bar.set_description_str(f"{self._label}: {spent:.0f} s")

    def close(self) -> None:
        if self._bar is not None:
            self._bar.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


def each_with_bar(label: str, work: Callable[[T], R], items: Sequence[T]) -> list[R]:
    results = []
    with Bar(label) as bar:
        for item in items:
            results.append(work(item))
            bar(len(results) / len(items))
    return results
