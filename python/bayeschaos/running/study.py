"""Suggest, run and update, until the budget is spent or an interval is narrow enough."""

import sys
import zlib
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import Executor, ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from pickle import PicklingError
from tempfile import TemporaryDirectory
from typing import Any, Literal

import numpy as np

from bayeschaos._arrays import Array, number, seed_of, whole
from bayeschaos._frames import Frame, Tabular
from bayeschaos._runs import Column
from bayeschaos.goals import Goal
from bayeschaos.inputs import Inputs, as_inputs
from bayeschaos.posterior import Posterior
from bayeschaos.running import supervisor
from bayeschaos.running.command import Command
from bayeschaos.running.dispatch import Dispatcher
from bayeschaos.running.store import Run, Store
from bayeschaos.running.strategy import LEAST_RUNS, Strategy, default_initial
from bayeschaos.running.task import Task, pickled

_HOPELESS = 8  # failures with no success


@dataclass(frozen=True)
class Study(Tabular):
    posterior: Posterior
    runs: list[Run]
    """Each with its .id, .x, .y, .state, .failure and .seconds."""
    reached: bool
    """Whether it ended because the interval was narrow enough."""

    def to_frame(self) -> Frame:
        """A row for each run: its number, inputs and outputs."""
        import pandas as pd  # slow to import

        names = ["run", *self.posterior.inputs, *self.posterior.outputs]
        return pd.DataFrame([[run.id, *run.x, *run.y] for run in self.runs], columns=names)


def study(
    simulator: Callable[[Array], Any] | Command,
    inputs: Mapping[str, Any],
    budget: int,
    *,
    goal: Goal = "surrogate",
    width: float | None = None,
    outputs: str | Sequence[str] = "y",
    output: str | None = None,
    path: str | PathLike[str] | None = None,
    initial: int | None = None,
    workers: int = 1,
    executor: Executor | None = None,
    timeout: float | None = None,
    retry: bool = False,
    noise: float | Literal["learn"] | None = None,
    prior: Any = None,
    seed: int = 0,
    threads: int | None = None,
    progress: bool = True,
) -> Study:
    """Run a simulator at the points that serve a goal best.

    simulator: a Command, or a function from (1, inputs) to the outputs.
    budget: how many runs in all, failed ones too. initial: how many of them fill the space first.
    goal, output: see `Posterior.suggest`. width: stop once the goal's 95% interval is this narrow.
    outputs: the name of the output, or a list of names.
    path: an SQLite file for the runs. The same call with it resumes. Without it nothing is kept.
    workers: how many runs at a time. executor: where; by default in local processes.
    timeout: seconds after which a run is stopped, and counts as failed.
    retry: whether to do the runs again that had failed before, as after an outage.
    noise, prior, threads: see `fit`. progress: whether to show a bar on a terminal.
    """
    inputs, budget = as_inputs(inputs), whole(budget, "the budget", LEAST_RUNS)
    workers = whole(workers, "workers", 1)
    names = (outputs,) if isinstance(outputs, str) else tuple(outputs)
    if not all(isinstance(name, str) for name in names) or len({*names, *inputs}) < len(
        names
    ) + len(inputs):
        raise ValueError("each output needs a name that no other output or input has")
    for what, value in ("the width", width), ("the timeout", timeout):
        if value is not None and not number(value, what) > 0:
            raise ValueError(f"{what} must be positive, not {value}")
    copied = bool(timeout) or not isinstance(executor, ThreadPoolExecutor)
    _check_simulator(simulator, inputs, copied)
    initial = default_initial(inputs, budget) if initial is None else whole(initial, "initial", 1)
    options = {"noise": noise, "prior": prior, "threads": threads}
    strategy = Strategy(inputs, goal, output, min(initial, budget), seed_of(seed), options)
    strategy.rehearse(names, width is not None)
    with _place(path) as file, Store(file, inputs, names) as store:

        def task_of(run: Run) -> Task:
            # A store that is restored from a backup gives old numbers to new points.
            name = f"{run.id:05}-{zlib.crc32(repr(run.x).encode()):08x}"
            folder = file.with_name(f"{file.stem}-runs") / store.token / name
            point = dict(zip(inputs, run.x, strict=True))
            return Task(simulator, run.id, point, names, folder, timeout, timeout is not None)

        _review_failures(store, task_of, retry)
        with Dispatcher(store, task_of, executor, workers) as dispatcher:
            loop = _Loop(strategy, store, dispatcher, outputs, budget, workers, width)
            return loop.run(progress)


@contextmanager
def _place(path: str | PathLike[str] | None) -> Iterator[Path]:
    if path is not None:
        yield Path(path).resolve()
        return
    with TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        yield Path(folder) / "study.sqlite"


