"""Handing runs to an executor, and recording what comes back."""

import queue
import warnings
from collections.abc import Callable
from concurrent.futures import BrokenExecutor, Executor, Future, ThreadPoolExecutor
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Self

from bayeschaos.running import supervisor
from bayeschaos.running.store import Run, Store
from bayeschaos.running.task import Outcome, Task


def _do(task: Task) -> Outcome | None:
    return task()


class Dispatcher:
    """Without an executor of the user's, or once that has broken, runs are local processes."""

    def __init__(
        self, store: Store, task_of: Callable[[Run], Task], executor: Executor | None, workers: int
    ) -> None:
        self._store, self._task_of, self._executor = store, task_of, executor
        self._local = ThreadPoolExecutor(workers)  # each thread only waits for its process
        self._ended: queue.SimpleQueue[tuple[Run, BaseException | None]] = queue.SimpleQueue()
        self._open = True
        self.flying: dict[int, tuple[Task, Future[Outcome | None]]] = {}

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        """After Ctrl-C or an error, runs under way are stopped. They stay pending."""
        self._open = False
        for task, future in self.flying.values():
            future.cancel()
            with suppress(OSError):
                task.folder.mkdir(parents=True, exist_ok=True)
                (task.folder / supervisor.STOP).touch()
        self._local.shutdown()

    def submit(self, run: Run) -> None:
        task = self._task_of(run)
        (task.folder / supervisor.STOP).unlink(missing_ok=True)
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
        """Until at least one run has ended."""
        while True:
            run, error = self._ended.get()
            del self.flying[run.id]
            if isinstance(error, BrokenExecutor):
                # A broken pool does not say which run broke it. On its own, each will show.
                self._give_up(error)
                self.submit(run)
            elif error is not None:
                raise error
            if self._ended.empty():
                return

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
            error = None if future.cancelled() else future.exception()
            if isinstance(error, BrokenExecutor | OSError):
                raise error
            outcome = None if error or future.cancelled() else future.result()
            lost = (
                f"its worker was lost: {type(error).__name__}: {error}"
                if error
                else "it was cancelled"
            )
            self._store.finish(run.id, outcome or Outcome(None, lost, 0))
        except Exception as error:  # to be raised on the study's own thread
            self._ended.put((run, error))
        else:
            self._ended.put((run, None))
