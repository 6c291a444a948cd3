"""Handing runs to an executor, and recording what comes back."""

import queue
import time
import warnings
from collections import Counter
from collections.abc import Callable
from concurrent.futures import BrokenExecutor, Executor, Future, ThreadPoolExecutor
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Self

from bayeschaos.running.folder import STOP
from bayeschaos.running.store import Run, Store
from bayeschaos.running.supervisor import RunLost
from bayeschaos.running.task import Outcome, Task

_MOST_INTERRUPTIONS = 3  # of one run, while the study itself goes on


class _Interrupted(Exception):
    """The run got a signal, as when a worker's job reaches its time limit."""


def _do(task: Task) -> Outcome | None:
    return task()


def tell_to_stop(folder: Path) -> None:
    with suppress(OSError):
        folder.mkdir(parents=True, exist_ok=True)
        (folder / STOP).touch()


class Dispatcher:
    """Without an executor of the user's, or once that has broken, runs are local processes."""

    def __init__(
        self, store: Store, task_of: Callable[[Run], Task], executor: Executor | None, workers: int
    ) -> None:
        self._store, self._task_of, self._executor = store, task_of, executor
        self._local = ThreadPoolExecutor(workers)  # each thread only waits for its process
        self._ended: queue.SimpleQueue[tuple[Run, BaseException | None]] = queue.SimpleQueue()
        self._interruptions: Counter[int] = Counter()
        self._open = True
        self.flying: dict[int, tuple[Task, Future[Outcome | None]]] = {}

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        """After Ctrl-C or an error, runs under way are stopped. They stay pending."""
        self._open = False
        for task, future in self.flying.values():
            tell_to_stop(task.folder)
            future.cancel()
        self._local.shutdown()

    def submit(self, run: Run) -> None:
        task = self._task_of(run)
        (task.folder / STOP).unlink(missing_ok=True)
        future = None
        if self._executor is not None:
            try:
                future = self._executor.submit(_do, task)
            except BrokenExecutor as error:
                self._give_up(error)
        if future is None:
            future = self._local.submit(_do, replace(task, isolated=True))
        self.flying[run.id] = task, future
        future.add_done_callback(partial(self._record, run))

    def wait(self) -> None:
        """Until at least one run has ended. One that is to be done again stays pending."""
        waited = False
        while True:
            run, error = self._ended.get()
            if isinstance(error, OSError | KeyboardInterrupt):
                raise error
            if error is not None and not waited:
                # If the whole job is being ended, the run is not to blame, and our turn is near.
                time.sleep(1)
                waited = True
            task, _ = self.flying.pop(run.id)
            if error is not None and (cause := self._blame(run, error)):
                self._store.finish(run.id, task.outcome() or task.lost(cause))
            if self._ended.empty():
                return

    def _blame(self, run: Run, error: BaseException) -> str | None:
        """Why the run counts as failed, if it does."""
        if isinstance(error, BrokenExecutor):
            # A broken pool does not say which run broke it. On its own, each will show.
            self._give_up(error)
            return None
        if isinstance(error, _Interrupted):
            self._interruptions[run.id] += 1
            again = self._interruptions[run.id] < _MOST_INTERRUPTIONS
            return None if again else f"it was interrupted {_MOST_INTERRUPTIONS} times"
        if isinstance(error, RunLost):
            return str(error)
        return f"its worker was lost: {type(error).__name__}: {error}"

    def _give_up(self, error: BaseException) -> None:
        if self._executor is not None:
            warnings.warn(
                f"the executor broke, so runs go to local processes: {error}", stacklevel=2
            )
        self._executor = None

    def _record(self, run: Run, future: Future[Outcome | None]) -> None:
        """On the executor's thread, so that a result is stored even while the study is fitting."""
        if not self._open:
            return
        try:
            if future.cancelled() or not (outcome := future.result()):
                raise _Interrupted
            self._store.finish(run.id, outcome)
        except BaseException as error:  # for the study's own thread to judge
            self._ended.put((run, error))
        else:
            self._ended.put((run, None))