def _worked(run: Run) -> bool:
    return run.state == "done"


def _review_failures(store: Store, task_of: Callable[[Run], Task], retry: bool) -> None:
    failed = [run for run in store.runs() if run.state == "failed"]
    # A study in which nothing worked was stopped so that the simulator could be mended.
    retry = retry or (len(failed) >= LEAST_RUNS and not any(map(_worked, store.runs())))
    for run in failed:
        task = task_of(run)
        # The mistake may be only in how its output was read.
        if (task.folder / supervisor.ENDED).exists() and (again := task()) and not again.failure:
            store.finish(run.id, again)
        elif retry:
            for name in supervisor.ENDED, supervisor.LOCK:
                (task.folder / name).unlink(missing_ok=True)
            store.retry(run.id)


def _check_simulator(simulator: Any, inputs: Inputs, copied: bool) -> None:
    if isinstance(simulator, Command):
        simulator._check(inputs.names, inputs._fixed)
    elif not callable(simulator):
        raise ValueError(f"a simulator is a function or a Command, not {simulator!r}")
    elif copied:
        try:
            pickled(simulator)
        except (TypeError, PicklingError) as error:
            raise ValueError(
                f"the simulator cannot be sent to another process: {error}. Use a "
                "ThreadPoolExecutor and no timeout"
            ) from None


@dataclass
class _Loop:
    strategy: Strategy
    store: Store
    dispatcher: Dispatcher
    outputs: str | Sequence[str]
    budget: int
    workers: int
    width: float | None
    reached: bool = False

    def run(self, progress: bool) -> Study:
        from tqdm import tqdm

        told: set[int] = set()
        with tqdm(
            total=self.budget, unit="run", leave=False, disable=None if progress else True
        ) as bar:
            while True:
                runs = self.store.runs()
                bar.update(sum(run.state != "pending" for run in runs) - bar.n)
                for run in runs:
                    if run.failure and run.id not in told and not bar.disable:
                        told.add(run.id)
                        bar.write(f"run {run.id} failed: {run.failure!r}", file=sys.stderr)
                flying = self.dispatcher.flying
                waiting = [r for r in runs if r.state == "pending" and r.id not in flying]
                free = self.workers - len(flying)
                for run in waiting[:free]:
                    self.dispatcher.submit(run)
                if len(more := self._more(runs, free - len(waiting))):
                    self.store.add(more)
                elif flying:
                    self.dispatcher.wait()
                else:
                    break
        if (worked := sum(map(_worked, runs))) < LEAST_RUNS and (
            failures := [r for r in runs if r.failure]
        ):
            raise ValueError(
                f"{worked} of {len(runs)} runs worked, which is too few. "
                f"Run {failures[-1].id} failed: {failures[-1].failure}"
            )
        posterior = self._fitted(runs)
        return Study(posterior, runs, self._is_narrow(posterior))

    def _more(self, runs: list[Run], free: int) -> Array:
        size, count = len(self.strategy.inputs), min(free, self.budget - len(runs))
        worked = sum(map(_worked, runs))
        hopeless = worked == 0 and sum(run.state == "failed" for run in runs) >= _HOPELESS
        if count <= 0 or self.reached or hopeless:
            return np.empty((0, size))
        taken = np.reshape([run.x for run in runs], (-1, size))
        if len(runs) < self.strategy.initial:
            return self.strategy.first_points(taken, min(count, self.strategy.initial - len(runs)))
        if worked < LEAST_RUNS:
            return self.strategy.first_points(taken, count)
        posterior = self._fitted(runs)
        # A fit of part of the first design is too rough to stop on.
        self.reached = len(posterior.X) >= self.strategy.initial and self._is_narrow(posterior)
        pending = taken[[run.state == "pending" for run in runs]]
        return self.strategy.next_points(posterior, 0 if self.reached else count, pending)

    def _is_narrow(self, posterior: Posterior) -> bool:
        # Runs that all agree may only have missed where the output is active.
        y = posterior.y.reshape(len(posterior.y), -1)
        if self.strategy.output is not None:
            y = y[:, [posterior._layout.position(self.strategy.output)]]
        varies = bool((np.nanmax(y, axis=0) > np.nanmin(y, axis=0)).any())
        return self.width is not None and varies and self.strategy.width(posterior) <= self.width

    def _fitted(self, runs: list[Run]) -> Posterior:
        ended = [run for run in runs if run.state != "pending"]
        x, y = np.array([run.x for run in ended]), np.array([run.y for run in ended])
        if isinstance(self.outputs, str):
            return self.strategy.fitted(x, Column(y[:, 0], self.outputs))
        return self.strategy.fitted(x, dict(zip(self.outputs, y.T, strict=True)))
